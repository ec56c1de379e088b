package dev.snowshard.sharding;

import dev.snowshard.sharding.internal.connection.Shard;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.placement.Names;
import dev.snowshard.sharding.internal.rebalance.Mover;
import dev.snowshard.sharding.internal.rebalance.RowCounter;
import dev.snowshard.sharding.internal.startup.InspectedCluster;
import dev.snowshard.sharding.internal.topology.ShardingSettings;
import dev.snowshard.sharding.move.ClusterStatus;
import dev.snowshard.sharding.move.PlannedMove;
import dev.snowshard.sharding.move.Progress;
import dev.snowshard.sharding.move.RebalanceException;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Moves rows between shards while the application runs, and reports where they are. It works from what the shards have
 * stored, on connections of its own. Each method throws {@link RebalanceException} with the cause and the fix.
 */
public final class Resharding {
    private final ShardingSettings settings;
    private final long rowsPerSecond;
    private final Duration patience;

    @FunctionalInterface
    private interface Question<T> {
        T ask(RowCounter counter) throws SQLException;
    }

    /**
     * @param rowsPerSecond the most rows to copy or delete in a second, or 0 for no limit
     * @param patience how long a transaction may hold up a move before its connection is killed
     */
    public Resharding(ShardingSettings settings, long rowsPerSecond, Duration patience) {
        if (rowsPerSecond < 0 || patience.toSeconds() < 1 || patience.toDays() > 0) {
            throw new StartRefusedException(
                    "snowshard.rebalance has rows-per-second %d and patience %d ms."
                            .formatted(rowsPerSecond, patience.toMillis()),
                    "Use 0 or more rows, and a patience from a second to under a day.");
        }
        this.settings = settings;
        this.rowsPerSecond = rowsPerSecond;
        this.patience = patience;
    }

    /** The same with another weight for one shard than the settings give it. */
    public Resharding withWeight(String shard, int weight) {
        String name = Names.require(shard, weights().keySet(), "There is no shard '" + shard + "'.");
        List<Shard> shards = settings.shards().stream()
                .map(one -> one.name().equals(name) ? one.withWeight(weight) : one)
                .toList();
        return new Resharding(
                new ShardingSettings(shards, settings.tables(), settings.slots()), rowsPerSecond, patience);
    }

    /** The same with another rate limit. */
    public Resharding withRate(long limit) {
        return new Resharding(settings, limit, patience);
    }

    /** Counts the rows of every sharded table. */
    public ClusterStatus status() {
        return ask(RowCounter::status);
    }

    /** What a rebalance would move. It changes nothing. */
    public List<PlannedMove> plan() {
        return ask(RowCounter::plan);
    }

    /** Nothing if every row is on its slot's shard and nowhere else, and broadcast copies agree; else what is wrong. */
    public List<String> verify() {
        return ask(RowCounter::verify);
    }

    /**
     * Returns when each shard has its share of the slots. It finishes a move under way first, and takes over from any
     * rebalance that is running. Call it outside any transaction.
     */
    public void rebalance(Consumer<Progress> listener) {
        run(() -> {
            Mover.rebalance(settings, weights(), rowsPerSecond, patience, listener);
            return true;
        });
    }

    /**
     * Stops any rebalance, and takes back the move under way unless it has switched. Moves that are done stay done.
     *
     * @return whether a move was taken back
     */
    public boolean cancel() {
        return run(() -> Mover.cancel(settings, patience));
    }

    private Map<String, Integer> weights() {
        Map<String, Integer> weights = new LinkedHashMap<>();
        settings.shards().forEach(shard -> weights.put(shard.name(), shard.weight()));
        return weights;
    }

    private <T> T ask(Question<T> question) {
        return run(() -> {
            try (var inspected = new InspectedCluster(settings)) {
                return question.ask(new RowCounter(inspected, weights()));
            }
        });
    }

    private static <T> T run(Jdbc.Work<T> work) {
        try {
            return work.run();
        } catch (StartRefusedException e) {
            throw new RebalanceException(e.problem(), e.fix(), e);
        } catch (SQLException e) {
            String reason = Jdbc.firstLine(e);
            throw new RebalanceException(
                    "The work on the shards stopped: " + reason + ".",
                    "No row is lost: correct that, and run it again.",
                    e);
        }
    }
}
