package dev.snowshard.sharding.internal.route;

import dev.snowshard.sharding.internal.plan.Plan;
import dev.snowshard.sharding.internal.plan.Spread;
import dev.snowshard.sharding.internal.plan.Traits;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one execution of a statement sends where.
 *
 * @param writes whether it changes or locks rows
 * @param merge how the rows of several steps become one result; null to take them as they are
 * @param guard set for an update that assigns a key
 */
public record Route(
        Spread spread,
        boolean writes,
        List<Step> steps,
        @Nullable Merge merge,
        @Nullable Guard guard,
        Traits traits) {

    Route(Spread spread, boolean writes, List<Step> steps, @Nullable Merge merge, @Nullable Guard guard) {
        this(spread, writes, steps, merge, guard, Traits.NONE);
    }

    /** One physical statement. */
    public record Step(String shard, String sql, List<Parameter> parameters) {}

    /** An update changes no row whose key differs from the one assigned. When it changed none, the probe finds a row if that was why. */
    public record Guard(String probe, List<Parameter> parameters, Plan.Refuse changesKey) {
        public StatementRefusedException refusal() {
            return changesKey.exception();
        }
    }

    public static Route of(Spread spread, boolean writes, List<String> shards, String sql, List<Parameter> parameters) {
        List<Step> steps = new ArrayList<>(shards.size());
        for (String shard : shards) {
            steps.add(new Step(shard, sql, parameters));
        }
        return new Route(spread, writes, steps, null, null);
    }

    /** Refuses a route that needs a shard which was added after this instance had read its settings. */
    public Route within(Predicate<String> known) throws SQLException {
        for (Step step : steps) {
            if (!known.test(step.shard())) {
                List<Step> others = steps.stream()
                        .filter(other -> known.test(other.shard()))
                        .toList();
                if (spread == Spread.ANY && !others.isEmpty()) {
                    return withSteps(others);
                }
                throw new SQLNonTransientConnectionException(
                        "The statement needs shard %s, which is not in this instance's snowshard.shards. Restart it with the current settings."
                                .formatted(step.shard()),
                        "08004");
            }
        }
        return this;
    }

    Route guarded(Guard probe) {
        return new Route(spread, writes, steps, merge, probe);
    }

    Route merged(Merge how) {
        return new Route(spread, writes, steps, how, guard);
    }

    public Route withSteps(List<Step> others) {
        return new Route(spread, writes, others, merge, guard, traits);
    }

    Route with(Traits known) {
        return new Route(spread, writes, steps, merge, guard, known);
    }
}
