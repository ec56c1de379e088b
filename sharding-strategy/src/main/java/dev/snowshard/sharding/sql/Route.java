package dev.snowshard.sharding.sql;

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

    /** How the steps relate to each other. */
    public enum Spread {
        /** Each step has its own part of the rows. */
        PARTS,
        /** Each step adds its own rows, so the steps of two statements do not wait for each other. */
        NEW_ROWS,
        /** Each step changes a copy of the same rows. The first goes first, so that writers queue on one copy. */
        COPIES,
        /** Any one of the steps gives the whole answer. */
        ANY,
        /** Each step changes a shard's schema, which ends any transaction and cannot be part of one. */
        SCHEMA,
        /** One step, which may leave state in its session for later statements. */
        SESSION
    }

    /** One physical statement. */
    public record Step(String shard, String sql, List<Parameter> parameters) {}

    /** An update changes no row whose key differs from the one assigned. When it changed none, the probe tells why. */
    public interface Guard {
        /** A query that finds a row if the update would have changed a key. */
        String probe();

        List<Parameter> parameters();

        StatementRefusedException refusal();
    }

    static Route of(Spread spread, boolean writes, List<String> shards, String sql, List<Parameter> parameters) {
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
