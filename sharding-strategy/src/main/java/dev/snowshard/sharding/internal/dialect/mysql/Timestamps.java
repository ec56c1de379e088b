package dev.snowshard.sharding.internal.dialect.mysql;

import dev.snowshard.sharding.internal.catalog.Column;

/**
 * SQL for TIMESTAMP values in a trigger. It runs in the application's time zone, where two instants read alike in the
 * hour that repeats when the clocks go back.
 */
final class Timestamps {
    private static final String TYPE = "timestamp";

    private Timestamps() {}

    static boolean is(Column column) {
        return column.type().startsWith(TYPE);
    }

    /** Of a column, this reads the stored instant with no conversion. The zero value gives 0. */
    static String seconds(String column) {
        return "unix_timestamp(" + column + ")";
    }

    /** The type that holds {@link #inUtc}. */
    static String utcType(Column column) {
        return "datetime" + column.type().substring(TYPE.length());
    }

    /** The value as the mover's sessions read it. */
    static String inUtc(String column) {
        return "if(%1$s = 0, '0000-00-00 00:00:00', timestamp '1970-01-01 00:00:00' + interval %1$s second)"
                .formatted(seconds(column));
    }

    /** The range is wider than any change of the clocks, and is there for the index. */
    static String equal(String column, String other) {
        return "%3$s = %4$s and (%4$s = 0 or %1$s between %2$s - interval 3 hour and %2$s + interval 3 hour)"
                .formatted(column, other, seconds(column), seconds(other));
    }
}
