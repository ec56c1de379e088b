package dev.snowshard.sharding.internal.rebalance;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.placement.Move;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;

/** Does the work of a move's phase, up to the point at which the next phase holds. */
final class PhaseRunner {
    private final MoverConnections connections;
    private final BlockingSteps steps;
    private final ProgressThrottle throttle;
    private final Topology topology;
    private final Schema schema;
    private final Move move;
    private final boolean copying;
    private final boolean counted;
    private final TableTransfer transfer;

    PhaseRunner(MoverConnections connections, BlockingSteps steps, ProgressThrottle throttle, Topology topology)
            throws SQLException {
        // What an earlier run left to delete is not among the planned rows.
        counted = throttle.hasCopied();
        this.connections = connections;
        this.steps = steps;
        this.throttle = throttle;
        this.topology = topology;
        move = requireNonNull(topology.move());
        schema = connections.call(topology.gate(), connection -> Schema.read(connection, connections.dialect()));
        copying = topology.unswitched() != null;
        List<MovingTable> tables = MovingTable.of(topology, move, move.phase() == Move.Phase.SEEDING, schema);
        transfer = new TableTransfer(connections, throttle, topology.gate(), move.target(), tables);
    }

    /** On MySQL, beside the application. */
    void runLive(boolean resumed) throws SQLException {
        throttle.step("Waiting for the instances", false);
        for (String shard : topology.involved()) {
            steps.secure(shard, topology.version());
        }
        // A resumed phase needs no old log: the comparison finds what changed meanwhile.
        for (String shard : new LinkedHashSet<>(List.of(topology.home(), move.source()))) {
            ChangeCapture.remove(connections, steps, shard);
        }
        if (copying) {
            var capture = new ChangeCapture(connections, steps, topology.gate(), schema, transfer);
            capture.install();
            copyAndCompare(resumed);
            throttle.step("Switching " + what(), false);

            steps.raise(topology.gate(), topology.version() + 1, capture);
        } else {
            deleteCopies();
            steps.raise(topology.gate(), topology.version() + 1, new BlockingSteps.Passage() {});
            // The shard may be leaving, and with it the decisions that these branches wait for.
            for (String shard : topology.serving()) {
                steps.settle(shard);
            }
        }
    }

    /** On H2, while the application waits. */
    void runAlone() throws SQLException {
        for (String shard : topology.involved()) {
            steps.settle(shard);
        }
        checkForeignKeys(false);
        try {
            if (copying) {
                throttle.step("Clearing " + move.target(), false);
                transfer.remove(move.target());
                copyAndCompare(false);
            } else {
                deleteCopies();
            }
        } finally {
            checkForeignKeys(true);
        }
    }

    private void checkForeignKeys(boolean on) throws SQLException {
        connections.run(
                move.copyHolder(),
                connection -> connections.dialect().sessions().checkForeignKeys(connection, on));
    }

    private void copyAndCompare(boolean resumed) throws SQLException {
        throttle.step("Copying " + what(), move.phase() == Move.Phase.COPYING);
        transfer.copy(resumed);
        throttle.step("Comparing " + what(), move.phase() == Move.Phase.COPYING);
        transfer.compare();
    }

    private void deleteCopies() throws SQLException {
        throttle.step("Deleting the copies on " + move.copyHolder(), counted);
        transfer.remove(move.copyHolder());
    }

    private String what() {
        return move.phase() == Move.Phase.SEEDING ? "the broadcast tables to " + move.target() : move.toString();
    }
}
