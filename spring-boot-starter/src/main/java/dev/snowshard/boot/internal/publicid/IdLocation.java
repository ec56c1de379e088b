package dev.snowshard.boot.internal.publicid;

import dev.snowshard.id.PublicId;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.lang.reflect.AnnotatedArrayType;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.AnnotatedWildcardType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** Where the public ids are in a declared type. Arrays, collections and Optional pass the annotation on to their elements. */
sealed interface IdLocation {
    /** Every long here is an id of this type. The place is the declaration, for messages. */
    record Id(String type, String place) implements IdLocation {}

    /** A map with ids on one side or both. */
    record Entries(@Nullable IdLocation key, @Nullable IdLocation value) implements IdLocation {}

    default Stream<Id> ids() {
        return this instanceof Entries entries
                ? Stream.of(entries.key(), entries.value())
                        .filter(Objects::nonNull)
                        .flatMap(IdLocation::ids)
                : Stream.of((Id) this);
    }

    /**
     * Null if the type has no public id.
     *
     * @param outer the annotation on the declaration, or on the type around this one
     * @throws StartRefusedException if an annotation is where it cannot take effect
     */
    static @Nullable IdLocation of(AnnotatedType type, @Nullable PublicId outer, String place) {
        PublicId own = type.getAnnotation(PublicId.class);
        PublicId nearest = own != null ? own : outer;
        List<AnnotatedType> parts = parts(type);
        if (isLong(type)) {
            return nearest == null ? null : new Id(nearest.value(), place);
        }
        if (isSequence(type)) {
            return of(parts.get(0), nearest, place);
        }
        if (isMap(type)) {
            return entries(parts.get(0), parts.get(1), nearest, place);
        }
        if (nearest != null || parts.stream().anyMatch(part -> of(part, null, place) != null)) {
            throw new StartRefusedException(
                    "%s has @PublicId on or in %s, where it cannot take effect."
                            .formatted(place, type.getType().getTypeName()),
                    "Put it on a long or Long, or on an array, Optional, or java.util collection or map of them."
                            + " Inside any other type, use a record that holds the id.");
        }
        return null;
    }

    private static @Nullable IdLocation entries(
            AnnotatedType keys, AnnotatedType values, @Nullable PublicId outer, String place) {
        if (outer != null && holdsLong(keys) == holdsLong(values)) {
            throw new StartRefusedException(
                    place + " has @PublicId on a map, and its type does not tell which side holds the ids.",
                    "Put it on that side, as in Map<@PublicId(\"post\") Long, Long>.");
        }
        IdLocation key = of(keys, holdsLong(keys) ? outer : null, place);
        IdLocation value = of(values, holdsLong(values) ? outer : null, place);
        if (key != null && !isLong(keys)) {
            throw new StartRefusedException(
                    place + " has @PublicId inside a map's key, which JSON writes as one text.",
                    "Make the key a Long, or use a list of records.");
        }
        return key == null && value == null ? null : new Entries(key, value);
    }

    private static List<AnnotatedType> parts(AnnotatedType type) {
        if (type instanceof AnnotatedArrayType array) {
            return List.of(array.getAnnotatedGenericComponentType());
        }
        if (type instanceof AnnotatedWildcardType wildcard) {
            AnnotatedType[] lower = wildcard.getAnnotatedLowerBounds();
            return List.of(lower.length > 0 ? lower : wildcard.getAnnotatedUpperBounds());
        }
        return type instanceof AnnotatedParameterizedType generic
                ? List.of(generic.getAnnotatedActualTypeArguments())
                : List.of();
    }

    private static boolean holdsLong(AnnotatedType type) {
        return isLong(type)
                || ((isSequence(type) || isMap(type)) && parts(type).stream().anyMatch(IdLocation::holdsLong));
    }

    private static boolean isLong(AnnotatedType type) {
        return type.getType() == long.class || type.getType() == Long.class;
    }

    private static boolean isSequence(AnnotatedType type) {
        return type instanceof AnnotatedArrayType
                || (type instanceof AnnotatedWildcardType && !parts(type).isEmpty())
                || isJdk(type, Iterable.class)
                || isJdk(type, Optional.class);
    }

    private static boolean isMap(AnnotatedType type) {
        return isJdk(type, Map.class);
    }

    private static boolean isJdk(AnnotatedType type, Class<?> kind) {
        if (!(type instanceof AnnotatedParameterizedType)) {
            return false;
        }
        Class<?> raw = ResolvableType.forType(type.getType()).toClass();
        return kind.isAssignableFrom(raw) && raw.getName().startsWith("java.");
    }
}
