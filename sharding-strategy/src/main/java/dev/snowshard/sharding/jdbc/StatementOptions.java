package dev.snowshard.sharding.jdbc;

import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** What the caller has set on a statement, so that a bad value fails and a getter answers without a shard. */
final class StatementOptions {

    /** The most that MySQL's driver takes as a statement's maximum of rows. */
    static final int MOST_ROWS = 50_000_000;

    private final Map<String, Object> values = new HashMap<>();

    void set(Method setter, Object value) throws SQLException {
        String option = optionOf(setter);
        long number = value instanceof Number given ? given.longValue() : 0;
        boolean valid = switch (option) {
            case "MaxRows", "QueryTimeout", "MaxFieldSize" -> number >= 0;
            case "FetchSize" -> number >= 0 || number == Integer.MIN_VALUE;
            case "FetchDirection" -> number >= ResultSet.FETCH_FORWARD && number <= ResultSet.FETCH_UNKNOWN;
            default -> true;
        };
        if (!valid) {
            throw new SQLException(setter.getName() + " does not take " + value, "S1009");
        }
        values.put(option, value);
    }

    Object get(Method getter, Object otherwise) {
        return values.getOrDefault(optionOf(getter), otherwise);
    }

    /** 0 for all. */
    long maxRows() {
        return ((Number) values.getOrDefault("MaxRows", 0)).longValue();
    }

    /** Whether the caller has asked MySQL's driver for one row at a time. */
    boolean streams() {
        return values.getOrDefault("FetchSize", 0).equals(Integer.MIN_VALUE);
    }

    private static String optionOf(Method accessor) {
        String name = accessor.getName();
        return name.substring(name.startsWith("is") ? 2 : 3).replace("Large", "");
    }
}
