package dev.snowshard.boot.internal.publicid;

import dev.snowshard.id.PublicId;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.context.ApplicationContext;
import org.springframework.core.ResolvableType;
import org.springframework.core.io.Resource;
import org.springframework.core.type.classreading.MetadataReaderFactory;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;

/**
 * Every {@code @PublicId} that can be found at start: in the application's packages, in its controllers, and in the
 * types that their methods lead to.
 */
final class PublicIdScan {
    private final List<IdLocation.Id> ids = new ArrayList<>();
    private final Set<Class<?>> owners = new LinkedHashSet<>();
    private final List<Class<?>> controllers = new ArrayList<>();

    /** @throws StartRefusedException if an annotation is where it cannot take effect */
    PublicIdScan(ApplicationContext context) {
        Set<Class<?>> classes = new LinkedHashSet<>();
        if (AutoConfigurationPackages.has(context)) {
            AutoConfigurationPackages.get(context).forEach(name -> scan(context, name, classes));
        }
        for (String name : context.getBeanNamesForAnnotation(Controller.class)) {
            Class<?> controller = ClassUtils.getUserClass(Objects.requireNonNull(context.getType(name)));
            controllers.add(controller);
            for (Class<?> type : PropertyIdLocations.lineage(controller)) {
                classes.add(type);
                for (Method method : type.getDeclaredMethods()) {
                    classes.addAll(reachedFrom(method.getGenericReturnType()));
                    classes.addAll(reachedFrom(method.getGenericParameterTypes()));
                }
            }
        }
        classes.forEach(type -> unlessUnloadable(type.getName(), () -> inspect(type)));
    }

    List<IdLocation.Id> ids() {
        return ids;
    }

    /** The classes that have a property with a public id. */
    Set<Class<?>> owners() {
        return owners;
    }

    List<Class<?>> controllers() {
        return controllers;
    }

    /** The classes in these types, and in their fields and getters, at any depth. */
    static Set<Class<?>> reachedFrom(Type... types) {
        Set<Class<?>> reached = new LinkedHashSet<>();
        Set<Type> seen = new HashSet<>();
        Stream.of(types).forEach(type -> reach(type, seen, reached));
        return reached;
    }

    private static void reach(Type declared, Set<Type> seen, Set<Class<?>> reached) {
        if (!seen.add(declared)) {
            return;
        }
        ResolvableType resolved = ResolvableType.forType(declared);
        Stream.of(resolved.isArray() ? new ResolvableType[] {resolved.getComponentType()} : resolved.getGenerics())
                .forEach(part -> reach(part.getType(), seen, reached));
        for (Class<?> type : PropertyIdLocations.lineage(resolved.toClass())) {
            // The frameworks' own classes hold no public ids, and lead to thousands more.
            if (type.getName().matches("(jakarta|org\\.springframework|tools\\.jackson)\\..*") || !reached.add(type)) {
                continue;
            }
            unlessUnloadable(
                    type.getName(),
                    () -> Stream.concat(
                                    Stream.of(type.getDeclaredFields())
                                            .filter(field -> !Modifier.isStatic(field.getModifiers()))
                                            .map(Field::getGenericType),
                                    Stream.of(type.getDeclaredMethods())
                                            .filter(method -> method.getParameterCount() == 0)
                                            .map(Method::getGenericReturnType))
                            .forEach(part -> reach(part, seen, reached)));
        }
    }

    private void inspect(Class<?> type) {
        boolean onSupertype = Stream.concat(
                        Stream.<AnnotatedType>ofNullable(type.getAnnotatedSuperclass()),
                        Stream.of(type.getAnnotatedInterfaces()))
                .anyMatch(parent -> IdLocation.of(parent, null, type.getName()) != null);
        if (onSupertype || type.isAnnotationPresent(PublicId.class)) {
            throw new StartRefusedException(
                    type.getName() + " has @PublicId in its class declaration, where it cannot take effect.",
                    "Put it on a field, record component or parameter.");
        }
        Stream.of(
                        Stream.of(type.getDeclaredFields()).map(PropertyIdLocations::declaredBy),
                        Stream.of(type.getDeclaredMethods()).map(PropertyIdLocations::declaredBy),
                        Stream.<Executable>concat(
                                        Stream.of(type.getDeclaredMethods()), Stream.of(type.getDeclaredConstructors()))
                                .flatMap(executable -> Stream.of(executable.getParameters()))
                                .map(PropertyIdLocations::declaredBy))
                .flatMap(locations -> locations)
                .filter(Objects::nonNull)
                .flatMap(IdLocation::ids)
                .forEach(ids::add);
        if (!controllers.contains(type) && !PropertyIdLocations.of(type).all().isEmpty()) {
            owners.add(type);
        }
    }

    /** Loads only the classes whose bytes name the annotation. */
    private static void scan(ApplicationContext context, String name, Set<Class<?>> classes) {
        MetadataReaderFactory readers = MetadataReaderFactory.create(context);
        try {
            for (Resource file : context.getResources("classpath*:" + name.replace('.', '/') + "/**/*.class")) {
                if (file.getContentAsString(StandardCharsets.ISO_8859_1).contains(PublicId.class.descriptorString())) {
                    String found =
                            readers.getMetadataReader(file).getClassMetadata().getClassName();
                    classes.add(ClassUtils.resolveClassName(found, context.getClassLoader()));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Package " + name + " cannot be searched for @PublicId.", e);
        }
    }

    /** A class that names a missing optional dependency cannot be serialized either. */
    private static void unlessUnloadable(String name, Runnable reflection) {
        try {
            reflection.run();
        } catch (LinkageError | TypeNotPresentException e) {
            LogFactory.getLog(PublicIdScan.class).debug("Not searched for @PublicId: " + name, e);
        }
    }
}
