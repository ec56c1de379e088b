package dev.snowshard.sharding.algorithm;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives one form to values that a database takes for the same key, such as 42, 42.0 and '042'. */
final class Keys {
    private static final int MAX_DIGITS = 200;
    private static final int MAX_SHOWN = 60;

    // Bounded, so that a hex token such as 12e3456789 stays text.
    private static final Pattern NUMBER =
            Pattern.compile(" *[+-]?(\\d{1,65}(\\.\\d{0,65})?|\\.\\d{1,65})([eE][+-]?\\d{1,2})? *");
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private Keys() {}

    /** The text to hash: numbers in plain decimal, UUIDs in lower case, other text as it is. */
    static String text(@Nullable Object key) {
        if (key instanceof Long || key instanceof Integer || key instanceof UUID) {
            return key.toString();
        }
        BigDecimal number = number(key);
        if (number != null) {
            return number.toPlainString();
        }
        String text = String.valueOf(key);
        return UUID_TEXT.matcher(text).matches() ? text.toLowerCase(Locale.ROOT) : text;
    }

    static BigInteger wholeNumber(@Nullable Object key) {
        BigDecimal number = number(key);
        if (number == null || number.scale() > 0) {
            throw new IllegalArgumentException("the key " + shown(key)
                    + " is not a whole number. Shard by an integer column, or use SNOWSHARD_RING");
        }
        return number.toBigInteger();
    }

    /** The key's value without trailing zeros, or null for a UUID and for text that is no number. */
    private static @Nullable BigDecimal number(@Nullable Object key) {
        if (key == null) {
            throw new IllegalArgumentException(
                    "the key is null. Give every row a key, and do not compare the column with null");
        }
        if (key instanceof Number) {
            return decimal(key);
        }
        if (key instanceof String || key instanceof Character || key instanceof UUID) {
            return NUMBER.matcher(key.toString()).matches() ? decimal(key) : null;
        }
        if (key instanceof byte[]) {
            throw new IllegalArgumentException("the key is a byte[], which ShardingSphere cannot look up."
                    + " Store it as text: for a UUID in Hibernate, add @JdbcTypeCode(SqlTypes.CHAR)");
        }
        // A date's text depends on its Java type and the time zone, so equal dates could part.
        throw new IllegalArgumentException(
                "the key is a " + key.getClass().getName() + ". Shard by a column of numbers, text or UUIDs");
    }

    private static BigDecimal decimal(Object key) {
        BigDecimal number;
        try {
            number = key instanceof BigDecimal given
                    ? given
                    : new BigDecimal(key.toString().trim());
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("the key " + shown(key) + " is not finite. Bind a finite number", e);
        }
        if (number.precision() > MAX_DIGITS || Math.abs((long) number.scale()) > MAX_DIGITS) {
            throw new IllegalArgumentException(
                    "the key has more than " + MAX_DIGITS + " digits. Bind a number that fits the column");
        }
        return number.stripTrailingZeros();
    }

    private static String shown(@Nullable Object key) {
        String text = String.valueOf(key);
        return "'" + (text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text) + "'";
    }
}
