package dev.snowshard.boot.internal.publicid;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.jsontype.TypeSerializer;

/** Writes a marked property. It walks the containers itself, so that no id reaches another serializer or its errors. */
final class TokenWriter extends ValueSerializer<Object> {
    private final IdLocation root;
    private final ConfiguredCodecs tokens;

    TokenWriter(IdLocation root, ConfiguredCodecs tokens) {
        this.root = root;
        this.tokens = tokens;
    }

    @Override
    public void serialize(Object value, JsonGenerator json, SerializationContext context) {
        write(value, root, json, context);
    }

    @Override
    public void serializeWithType(Object value, JsonGenerator json, SerializationContext context, TypeSerializer type) {
        serialize(value, json, context);
    }

    @Override
    public boolean isEmpty(SerializationContext context, @Nullable Object value) {
        return ObjectUtils.isEmpty(value);
    }

    private void write(
            @Nullable Object value, @Nullable IdLocation location, JsonGenerator json, SerializationContext context) {
        if (value == null || location == null) {
            context.writeValue(json, value);
        } else if (value instanceof Long id && location instanceof IdLocation.Id type) {
            json.writeString(tokens.codec(type).encode(id));
        } else if (value instanceof Optional<?> optional) {
            write(optional.orElse(null), location, json, context);
        } else if (value.getClass().isArray()) {
            write(Arrays.asList(ObjectUtils.toObjectArray(value)), location, json, context);
        } else if (value instanceof Iterable<?> elements) {
            json.writeStartArray();
            elements.forEach(element -> write(element, location, json, context));
            json.writeEndArray();
        } else if (value instanceof Map<?, ?> map && location instanceof IdLocation.Entries entries) {
            json.writeStartObject();
            map.forEach((key, element) -> {
                writeKey(key, entries.key(), json, context);
                write(element, entries.value(), json, context);
            });
            json.writeEndObject();
        } else {
            context.reportMappingProblem(
                    "%s has @PublicId, but its property gives a %s. Give the getter the field's type.",
                    location.ids().findFirst().orElseThrow().place(),
                    value.getClass().getName());
        }
    }

    private void writeKey(
            @Nullable Object key, @Nullable IdLocation location, JsonGenerator json, SerializationContext context) {
        if (key == null) {
            context.reportMappingProblem("JSON has no form for a map key that is null.");
        } else if (location instanceof IdLocation.Id type) {
            json.writeName(tokens.codec(type).encode((Long) key));
        } else {
            context.findKeySerializer(key.getClass(), null).serialize(key, json, context);
        }
    }
}
