package dev.snowshard.sharding.internal.dialect.h2;

import dev.snowshard.sharding.internal.dialect.QuerySql;

enum H2Queries implements QuerySql {
    INSTANCE;

    @Override
    public String clock() {
        return "select current_timestamp(9)";
    }

    @Override
    public String timeLiteral(String function, String digits, String time) {
        String type = switch (function) {
            case "current_date", "curdate" -> "date";
            case "current_time" -> "time" + digits + " with time zone";
            case "localtime", "curtime" -> "time" + digits;
            case "current_timestamp" -> "timestamp" + digits + " with time zone";
            default -> "timestamp" + digits;
        };
        return "cast(timestamp with time zone '%s' as %s)".formatted(time, type);
    }

    @Override
    public String nullOrder(boolean nullsFirst) {
        return nullsFirst ? " nulls first" : " nulls last";
    }
}
