package dev.snowshard.boot.internal.publicid;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonIdentityInfo;
import com.fasterxml.jackson.annotation.JsonKey;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.annotation.ObjectIdGenerators;
import dev.snowshard.id.PublicId;
import dev.snowshard.id.SnowflakeId;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.AnnotatedParameter;

/** Finds where the public ids are in a member that Jackson has picked. */
final class JsonIdLocations {
    private static final List<Class<? extends Annotation>> BYPASSES =
            List.of(JsonValue.class, JsonKey.class, JsonAnyGetter.class);

    private JsonIdLocations() {}

    static @Nullable IdLocation of(Annotated annotated) {
        if (!(annotated instanceof AnnotatedMember member) || member.getMember() == null) {
            return null;
        }
        IdLocation location = declaredBy(member);
        if (location == null) {
            location = PropertyIdLocations.of(owner(member)).property(nameOf(member));
        }
        // From a mix-in, or from a member that Jackson joins to this one by its JSON name.
        PublicId merged = member.getAnnotation(PublicId.class);
        return location == null && merged != null ? new IdLocation.Id(merged.value(), member.getFullName()) : location;
    }

    static boolean isSnowflake(Annotated annotated) {
        return annotated instanceof AnnotatedMember member
                && member.getMember() != null
                && (member.hasAnnotation(SnowflakeId.class)
                        || PropertyIdLocations.of(owner(member)).isSnowflake(nameOf(member)));
    }

    /** Refuses the annotations under which Jackson reads or writes a value without asking its property how. */
    static void refuseRawIds(Class<?> type) {
        PropertyIdLocations locations = PropertyIdLocations.of(type);
        if (locations.all().isEmpty()) {
            return;
        }
        JsonIdentityInfo identity = AnnotatedElementUtils.findMergedAnnotation(type, JsonIdentityInfo.class);
        if (identity != null) {
            refuseIdentity(type, identity.generator());
        }
        List<Member> marked = PropertyIdLocations.lineage(type).stream()
                .<Member>flatMap(owner ->
                        Stream.concat(Stream.of(owner.getDeclaredFields()), Stream.of(owner.getDeclaredMethods())))
                .filter(member -> locations.property(PropertyIdLocations.nameOf(member)) != null)
                .toList();
        for (Member member : marked) {
            for (Class<? extends Annotation> bypass : BYPASSES) {
                if (((AnnotatedElement) member).isAnnotationPresent(bypass)) {
                    throw new StartRefusedException(
                            "%s has both @PublicId and @%s, under which Jackson would use the raw id."
                                    .formatted(PropertyIdLocations.place(member), bypass.getSimpleName()),
                            "Make the id an ordinary property.");
                }
            }
        }
    }

    static void refuseAsKey(Class<?> type) {
        if (!PropertyIdLocations.of(type).all().isEmpty()) {
            throw new StartRefusedException(
                    type.getName() + " has @PublicId and is a map's key, which Jackson writes with toString().",
                    "Make the key a Long with @PublicId, or use a list of records.");
        }
    }

    static void refuseIdentity(Class<?> type, Class<?> generator) {
        if (generator == ObjectIdGenerators.PropertyGenerator.class
                && !PropertyIdLocations.of(type).all().isEmpty()) {
            throw new StartRefusedException(
                    type.getName() + " has @PublicId, and @JsonIdentityInfo refers to it by a property,"
                            + " which Jackson writes raw.",
                    "Use IntSequenceGenerator there, or a property with @PublicId for each reference.");
        }
    }

    private static @Nullable IdLocation declaredBy(AnnotatedMember member) {
        if (member instanceof AnnotatedParameter parameter) {
            return PropertyIdLocations.declaredBy(reflect(parameter));
        }
        if (member.getMember() instanceof Field field) {
            return PropertyIdLocations.declaredBy(field);
        }
        return member.getMember() instanceof Method method ? PropertyIdLocations.declaredBy(method) : null;
    }

    private static String nameOf(AnnotatedMember member) {
        if (member instanceof AnnotatedParameter parameter) {
            Parameter reflected = reflect(parameter);
            JsonProperty named = parameter.getAnnotation(JsonProperty.class);
            return reflected.isNamePresent() || named == null ? reflected.getName() : named.value();
        }
        return PropertyIdLocations.nameOf(member.getMember());
    }

    private static Parameter reflect(AnnotatedParameter parameter) {
        return ((Executable) parameter.getMember()).getParameters()[parameter.getIndex()];
    }

    /** A builder's properties are those of the class that it builds. */
    private static Class<?> owner(AnnotatedMember member) {
        Class<?> owner = member.getDeclaringClass();
        Class<?> outer = owner.getEnclosingClass();
        JsonDeserialize built = outer == null ? null : outer.getAnnotation(JsonDeserialize.class);
        return outer != null && built != null && built.builder() == owner ? outer : owner;
    }
}
