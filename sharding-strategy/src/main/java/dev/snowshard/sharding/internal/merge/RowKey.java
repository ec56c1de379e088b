package dev.snowshard.sharding.internal.merge;

import dev.snowshard.sharding.internal.plan.SortKey;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads sort keys in forms that Java compares as the database does. */
final class RowKey {
    private RowKey() {}

    @FunctionalInterface
    interface Reader {
        @Nullable
        Object read(ResultSet row) throws SQLException;
    }

    /** Bytes that compare without sign, the shorter padded as MySQL pads text in a PAD SPACE collation. */
    @SuppressWarnings("ArrayRecordComponent") // Never tested for equality.
    private record Bytes(byte[] bytes, byte @Nullable [] pad) implements Comparable<Bytes> {
        static @Nullable Bytes of(byte @Nullable [] bytes, byte @Nullable [] pad) {
            return bytes == null ? null : new Bytes(bytes, pad);
        }

        @Override
        public int compareTo(Bytes other) {
            if (pad == null || pad.length == 0) {
                return Arrays.compareUnsigned(bytes, other.bytes);
            }
            for (int i = 0; i < Math.max(bytes.length, other.bytes.length); i++) {
                byte padding = pad[i % pad.length];
                int order = Byte.compareUnsigned(
                        i < bytes.length ? bytes[i] : padding, i < other.bytes.length ? other.bytes[i] : padding);
                if (order != 0) {
                    return order;
                }
            }
            return 0;
        }
    }

    static Reader reader(ResultSetMetaData shape, int column, SortKey key, boolean h2) throws SQLException {
        String type = shape.getColumnTypeName(column);
        if (h2 && type.startsWith("ENUM")) {
            return row -> row.getObject(column, Integer.class);
        }
        int exact = key.widened() ? column + key.columns() - 1 : column;
        if (!h2 && type.matches("YEAR|BIT")) {
            return row -> row.getBigDecimal(exact);
        }
        return switch (Columns.family(shape, column)) {
            case NUMBER -> row -> row.getBigDecimal(column);
            // Adding zero makes the two zeros equal.
            case FLOAT -> row -> row.getObject(exact) instanceof Number real ? real.doubleValue() + 0.0 : null;
            case BINARY -> row -> Bytes.of(row.getBytes(column), null);
            case TEXT ->
                h2
                        ? row -> h2Text(row.getString(column), type)
                        : row -> Bytes.of(row.getBytes(column + 1), row.getBytes(column + 2));
            // As the database has them: the JVM's time zone could move two times onto one, and Java has no zero date.
            case DATE -> row -> h2 ? row.getObject(column, LocalDate.class) : row.getString(column);
            case TIME -> row -> h2 ? row.getObject(column, LocalTime.class) : row.getObject(column, Duration.class);
            case TIMESTAMP -> row -> h2 ? row.getObject(column, LocalDateTime.class) : row.getString(column);
            case INSTANT -> row -> row.getObject(column, Instant.class);
            case ZONED_TIME ->
                row -> row.getObject(column) instanceof OffsetTime time
                        ? time.atDate(LocalDate.EPOCH).toInstant()
                        : null;
        };
    }

    private static @Nullable String h2Text(@Nullable String text, String type) {
        if (text == null) {
            return null;
        }
        return switch (type) {
            case "VARCHAR_IGNORECASE" -> text.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
            case "CHARACTER" -> text.stripTrailing();
            default -> text;
        };
    }

    @SuppressWarnings("unchecked") // Both come from one reader.
    static int compare(@Nullable Object one, @Nullable Object other, SortKey key) {
        if (one == null || other == null) {
            int nullsFirst = Boolean.compare(one != null, other != null);
            return key.nullsFirst() ? nullsFirst : -nullsFirst;
        }
        int order = Integer.signum(((Comparable<Object>) one).compareTo(other));
        return key.descending() ? -order : order;
    }
}
