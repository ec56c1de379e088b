package dev.snowshard.sharding.internal.catalog;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.placement.KeyType;
import java.math.BigInteger;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One column of a table.
 *
 * @param storedName the name in the catalog's own letter case
 * @param type the full type in the catalog's words, such as {@code varchar(40)} or {@code enum('A','B')}
 * @param invisible whether {@code *}, and an insert that lists no columns, leave it out
 * @param filledBy the default, ON UPDATE and generation expressions
 */
public record Column(
        String storedName,
        String type,
        @Nullable String collation,
        boolean identity,
        boolean computed,
        boolean invisible,
        String filledBy) {
    private static final Pattern INTEGER = Pattern.compile("(?i)((tiny|small|medium|big)?int|integer)\\b.*");
    private static final Pattern TEXT = Pattern.compile("(?i)((var)?char|character|varchar_ignorecase)\\b(?! large).*");
    private static final Pattern UUID_BYTES = Pattern.compile("(?i)uuid|binary\\(16\\)");

    public String name() {
        return storedName.toLowerCase(Locale.ROOT);
    }

    /** Null for a column that cannot be a key. */
    public @Nullable KeyType keyType() {
        if (INTEGER.matcher(type).matches()) {
            return KeyType.INTEGER;
        }
        if (TEXT.matcher(type).matches()) {
            return KeyType.TEXT;
        }
        return UUID_BYTES.matcher(type).matches() ? KeyType.UUID : null;
    }

    /** Whether two different texts can be equal in this column, beyond trailing spaces. */
    public boolean foldsText() {
        return type.toLowerCase(Locale.ROOT).startsWith("varchar_ignorecase")
                || (collation != null && !collation.endsWith("_bin"));
    }

    /** Whether it sorts by a member's position in the type, and not by its text. */
    public boolean enumerated() {
        return type.regionMatches(true, 0, "enum", 0, 4) || type.startsWith("set(");
    }

    /** Whether MySQL may print fewer digits of its values than it compares. */
    public boolean approximate() {
        return type.startsWith("float") || type.startsWith("double");
    }

    /** Whether MySQL stores this value of a key as it is, and need not cut or convert it. */
    public boolean holds(Object value) {
        return switch (requireNonNull(keyType())) {
            case INTEGER -> KeyType.INTEGER.keyOf(value) instanceof Long number && holdsNumber(number);
            case TEXT -> holdsText(value.toString());
            case UUID -> value instanceof byte[];
        };
    }

    private boolean holdsNumber(long number) {
        int bits = switch (type.substring(0, type.indexOf("int"))) {
            case "tiny" -> 8;
            case "small" -> 16;
            case "medium" -> 24;
            case "big" -> 64;
            default -> 32;
        };
        int needed = BigInteger.valueOf(number).bitLength();
        return type.contains("unsigned") ? number >= 0 && needed <= bits : needed < bits;
    }

    private boolean holdsText(String text) {
        String characterSet = String.valueOf(collation);
        int highest = characterSet.matches("(utf8mb4|utf16|utf32).*")
                ? Character.MAX_CODE_POINT
                : characterSet.matches("(utf8mb3|ucs2).*") ? Character.MAX_VALUE : Byte.MAX_VALUE;
        return text.codePointCount(0, text.length()) <= Integer.parseInt(type.replaceAll("\\D", ""))
                && text.codePoints().allMatch(character -> character <= highest);
    }
}
