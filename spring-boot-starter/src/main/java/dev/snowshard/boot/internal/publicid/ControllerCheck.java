package dev.snowshard.boot.internal.publicid;

import dev.snowshard.sharding.refusal.StartRefusedException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotatedMethod;
import org.springframework.http.HttpEntity;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestPart;

/** Refuses the places in a controller where Spring would drop {@code @PublicId} without a word. */
final class ControllerCheck {
    private ControllerCheck() {}

    /** Whether Spring fills the method's parameters from a request. */
    static boolean isHandler(Executable method) {
        return AnnotatedElementUtils.hasAnnotation(method, RequestMapping.class)
                || AnnotatedElementUtils.hasAnnotation(method, ModelAttribute.class);
    }

    static void check(Class<?> controller) {
        for (Method handler : handlers(controller)) {
            if (IdLocation.of(handler.getAnnotatedReturnType(), null, PropertyIdLocations.place(handler)) != null) {
                throw bareBody(PropertyIdLocations.place(handler));
            }
            Stream.of(new AnnotatedMethod(handler).getMethodParameters()).forEach(ControllerCheck::check);
        }
    }

    static void checkReactive(Class<?> controller) {
        check(controller);
        for (Method handler : handlers(controller)) {
            if (Stream.of(handler.getParameters())
                    .anyMatch(parameter -> PropertyIdLocations.declaredBy(parameter) != null)) {
                throw new StartRefusedException(
                        PropertyIdLocations.place(handler)
                                + " has @PublicId on a parameter, which only Spring MVC decodes.",
                        "In WebFlux, take a String and decode it with the PublicIds bean.");
            }
        }
    }

    private static List<Method> handlers(Class<?> controller) {
        return PropertyIdLocations.lineage(controller).stream()
                .flatMap(type -> Stream.of(type.getDeclaredMethods()))
                .filter(method -> !method.isBridge() && isHandler(method))
                .toList();
    }

    private static void check(MethodParameter parameter) {
        boolean body = parameter.hasParameterAnnotation(RequestBody.class)
                || parameter.hasParameterAnnotation(RequestPart.class)
                || HttpEntity.class.isAssignableFrom(parameter.getParameterType());
        IdLocation location = PropertyIdLocations.of(parameter);
        if (location == null) {
            if (!body && isForm(parameter)) {
                PublicIdScan.reachedFrom(parameter.getGenericParameterType()).forEach(ControllerCheck::checkForm);
            }
            return;
        }
        String place = location.ids().findFirst().orElseThrow().place();
        if (body) {
            throw bareBody(place);
        }
        ResolvableType type = ResolvableType.forMethodParameter(parameter);
        type = type.toClass() == Optional.class ? type.getGeneric(0) : type;
        ResolvableType element =
                type.isArray() ? type.getComponentType() : type.asCollection().getGeneric(0);
        if (!isLong(type.toClass()) && !isLong(element.toClass())) {
            throw new StartRefusedException(
                    place + " has @PublicId in a type that Spring MVC cannot fill with ids.",
                    "Make it a long or Long, an array or collection of them, or an Optional of one of those.");
        }
    }

    /** Spring binds any parameter as a form unless an annotation claims it for something else. */
    private static boolean isForm(MethodParameter parameter) {
        return parameter.hasParameterAnnotation(ModelAttribute.class)
                || Stream.of(parameter.getParameterAnnotations())
                        .map(Annotation::annotationType)
                        .allMatch(type -> type.getName().matches(".*\\.(validation|springdoc|swagger)\\..*"));
    }

    /** Spring binds {@code ids[0]=7} with no regard for annotations. */
    private static void checkForm(Class<?> form) {
        for (Field field : form.getDeclaredFields()) {
            if (PropertyIdLocations.of(form).property(field.getName()) != null && !isLong(field.getType())) {
                throw new StartRefusedException(
                        PropertyIdLocations.place(field)
                                + " has @PublicId and is bound from a form, where Spring would accept raw ids"
                                + " as its elements.",
                        "In a form object, use @PublicId on a long or Long only. Take a list of ids as a @RequestParam.");
            }
        }
    }

    private static boolean isLong(Class<?> type) {
        return ClassUtils.resolvePrimitiveIfNecessary(type) == Long.class;
    }

    private static StartRefusedException bareBody(String place) {
        return new StartRefusedException(
                place + " has @PublicId on a whole body, where Jackson does not see it.",
                "Wrap the value in a record, and put @PublicId on its component.");
    }
}
