package dev.snowshard.sharding.internal.dialect.mysql;

import dev.snowshard.sharding.internal.dialect.QuerySql;
import java.util.List;
import java.util.Optional;

enum MySqlQueries implements QuerySql {
    INSTANCE;

    private static final String PADS = "concat(left({}, 0), ' ') = left({}, 0)";

    @Override
    public String clock() {
        return "select cast(@@timestamp as decimal(20, 6))";
    }

    @Override
    public Optional<String> timeHint(String time) {
        return Optional.of(" SET_VAR(timestamp = " + time + ") ");
    }

    @Override
    public Optional<String> sortable(String type, boolean enumerated) {
        if (enumerated) {
            return Optional.of("cast({} as unsigned)");
        }
        // As local times, those of an hour that the clocks repeat are out of order.
        return type.startsWith("timestamp") ? Optional.of("unix_timestamp({})") : Optional.empty();
    }

    @Override
    public List<String> weights(String collation, boolean distinct) {
        if (collation.contains("_0900_")) {
            return List.of("weight_string(({}))");
        }
        // Spaces that the collation ignores must not make the rows of DISTINCT differ in their weights.
        String text = distinct ? "if(" + PADS + ", rtrim({}), {})" : "{}";
        return List.of(
                "weight_string((" + text + "))", "if(" + PADS + ", weight_string(concat(left({}, 0), ' ')), null)");
    }

    // MySQL prints six digits of a FLOAT, and sends a BIT as bytes or as digits, depending on its plan.
    @Override
    public Optional<String> exactly(boolean approximate, boolean bits) {
        return Optional.ofNullable(approximate ? "cast({} as double)" : bits ? "cast({} as unsigned)" : null);
    }

    @Override
    public Optional<String> collationOf() {
        return Optional.of("collation({})");
    }

    @Override
    public String lenientGrouping(String sqlMode) {
        return "/*+ SET_VAR(sql_mode = '" + sqlMode.replaceAll("\\b(ONLY_FULL_GROUP_BY|ANSI)\\b,?", "") + "') */ ";
    }

    @Override
    public String asCount() {
        return "cast({} as signed)";
    }
}
