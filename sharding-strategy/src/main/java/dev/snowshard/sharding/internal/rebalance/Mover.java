package dev.snowshard.sharding.internal.rebalance;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.connection.EmbeddedFence;
import dev.snowshard.sharding.internal.connection.Fence;
import dev.snowshard.sharding.internal.connection.Shard;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.startup.InspectedCluster;
import dev.snowshard.sharding.internal.topology.ShardingSettings;
import dev.snowshard.sharding.internal.topology.TopologyStore;
import dev.snowshard.sharding.internal.transaction.Recovery;
import dev.snowshard.sharding.move.PlannedMove;
import dev.snowshard.sharding.move.Progress;
import dev.snowshard.sharding.placement.Move;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes the cluster through its moves, one at a time. All that it needs to resume is in the stored topology. */
public final class Mover implements AutoCloseable {
    /** The application waits for the whole of a move on H2. */
    private static final int SLOTS_PER_MOVE_ON_H2 = 4;

    private static final long FENCE_MILLIS = 400;

    private final ShardingSettings settings;
    private final Map<String, Integer> weights;
    private final String home;
    private final List<String> shards;
    private final MoverConnections connections;
    private final Recovery recovery;
    private final BlockingSteps steps;
    private final @Nullable EmbeddedFence embeddedFence;

    private Mover(
            ShardingSettings settings, Map<String, Integer> weights, InspectedCluster inspected, Duration patience)
            throws SQLException {
        this.settings = settings;
        this.weights = weights;
        home = inspected.topology().home();
        shards = inspected.stamped();
        List<Shard> members = settings.shards().stream()
                .filter(shard -> shards.contains(shard.name()))
                .toList();
        connections = new MoverConnections(members, home, inspected.dialect(), patience);
        recovery = new Recovery(inspected.cluster(), members, inspected.dialect());
        steps = new BlockingSteps(connections, recovery);
        embeddedFence = inspected.dialect().moves().online() ? null : EmbeddedFence.of(inspected.cluster());
    }

    public static void rebalance(
            ShardingSettings settings,
            Map<String, Integer> weights,
            long rowsPerSecond,
            Duration patience,
            Consumer<Progress> listener)
            throws SQLException {
        Mover mover;
        long rows;

        // Before taking over, so that a rebalance that is refused does not stop one that runs.
        try (var inspected = new InspectedCluster(settings)) {
            List<Move> moves = MoveChecks.moves(inspected.topology(), weights);
            var checks = new MoveChecks(inspected);
            checks.check(moves);
            checks.checkRights(moves);
            rows = new RowCounter(inspected, weights)
                    .plan().stream().mapToLong(PlannedMove::rows).sum();
            mover = new Mover(settings, weights, inspected, patience);
        }
        try (mover) {
            mover.rebalance(new ProgressThrottle(rowsPerSecond, rows, listener));
        }
    }

    /** False if no move was under way, or it had switched already. */
    public static boolean cancel(ShardingSettings settings, Duration patience) throws SQLException {
        Mover mover;
        try (var inspected = new InspectedCluster(settings)) {
            mover = new Mover(settings, Map.of(), inspected, patience);
        }
        try (mover) {
            mover.connections.takeOver();
            return mover.alone(() -> {
                Topology topology = mover.current();
                boolean unswitched = topology.unswitched() != null;
                if (unswitched) {
                    mover.publish(topology.cancelled());
                }
                mover.finishMove(new ProgressThrottle(0, 0, progress -> {}), true);
                return unswitched;
            });
        }
    }

    private void rebalance(ProgressThrottle throttle) throws SQLException {
        connections.takeOver();
        alone(() -> finishMove(throttle, true));
        while (alone(() -> beginMove() && finishMove(throttle, false))) {
            throttle.rest();
        }
        throttle.done();
    }

    /** False if the map is even. */
    private boolean beginMove() throws SQLException {
        try (var inspected = new InspectedCluster(settings)) {
            List<Move> moves = MoveChecks.moves(inspected.topology(), weights);
            if (moves.isEmpty()) {
                return false;
            }
            Move move = moves.get(0);
            new MoveChecks(inspected).check(List.of(move));
            List<Integer> slots = move.slots().stream()
                    .limit(embeddedFence == null ? Long.MAX_VALUE : SLOTS_PER_MOVE_ON_H2)
                    .toList();
            publish(inspected.topology().begin(new Move(move.source(), move.target(), slots, move.phase())));
            return true;
        }
    }

    private boolean finishMove(ProgressThrottle throttle, boolean resumed) throws SQLException {
        for (Topology topology = current(); topology.move() != null; topology = current()) {
            Move move = requireNonNull(topology.move());
            if (move.phase() == Move.Phase.CLEANING) {
                connections.atHome(connection -> TopologyStore.storeOwners(connection, move));
            }
            if (!shards.contains(topology.gate())) {
                // It owns no slot, and has been taken out of the settings as lost. Its copies go with it.
                publish(topology.next());
            } else if (embeddedFence == null) {
                new PhaseRunner(connections, steps, throttle, topology).runLive(resumed);
            } else {
                new PhaseRunner(connections, steps, throttle, topology).runAlone();
                publish(topology.next());
            }
        }
        for (String shard : shards) {
            if (embeddedFence == null) {
                ChangeCapture.remove(connections, steps, shard);
            } else {
                connections.run(shard, connections.dialect().moves()::dropFunctions);
            }
        }
        return true;
    }

    /** The stored topology, past any step that a fence has decided. */
    private Topology current() throws SQLException {
        Topology stored = connections.atHome(connection -> TopologyStore.read(connection, home, 0));
        long fence = stored.move() == null || !shards.contains(stored.gate())
                ? 0
                : connections.call(stored.gate(), Fence::read);
        return fence <= stored.version()
                ? stored
                : connections.atHome(connection -> TopologyStore.read(connection, home, fence));
    }

    // Whether it took effect or another version came first, the next step reads what is stored.
    private void publish(Topology next) throws SQLException {
        connections.atHome(connection -> TopologyStore.publish(connection, next));
    }

    private boolean alone(Jdbc.Work<Boolean> work) throws SQLException {
        if (embeddedFence == null) {
            return work.run();
        }
        EmbeddedFence door = embeddedFence;
        connections.retrying(() -> close(door));
        try {
            connections.atHome(connections::checkToken);
            for (String shard : shards) {
                connections.run(shard, connections.dialect().moves()::createFunctions);
            }
            return work.run();
        } finally {
            door.open();
        }
    }

    private boolean close(EmbeddedFence door) throws SQLException {
        try {
            if (!door.close(FENCE_MILLIS)) {
                throw new MoverConnections.BlockedException(home, false, null);
            }
            return true;
        } catch (InterruptedException e) {
            throw ProgressThrottle.interrupted(e);
        }
    }

    @Override
    public void close() {
        connections.close();
        recovery.close();
    }
}
