package dev.snowshard.sharding.sql;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.placement.SlotMap;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.sql.Colocation.Anchor;
import dev.snowshard.sharding.sql.Colocation.Pin;
import dev.snowshard.sharding.sql.Route.Spread;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A statement on sharded tables. It runs as written when its values confine it to one key, and otherwise only if it
 * is right across shards. Keys are compared by value, never by slot or shard, so a refusal does not depend on where
 * they happen to land.
 */
final class KeyedPlan implements Plan {
    private final Catalog catalog;
    private final Colocation colocation;
    private final List<Anchor> covering;
    private final Set<String> tables;
    private final Sql sql;
    private final String text;
    private final boolean reordersParameters;
    private final boolean writes;
    private final @Nullable Across across;
    private final @Nullable Refusal refusal;

    /** How a statement runs on several shards. */
    @FunctionalInterface
    interface Across {
        Route route(List<String> shards, List<Parameter> parameters) throws SQLException;
    }

    private record Key(Strategy strategy, Comparable<?> value) {}

    /** @param sql what a single shard runs; null for the statement as written */
    KeyedPlan(Analysis analysis, @Nullable Sql sql, boolean writes, Supplier<Across> whenSpread) {
        catalog = analysis.catalog();
        colocation = analysis.colocation();
        covering = colocation.anchors().stream()
                .filter(anchor -> colocation.leadsToAll(anchor.uses()))
                .sorted(Comparator.comparingInt(anchor -> anchor.pins().size()))
                .toList();
        tables = analysis.tables();
        this.sql = sql != null ? sql : Sql.of(analysis.statement().tokens().sql());
        text = this.sql.text();
        reordersParameters = sql != null;
        this.writes = writes;
        Across decided = null;
        Refusal refused = null;
        try {
            decided = whenSpread.get();
            analysis.checkAcrossShards();
        } catch (Refusal e) {
            refused = e;
        }
        across = decided;
        refusal = refused;
    }

    @Override
    public Route route(List<Parameter> parameters) throws SQLException {
        Map<Key, SlotColumn> keys = null;
        Anchor chosen = null;
        for (int i = 0; i < covering.size() && (keys == null || keys.size() > 1); i++) {
            Map<Key, SlotColumn> candidate = keys(covering.get(i), parameters);
            if (candidate != null && (keys == null || candidate.size() < keys.size())) {
                keys = candidate;
                chosen = covering.get(i);
            }
        }
        if ((keys == null || keys.size() > 1) && colocation.anchors().size() > 1) {
            Map<Key, SlotColumn> shared = sharedKey(parameters);
            keys = shared != null ? shared : keys;
        }
        if (refusal != null && (keys == null || keys.size() > 1)) {
            throw refusal.on(tables);
        }
        List<String> shards = keys == null ? catalog.owners() : shardsOf(keys);
        // Even where they share a shard, as a merge has refusals of its own.
        if (keys == null || keys.size() > 1) {
            Route route = requireNonNull(across).route(shards, parameters);
            if (keys == null || chosen == null) {
                return route;
            }
            route = withOwnKeys(route, chosen, parameters);
            return route.merge() instanceof Merge.Rows rows && namesFewRows(keys)
                    ? route.merged(new Merge.Rows(rows.order(), rows.offset(), rows.count(), false))
                    : route;
        }
        List<Parameter> bound = reordersParameters ? sql.bind(parameters) : parameters;
        // With only nulls for keys no row of a sharded table matters, and any shard can say what follows from that.
        return shards.isEmpty()
                ? Route.of(Spread.ANY, writes, catalog.owners(), text, bound)
                : Route.of(Spread.PARTS, writes, shards, text, bound);
    }

    /**
     * Binds null for the keys of other shards, so that each looks up only its own. Neither matches a row there, and an
     * anchor is never under a NOT. The text stays the same, and so stays prepared.
     */
    private Route withOwnKeys(Route route, Anchor anchor, List<Parameter> parameters) {
        var owners = new IdentityHashMap<Parameter, String>();
        SlotMap map = catalog.topology().map();
        for (Pin pin : anchor.pins()) {
            if (pin.value() instanceof Value.Bound bound && bound.of(parameters) != null) {
                Object key = requireNonNull(pin.column().type().keyOf(requireNonNull(bound.of(parameters))));
                owners.put(
                        parameters.get(bound.index()),
                        map.shardOf(pin.column().strategy().slotOf(key, map.slots())));
            }
        }
        List<Route.Step> steps = route.steps().stream()
                .map(step -> new Route.Step(
                        step.shard(),
                        step.sql(),
                        step.parameters().stream()
                                .map(parameter -> owners.getOrDefault(parameter, step.shard())
                                                .equals(step.shard())
                                        ? parameter
                                        : Parameter.NULL)
                                .toList()))
                .toList();
        return new Route(route.spread(), route.writes(), steps, route.merge(), route.guard());
    }

    /** Whether the keys are primary keys of the only table, so that the rows are no more than one database would send at once. */
    private boolean namesFewRows(Map<Key, SlotColumn> keys) {
        return tables.size() == 1
                && keys.size() <= RowsPlanner.BUFFERED_ROWS
                && keys.values().stream()
                        .allMatch(column -> catalog.schema()
                                .table(column.table())
                                .primaryKey()
                                .equals(List.of(column.name())));
    }

    /** One key that several anchors agree on, as in a UNION whose every branch names the same board. */
    private @Nullable Map<Key, SlotColumn> sharedKey(List<Parameter> parameters) {
        long keyless = 0;
        Map<Key, Long> usesByKey = new LinkedHashMap<>();
        Map<Key, SlotColumn> columns = new HashMap<>();
        for (Anchor anchor : colocation.anchors()) {
            Map<Key, SlotColumn> keys = keys(anchor, parameters);
            if (keys != null && keys.isEmpty()) {
                keyless |= anchor.uses();
            } else if (keys != null && keys.size() == 1) {
                usesByKey.merge(keys.keySet().iterator().next(), anchor.uses(), (one, other) -> one | other);
                columns.putAll(keys);
            }
        }
        for (Map.Entry<Key, Long> anchored : usesByKey.entrySet()) {
            if (colocation.leadsToAll(anchored.getValue() | keyless)) {
                return Map.of(anchored.getKey(), requireNonNull(columns.get(anchored.getKey())));
            }
        }
        return colocation.leadsToAll(keyless) ? Map.of() : null;
    }

    /** Null when a value could match any key. A null value matches none. */
    private static @Nullable Map<Key, SlotColumn> keys(Anchor anchor, List<Parameter> parameters) {
        Map<Key, SlotColumn> keys = new HashMap<>();
        for (Pin pin : anchor.pins()) {
            Object value = pin.value().of(parameters);
            if (value != null) {
                Comparable<?> key = pin.column().type().keyOf(value);
                if (key == null) {
                    return null;
                }
                keys.put(new Key(pin.column().strategy(), key), pin.column());
            }
        }
        return keys;
    }

    private List<String> shardsOf(Map<Key, SlotColumn> keys) {
        if (keys.size() == 1) {
            Map.Entry<Key, SlotColumn> only = keys.entrySet().iterator().next();
            return catalog.router()
                    .shardsOf(only.getValue(), List.of(only.getKey().value()));
        }
        Map<SlotColumn, List<Comparable<?>>> byColumn = new HashMap<>();
        keys.forEach((key, column) ->
                byColumn.computeIfAbsent(column, _ -> new ArrayList<>()).add(key.value()));
        Set<String> shards = new HashSet<>();
        byColumn.forEach((column, values) -> shards.addAll(catalog.router().shardsOf(column, values)));
        return catalog.owners().stream().filter(shards::contains).toList();
    }
}
