package dev.snowshard.sharding.move;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.commit.Recovery;
import dev.snowshard.sharding.fence.Fence;
import dev.snowshard.sharding.fence.Turnstile;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.placement.Move;
import dev.snowshard.sharding.placement.Topology;
import dev.snowshard.sharding.shard.Shard;
import dev.snowshard.sharding.topology.ShardingSettings;
import dev.snowshard.sharding.topology.Survey;
import dev.snowshard.sharding.topology.TopologyStore;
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

    private static final long TURNSTILE_MILLIS = 400;

    private final ShardingSettings settings;
    private final Map<String, Integer> weights;
    private final String home;
    private final List<String> shards;
    private final Sessions sessions;
    private final Recovery recovery;
    private final Gate gate;
    private final @Nullable Turnstile turnstile;

    private Mover(ShardingSettings settings, Map<String, Integer> weights, Survey survey, Duration patience)
            throws SQLException {
        this.settings = settings;
        this.weights = weights;
        home = survey.topology().home();
        shards = survey.stamped();
        List<Shard> members = settings.shards().stream()
                .filter(shard -> shards.contains(shard.name()))
                .toList();
        sessions = new Sessions(members, home, survey.dialect(), patience);
        recovery = new Recovery(survey.cluster(), members, survey.dialect());
        gate = new Gate(sessions, recovery);
        turnstile = survey.dialect().moves().online() ? null : Turnstile.of(survey.cluster());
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
        try (var survey = new Survey(settings)) {
            List<Move> moves = Preflight.moves(survey.topology(), weights);
            var preflight = new Preflight(survey);
            preflight.check(moves);
            preflight.checkRights(moves);
            rows = new Census(survey, weights)
                    .plan().stream().mapToLong(PlannedMove::rows).sum();
            mover = new Mover(settings, weights, survey, patience);
        }
        try (mover) {
            mover.rebalance(new Pace(rowsPerSecond, rows, listener));
        }
    }

    /** False if no move was under way, or it had switched already. */
    public static boolean cancel(ShardingSettings settings, Duration patience) throws SQLException {
        Mover mover;
        try (var survey = new Survey(settings)) {
            mover = new Mover(settings, Map.of(), survey, patience);
        }
        try (mover) {
            mover.sessions.takeOver();
            return mover.alone(() -> {
                Topology topology = mover.current();
                boolean unswitched = topology.unswitched() != null;
                if (unswitched) {
                    mover.publish(topology.cancelled());
                }
                mover.finishMove(new Pace(0, 0, progress -> {}), true);
                return unswitched;
            });
        }
    }

    private void rebalance(Pace pace) throws SQLException {
        sessions.takeOver();
        alone(() -> finishMove(pace, true));
        while (alone(() -> beginMove() && finishMove(pace, false))) {
            pace.rest();
        }
        pace.done();
    }

    /** False if the map is even. */
    private boolean beginMove() throws SQLException {
        try (var survey = new Survey(settings)) {
            List<Move> moves = Preflight.moves(survey.topology(), weights);
            if (moves.isEmpty()) {
                return false;
            }
            Move move = moves.get(0);
            new Preflight(survey).check(List.of(move));
            List<Integer> slots = move.slots().stream()
                    .limit(turnstile == null ? Long.MAX_VALUE : SLOTS_PER_MOVE_ON_H2)
                    .toList();
            publish(survey.topology().begin(new Move(move.source(), move.target(), slots, move.phase())));
            return true;
        }
    }

    private boolean finishMove(Pace pace, boolean resumed) throws SQLException {
        for (Topology topology = current(); topology.move() != null; topology = current()) {
            Move move = requireNonNull(topology.move());
            if (move.phase() == Move.Phase.CLEANING) {
                sessions.atHome(connection -> TopologyStore.storeOwners(connection, move));
            }
            if (!shards.contains(topology.gate())) {
                // It owns no slot, and has been taken out of the settings as lost. Its copies go with it.
                publish(topology.next());
            } else if (turnstile == null) {
                new Phases(sessions, gate, pace, topology).runLive(resumed);
            } else {
                new Phases(sessions, gate, pace, topology).runAlone();
                publish(topology.next());
            }
        }
        for (String shard : shards) {
            if (turnstile == null) {
                Capture.remove(sessions, gate, shard);
            } else {
                sessions.run(shard, sessions.dialect().moves()::dropFunctions);
            }
        }
        return true;
    }

    /** The stored topology, past any step that a fence has decided. */
    private Topology current() throws SQLException {
        Topology stored = sessions.atHome(connection -> TopologyStore.read(connection, home, 0));
        long fence = stored.move() == null || !shards.contains(stored.gate())
                ? 0
                : sessions.call(stored.gate(), Fence::read);
        return fence <= stored.version()
                ? stored
                : sessions.atHome(connection -> TopologyStore.read(connection, home, fence));
    }

    // Whether it took effect or another version came first, the next step reads what is stored.
    private void publish(Topology next) throws SQLException {
        sessions.atHome(connection -> TopologyStore.publish(connection, next));
    }

    private boolean alone(Jdbc.Work<Boolean> work) throws SQLException {
        if (turnstile == null) {
            return work.run();
        }
        Turnstile door = turnstile;
        sessions.retrying(() -> close(door));
        try {
            sessions.atHome(sessions::checkToken);
            for (String shard : shards) {
                sessions.run(shard, sessions.dialect().moves()::createFunctions);
            }
            return work.run();
        } finally {
            door.open();
        }
    }

    private boolean close(Turnstile door) throws SQLException {
        try {
            if (!door.close(TURNSTILE_MILLIS)) {
                throw new Sessions.BlockedException(home, false, null);
            }
            return true;
        } catch (InterruptedException e) {
            throw Pace.interrupted(e);
        }
    }

    @Override
    public void close() {
        sessions.close();
        recovery.close();
    }
}
