package dev.snowshard.sharding.internal.route;

import static java.util.stream.Collectors.joining;

import dev.snowshard.sharding.internal.placement.KeyRouter;
import dev.snowshard.sharding.internal.placement.KeyType;
import dev.snowshard.sharding.internal.placement.NaturalOrder;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.plan.Plan;
import dev.snowshard.sharding.internal.plan.SqlText;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds each new row's shard. */
record InsertRouting(int slots, Supplier<KeyRouter> router) {

    Route route(Plan.InsertRows insert, List<Parameter> values) throws SQLException {
        if (insert.rows().size() == 1) {
            return Route.of(
                    insert.spread(),
                    true,
                    shardOf(insert, insert.rows().getFirst(), values),
                    insert.whole().text(),
                    values);
        }
        Map<String, List<SqlText>> rowsByShard = new TreeMap<>(NaturalOrder.NAMES);
        for (Plan.NewRow row : insert.rows()) {
            rowsByShard
                    .computeIfAbsent(shardOf(insert, row, values).getFirst(), _ -> new ArrayList<>())
                    .add(row.sql());
        }
        List<Route.Step> steps = new ArrayList<>();
        rowsByShard.forEach((shard, rows) -> steps.add(new Route.Step(
                shard,
                rows.stream()
                        .map(SqlText::text)
                        .collect(joining(
                                ", ", insert.head().text(), insert.tail().text())),
                Stream.of(List.of(insert.head()), rows, List.of(insert.tail()))
                        .flatMap(List::stream)
                        .flatMap(piece -> Parameter.bind(piece, values, List.of()).stream())
                        .toList())));
        return new Route(insert.spread(), true, steps, null, null);
    }

    private List<String> shardOf(Plan.InsertRows insert, Plan.NewRow row, List<Parameter> values) throws SQLException {
        SlotColumn keyColumn = insert.columns().getFirst();
        Comparable<?> key = key(insert, row, 0, values);
        if (insert.columns().size() == 1) {
            return router.get().shardsOf(keyColumn, List.of(key));
        }
        int slot = keyColumn.strategy().slotOf(key, slots);
        Comparable<?> id = key(insert, row, 1, values);
        if (Strategy.MODULO.slotOf(id, slots) != slot) {
            throw refusal(
                    keyColumn,
                    "id %s is not in slot %d, where its %s puts the row, so a lookup by id would miss it"
                            .formatted(id, slot, keyColumn.name()),
                    ("Set the key before saving, not in @PrePersist, and leave the id to @SnowflakeId. "
                                    + "In SQL, take the id from Shards.newId, or any with id %% %d = %d")
                            .formatted(slots, slot));
        }
        return router.get().shardsOf(insert.columns().get(1), List.of(id));
    }

    private static Comparable<?> key(Plan.InsertRows insert, Plan.NewRow row, int index, List<Parameter> values)
            throws SQLException {
        SlotColumn column = insert.columns().get(index);
        Object value = Parameter.valueOf(row.keys().get(index), values);
        if (value == null) {
            throw refusal(column, column + " is null, and it decides a new row's shard", "Set it before saving");
        }
        Comparable<?> key = column.type().keyOf(value);
        if (key == null) {
            throw refusal(
                    column,
                    "the %s given for %s is not exactly a value of its type"
                            .formatted(value.getClass().getSimpleName(), column),
                    "Bind it as " + column.type().name().toLowerCase(Locale.ROOT));
        }
        if (column.type() == KeyType.TEXT && !key.equals(value.toString())) {
            throw refusal(column, column + " ends in a space, which most collations ignore", "Trim it");
        }
        if (!insert.adjusted().isEmpty() && !insert.adjusted().get(index).holds(value)) {
            throw refusal(
                    column,
                    "the value of %s may not fit %s, and MySQL would store another key than the one that chose the shard"
                            .formatted(column, insert.adjusted().get(index).type()),
                    "Give a value that fits, or insert in strict mode without IGNORE");
        }
        return key;
    }

    private static StatementRefusedException refusal(SlotColumn column, String why, String fix) {
        return new StatementRefusedException(Set.of(column.table()), why, fix);
    }
}
