package dev.snowshard.sharding.internal.route;

import static java.util.Objects.requireNonNullElse;

import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.placement.KeyRouter;
import dev.snowshard.sharding.internal.placement.KeyType;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.plan.Plan;
import dev.snowshard.sharding.internal.plan.Spread;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes a plan apart with the values of one execution, for one version of the topology. Each kind of node is run here. */
public final class PlanBinder {

    /** Up to this many rows of all shards are fetched at once, which saves the round trips of streaming. */
    static final int BUFFERED_ROWS = 1_000;

    private final Dialect dialect;
    private final List<String> owners;
    private final KeyRouting keys;
    private final InsertRouting inserts;

    public PlanBinder(Topology topology, Dialect dialect, Supplier<KeyRouter> router) {
        this.dialect = dialect;
        owners = topology.map().shards();
        keys = new KeyRouting(topology.map(), router);
        inserts = new InsertRouting(topology.map().slots(), router);
    }

    Route bind(Plan plan, List<Parameter> values) throws SQLException {
        return bind(plan, values, owners);
    }

    /** @param shards those of the statement's keys */
    private Route bind(Plan plan, List<Parameter> values, List<String> shards) throws SQLException {
        return switch (plan) {
            case Plan.Send send -> send(send, values, List.of(), shards);
            case Plan.IfOneKey choice -> choose(choice, values);
            case Plan.MergeRows merge -> mergeRows(merge, values, shards);
            case Plan.MergeGroups merge ->
                send(merge.parts(), values, List.of(), shards)
                        .merged(new Merge.Groups(merge.layout(), merge.finish(), values, dialect));
            case Plan.InsertRows insert -> inserts.route(insert, values);
            case Plan.KeepKey keep ->
                bind(keep.update(), values, shards)
                        .guarded(new Route.Guard(
                                keep.probe().text(),
                                Parameter.bind(keep.probe(), values, List.of()),
                                keep.changesKey()));
            case Plan.Require require ->
                bind(
                        require.values().stream()
                                        .allMatch(value -> meets(require.need(), Parameter.valueOf(value, values)))
                                ? require.then()
                                : require.otherwise(),
                        values,
                        shards);
            case Plan.HideCopies hide -> hideCopies(hide, values);
            case Plan.Refuse refuse -> throw refuse.exception();
        };
    }

    private static Route send(Plan.Send send, List<Parameter> values, List<Parameter> added, List<String> shards) {
        return Route.of(
                send.spread(),
                send.writes(),
                requireNonNullElse(send.shards(), shards),
                send.sql().text(),
                Parameter.bind(send.sql(), values, added));
    }

    private Route choose(Plan.IfOneKey choice, List<Parameter> values) throws SQLException {
        KeyRouting.Found found = keys.find(choice, values);
        if (found == null) {
            return bind(choice.otherwise(), values, owners);
        }
        if (found.keys().isEmpty()) {
            // With only nulls for keys no row of a sharded table matters, and any shard can say what follows from that.
            Plan.Send send = choice.oneKey();
            return send(new Plan.Send(Spread.ANY, send.writes(), owners, send.sql()), values, List.of(), owners);
        }
        if (found.keys().size() == 1) {
            return send(choice.oneKey(), values, List.of(), keys.shardsOf(found));
        }
        // Even where they share a shard, as a merge has refusals of its own.
        Route route = keys.withOwnKeys(bind(choice.otherwise(), values, keys.shardsOf(found)), found, values);
        boolean fewRows = found.keys().size() <= BUFFERED_ROWS
                && choice.rowKeys().containsAll(found.keys().values());
        return fewRows && route.merge() instanceof Merge.Rows rows
                ? route.merged(new Merge.Rows(rows.order(), rows.offset(), rows.count(), false))
                : route;
    }

    private static Route mergeRows(Plan.MergeRows merge, List<Parameter> values, List<String> shards)
            throws SQLException {
        long skipped = merge.offset() == null ? 0 : rows(Parameter.valueOf(merge.offset(), values));
        long wanted = merge.count() == null ? Long.MAX_VALUE : rows(Parameter.valueOf(merge.count(), values));
        long fetched = wanted > Long.MAX_VALUE - skipped ? Long.MAX_VALUE : skipped + wanted;
        return send(merge.rows(), values, List.of(Parameter.of(fetched)), shards)
                .merged(new Merge.Rows(merge.order(), skipped, wanted, fetched > BUFFERED_ROWS / shards.size()));
    }

    private static long rows(@Nullable Object value) throws SQLException {
        if (value instanceof BigDecimal large && large.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
            return Long.MAX_VALUE;
        }
        if (value instanceof Number && KeyType.INTEGER.keyOf(value) instanceof Long rows && rows >= 0) {
            return rows;
        }
        throw new SQLException("LIMIT and OFFSET take a whole number that is not negative, not " + value, "42000");
    }

    private static boolean meets(Plan.Need need, @Nullable Object value) {
        return switch (need) {
            case OWN_NUMBER -> value != null && !Long.valueOf(0).equals(KeyType.INTEGER.keyOf(value));
            case ZERO -> value instanceof Number number && number.doubleValue() == 0;
            case NO_NEGATIVE_WEIGHT -> !String.valueOf(value).matches("(?s).*[~<].*");
        };
    }

    private Route hideCopies(Plan.HideCopies hide, List<Parameter> values) throws SQLException {
        Route route = bind(hide.plan(), values);
        List<Route.Step> steps = new ArrayList<>(route.steps());
        // One step is for keys that its shard owns.
        int at = steps.size() < 2 || route.spread() != Spread.PARTS
                ? -1
                : steps.stream().map(Route.Step::shard).toList().indexOf(hide.holder());
        if (at < 0) {
            return route;
        }
        Route.Step step = bind(hide.marked(), values).steps().stream()
                .filter(candidate -> candidate.shard().equals(hide.holder()))
                .findFirst()
                .orElseThrow();
        String sql = step.sql();
        for (Map.Entry<String, String> condition : hide.conditions().entrySet()) {
            sql = sql.replace(condition.getKey(), condition.getValue());
        }
        steps.set(at, new Route.Step(hide.holder(), sql, step.parameters()));
        return route.withSteps(steps);
    }
}
