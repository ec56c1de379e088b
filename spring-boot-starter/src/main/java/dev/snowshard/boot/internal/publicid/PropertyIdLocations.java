package dev.snowshard.boot.internal.publicid;

import dev.snowshard.id.PublicId;
import dev.snowshard.id.SnowflakeId;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.util.ConcurrentReferenceHashMap;

/**
 * Where the public ids are in one class's properties. A {@code @PublicId} on a field, getter, setter or constructor
 * parameter holds for all the members of that name, in subclasses too: Jackson and Spring each see only some of them,
 * and no type annotations.
 */
final class PropertyIdLocations {
    private static final Pattern PREFIX = Pattern.compile("^(get|set|with)(?=\\p{Lu})");
    private static final Map<Class<?>, PropertyIdLocations> BY_CLASS = new ConcurrentReferenceHashMap<>();

    private final Map<String, IdLocation> properties = new LinkedHashMap<>();
    private final Set<String> snowflakes = new HashSet<>();

    private PropertyIdLocations(Class<?> owner) {
        for (Class<?> type : lineage(owner)) {
            for (Field field : type.getDeclaredFields()) {
                add(nameOf(field), () -> declaredBy(field), field.isAnnotationPresent(SnowflakeId.class));
            }
            for (Method method : type.getDeclaredMethods()) {
                if (method.getParameterCount() == 0
                        || (method.getParameterCount() == 1
                                && PREFIX.matcher(method.getName()).find()
                                && !method.getName().startsWith("get"))) {
                    add(nameOf(method), () -> declaredBy(method), method.isAnnotationPresent(SnowflakeId.class));
                }
            }
            for (Constructor<?> constructor : type.getDeclaredConstructors()) {
                for (Parameter parameter : constructor.getParameters()) {
                    if (parameter.isNamePresent()) {
                        add(parameter.getName(), () -> declaredBy(parameter), false);
                    }
                }
            }
        }
    }

    static PropertyIdLocations of(Class<?> owner) {
        return BY_CLASS.computeIfAbsent(owner, PropertyIdLocations::new);
    }

    @Nullable
    IdLocation property(String name) {
        return properties.get(name.toLowerCase(Locale.ROOT));
    }

    boolean isSnowflake(String name) {
        return snowflakes.contains(name.toLowerCase(Locale.ROOT));
    }

    List<IdLocation> all() {
        return List.copyOf(properties.values());
    }

    /** The property that a field, getter or setter belongs to. */
    static String nameOf(Member member) {
        return member instanceof Method ? PREFIX.matcher(member.getName()).replaceFirst("") : member.getName();
    }

    static @Nullable IdLocation declaredBy(Field field) {
        return IdLocation.of(field.getAnnotatedType(), field.getAnnotation(PublicId.class), place(field));
    }

    /** Where they are in a setter's value, or else in the result. */
    static @Nullable IdLocation declaredBy(Method method) {
        PublicId declared = method.getAnnotation(PublicId.class);
        boolean setter = method.getParameterCount() == 1
                && (method.getReturnType() == void.class || method.getReturnType() == method.getDeclaringClass());
        if (method.isBridge()) {
            return null; // It carries copies of the annotations, on erased types.
        }
        if (setter) {
            return declared == null
                    ? declaredBy(method.getParameters()[0])
                    : IdLocation.of(method.getAnnotatedParameterTypes()[0], declared, place(method));
        }
        return IdLocation.of(method.getAnnotatedReturnType(), declared, place(method));
    }

    static @Nullable IdLocation declaredBy(Parameter parameter) {
        Executable owner = parameter.getDeclaringExecutable();
        // The JDK misaligns the annotations of an enum's or local class's constructor, which has hidden parameters.
        if (owner.isSynthetic() || owner.getParameterAnnotations().length != owner.getParameterCount()) {
            return null;
        }
        String place = "Parameter " + parameter.getName() + " of " + place(owner);
        return IdLocation.of(parameter.getAnnotatedType(), parameter.getAnnotation(PublicId.class), place);
    }

    /** Where they are in a method's parameter, which the method that it overrides may declare. */
    static @Nullable IdLocation of(MethodParameter parameter) {
        Method method = parameter.getMethod();
        if (method == null || parameter.getParameterIndex() < 0) {
            return null;
        }
        return lineage(method.getDeclaringClass()).stream()
                .flatMap(type -> Stream.of(type.getDeclaredMethods()))
                .filter(other -> other.getName().equals(method.getName())
                        && Arrays.equals(other.getParameterTypes(), method.getParameterTypes()))
                .map(other -> declaredBy(other.getParameters()[parameter.getParameterIndex()]))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** The class and its supertypes, nearest first, but for the JDK's. */
    static List<Class<?>> lineage(@Nullable Class<?> type) {
        List<Class<?>> lineage = new ArrayList<>();
        if (type != null && !type.getName().startsWith("java.")) {
            lineage.add(type);
            lineage.addAll(lineage(type.getSuperclass()));
            Stream.of(type.getInterfaces()).forEach(parent -> lineage.addAll(lineage(parent)));
        }
        return lineage;
    }

    static String place(Member member) {
        String owner = member.getDeclaringClass().getName();
        return member instanceof Constructor ? owner : owner + "." + member.getName();
    }

    private void add(String name, Supplier<@Nullable IdLocation> declared, boolean snowflake) {
        String key = name.toLowerCase(Locale.ROOT);
        try {
            properties.computeIfAbsent(key, absent -> declared.get());
        } catch (TypeNotPresentException optionalDependency) {
            return; // Such a member holds no ids, and must not break the class's other properties.
        }
        if (snowflake) {
            snowflakes.add(key);
        }
    }
}
