package dev.snowshard.sharding.sql;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.placement.KeyType;
import dev.snowshard.sharding.internal.placement.NaturalOrder;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Sends each new row to its key's shard, and refuses one that a later lookup by key or id would not find there.
 *
 * @param columns the key, then the id where it carries the slot
 * @param head the statement up to its first row
 * @param adjustsValues whether MySQL would cut a value that does not fit its column, and not reject it
 */
record InsertPlan(
        Catalog catalog,
        List<SlotColumn> columns,
        String sql,
        Sql head,
        List<Row> rows,
        Sql tail,
        Route.Spread spread,
        boolean adjustsValues)
        implements Plan {

    /** One row of VALUES, with a value for each of the plan's columns. */
    record Row(List<Value> values, Sql sql) {}

    @Override
    public Route route(List<Parameter> parameters) throws SQLException {
        if (rows.size() == 1) {
            return Route.of(spread, true, shardOf(rows.get(0), parameters), sql, parameters);
        }
        Map<String, List<Sql>> rowsByShard = new TreeMap<>(NaturalOrder.NAMES);
        for (Row row : rows) {
            rowsByShard
                    .computeIfAbsent(shardOf(row, parameters).get(0), shard -> new ArrayList<>())
                    .add(row.sql());
        }
        List<Route.Step> steps = new ArrayList<>();
        rowsByShard.forEach((shard, own) -> {
            Sql part = new Sql().add(head).add(Sql.join(own)).add(tail);
            steps.add(new Route.Step(shard, part.text(), part.bind(parameters)));
        });
        return new Route(spread, true, steps, null, null);
    }

    private List<String> shardOf(Row row, List<Parameter> parameters) throws SQLException {
        SlotColumn keyColumn = columns.get(0);
        Comparable<?> key = key(keyColumn, row.values().get(0).of(parameters));
        if (columns.size() == 1) {
            return catalog.router().shardsOf(keyColumn, List.of(key));
        }
        int slots = catalog.topology().map().slots();
        int slot = keyColumn.strategy().slotOf(key, slots);
        Comparable<?> id = key(columns.get(1), row.values().get(1).of(parameters));
        if (Strategy.MODULO.slotOf(id, slots) != slot) {
            throw refusal(
                    "id %s is not in slot %d, where its %s puts the row, so a lookup by id would miss it"
                            .formatted(id, slot, keyColumn.name()),
                    ("Set the key before saving, not in @PrePersist, and leave the id to @SnowflakeId. "
                                    + "In SQL, take the id from Shards.newId, or any with id %% %d = %d")
                            .formatted(slots, slot));
        }
        return catalog.router().shardsOf(columns.get(1), List.of(id));
    }

    private Comparable<?> key(SlotColumn column, @Nullable Object value) throws SQLException {
        if (value == null) {
            throw refusal(column + " is null, and it decides a new row's shard", "Set it before saving");
        }
        Comparable<?> key = column.type().keyOf(value);
        if (key == null) {
            throw refusal(
                    "the %s given for %s is not exactly a value of its type"
                            .formatted(value.getClass().getSimpleName(), column),
                    "Bind it as " + column.type().name().toLowerCase(Locale.ROOT));
        }
        if (column.type() == KeyType.TEXT && !key.equals(value.toString())) {
            throw refusal(column + " ends in a space, which most collations ignore", "Trim it");
        }
        Column stored = adjustsValues
                ? catalog.schema().table(column.table()).column(column.name()).orElseThrow()
                : null;
        if (stored != null && !stored.holds(value)) {
            throw refusal(
                    "the value of %s may not fit %s, and MySQL would store another key than the one that chose the shard"
                            .formatted(column, stored.type()),
                    "Give a value that fits, or insert in strict mode without IGNORE");
        }
        return key;
    }

    private StatementRefusedException refusal(String why, String fix) {
        return new Refusal(why, fix).on(Set.of(columns.get(0).table()));
    }
}
