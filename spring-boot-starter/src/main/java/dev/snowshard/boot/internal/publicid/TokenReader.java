package dev.snowshard.boot.internal.publicid;

import dev.snowshard.id.InvalidPublicIdException;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.jsontype.TypeDeserializer;

/** Reads a marked property. A number is never taken for an id, or ids could be guessed. */
final class TokenReader extends ValueDeserializer<Object> {
    private final IdLocation root;
    private final JavaType rootType;
    private final ConfiguredCodecs tokens;

    TokenReader(IdLocation root, JavaType rootType, ConfiguredCodecs tokens) {
        this.root = root;
        this.rootType = rootType;
        this.tokens = tokens;
    }

    @Override
    public @Nullable Object deserialize(JsonParser json, DeserializationContext context) {
        return read(rootType, root, json, context);
    }

    @Override
    public @Nullable Object deserializeWithType(
            JsonParser json, DeserializationContext context, TypeDeserializer type) {
        return deserialize(json, context);
    }

    @Override
    public @Nullable Object getNullValue(DeserializationContext context) {
        return context.findContextualValueDeserializer(rootType, null).getNullValue(context);
    }

    @Override
    public @Nullable Object getAbsentValue(DeserializationContext context) {
        return context.findContextualValueDeserializer(rootType, null).getAbsentValue(context);
    }

    private @Nullable Object read(
            JavaType type, @Nullable IdLocation location, JsonParser json, DeserializationContext context) {
        if (json.hasToken(JsonToken.VALUE_NULL) && !type.isPrimitive()) {
            return type.hasRawClass(Optional.class) ? Optional.empty() : null;
        }
        if (location == null) {
            return context.readValue(json, type);
        }
        if (location instanceof IdLocation.Id id && (type.hasRawClass(long.class) || type.hasRawClass(Long.class))) {
            return decode(json.hasToken(JsonToken.VALUE_STRING) ? json.getString() : "", id, json);
        }
        if (type.hasRawClass(Optional.class)) {
            return Optional.ofNullable(read(type.containedTypeOrUnknown(0), location, json, context));
        }
        if (type.isArrayType()) {
            List<@Nullable Object> elements = elements(type.getContentType(), location, json, context);
            Object array = Array.newInstance(type.getContentType().getRawClass(), elements.size());
            for (int i = 0; i < elements.size(); i++) {
                Array.set(array, i, elements.get(i));
            }
            return array;
        }
        if (type.isTypeOrSubTypeOf(Iterable.class)) {
            // An empty one from Jackson, which knows the class to make for each interface.
            Collection<@Nullable Object> collection =
                    context.readTreeAsValue(context.getNodeFactory().arrayNode(), type);
            collection.addAll(elements(type.containedTypeOrUnknown(0), location, json, context));
            return collection;
        }
        if (type.isMapLikeType() && location instanceof IdLocation.Entries entries) {
            return map(type, entries, json, context);
        }
        return context.reportBadDefinition(
                type,
                "%s has @PublicId, but its property takes a %s. Give the setter the field's type."
                        .formatted(location.ids().findFirst().orElseThrow().place(), type.toCanonical()));
    }

    private List<@Nullable Object> elements(
            JavaType type, IdLocation location, JsonParser json, DeserializationContext context) {
        List<@Nullable Object> elements = new ArrayList<>();
        if (json.isExpectedStartArrayToken()) {
            while (json.nextToken() != JsonToken.END_ARRAY) {
                elements.add(read(type, location, json, context));
            }
        } else if (context.isEnabled(DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY)) {
            elements.add(read(type, location, json, context));
        } else {
            context.reportInputMismatch(rootType, "Send an array of public ids.");
        }
        return elements;
    }

    private Object map(JavaType type, IdLocation.Entries entries, JsonParser json, DeserializationContext context) {
        if (!json.isExpectedStartObjectToken()) {
            return context.reportInputMismatch(rootType, "Send an object.");
        }
        Map<Object, @Nullable Object> map =
                context.readTreeAsValue(context.getNodeFactory().objectNode(), type);
        for (String name = json.nextName(); name != null; name = json.nextName()) {
            Object key = entries.key() instanceof IdLocation.Id id
                    ? decode(name, id, json)
                    : context.findKeyDeserializer(type.getKeyType(), null).deserializeKey(name, context);
            json.nextToken();
            map.put(key, read(type.getContentType(), entries.value(), json, context));
        }
        return map;
    }

    private Long decode(String token, IdLocation.Id id, JsonParser json) {
        try {
            return tokens.codec(id).decode(token);
        } catch (InvalidPublicIdException e) {
            throw MismatchedInputException.from(json, Long.class, e.getMessage())
                    .withCause(e);
        }
    }
}
