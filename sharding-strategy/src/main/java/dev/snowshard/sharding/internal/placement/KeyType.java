package dev.snowshard.sharding.internal.placement;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The kinds of column that can be a key. Each gives one form to all the ways in which a value can be bound. */
public enum KeyType {
    INTEGER,
    TEXT,
    UUID;

    private static final Pattern WHOLE_NUMBER = Pattern.compile("[+-]?[0-9]{1,19}");
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final double EXACT_DOUBLES = 0x1p53;
    private static final int LONG_DIGITS = 19;

    /**
     * The one key that a column of this type can hold when it equals {@code value}, or null where the database's own
     * conversions decide, as when a text column is compared with a number.
     */
    public @Nullable Comparable<?> keyOf(Object value) {
        return switch (this) {
            case INTEGER -> integer(value);
            case TEXT -> value instanceof String || value instanceof Character ? unpadded(value.toString()) : null;
            case UUID -> uuid(value);
        };
    }

    private static @Nullable Long integer(Object value) {
        if (value instanceof Long id) {
            return id;
        }
        if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return ((Number) value).longValue();
        }
        if (value instanceof BigInteger big) {
            return big.bitLength() < Long.SIZE ? big.longValue() : null;
        }
        if (value instanceof BigDecimal decimal) {
            BigDecimal bare = decimal.stripTrailingZeros();
            boolean whole = bare.scale() <= 0 && bare.precision() - bare.scale() <= LONG_DIGITS;
            return whole ? integer(bare.toBigInteger()) : null;
        }
        if (value instanceof Double real) {
            return Math.abs(real) < EXACT_DOUBLES && real == Math.rint(real) ? real.longValue() : null;
        }
        return value instanceof String text && WHOLE_NUMBER.matcher(text).matches()
                ? integer(new BigInteger(text))
                : null;
    }

    // Most collations ignore trailing spaces. No stored key has one, so this is right under the others too.
    private static String unpadded(String text) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }

    private static java.util.@Nullable UUID uuid(Object value) {
        if (value instanceof java.util.UUID uuid) {
            return uuid;
        }
        if (value instanceof byte[] bytes && bytes.length == 2 * Long.BYTES) {
            ByteBuffer halves = ByteBuffer.wrap(bytes);
            return new java.util.UUID(halves.getLong(), halves.getLong());
        }
        return value instanceof String text && UUID_TEXT.matcher(text).matches()
                ? java.util.UUID.fromString(text)
                : null;
    }
}
