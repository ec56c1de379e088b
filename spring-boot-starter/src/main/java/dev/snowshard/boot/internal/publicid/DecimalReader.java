package dev.snowshard.boot.internal.publicid;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.jdk.NumberDeserializers;

/** Reads a plain id. It takes a string even where the mapper coerces none, and never a fraction, which has been rounded. */
final class DecimalReader extends ValueDeserializer<Long> {
    private final ValueDeserializer<?> standard;

    DecimalReader(boolean primitive) {
        standard = NumberDeserializers.find(primitive ? long.class : Long.class);
    }

    @Override
    public @Nullable Long deserialize(JsonParser parser, DeserializationContext context) {
        if (parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
            return context.reportInputMismatch(Long.class, "An id is a whole number. Send it as a string.");
        }
        if (parser.hasToken(JsonToken.VALUE_STRING) && !parser.getString().isEmpty()) {
            try {
                return Long.valueOf(parser.getString());
            } catch (NumberFormatException e) {
                return context.reportInputMismatch(Long.class, "An id is a whole number of at most 63 bits.");
            }
        }
        return (Long) standard.deserialize(parser, context);
    }

    @Override
    public @Nullable Object getNullValue(DeserializationContext context) {
        return standard.getNullValue(context);
    }

    @Override
    public @Nullable Object getAbsentValue(DeserializationContext context) {
        return standard.getAbsentValue(context);
    }
}
