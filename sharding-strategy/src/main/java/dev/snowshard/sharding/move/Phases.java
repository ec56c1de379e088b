package dev.snowshard.sharding.move;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.placement.Move;
import dev.snowshard.sharding.placement.Topology;
import dev.snowshard.sharding.schema.Schema;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;

/** Does the work of a move's phase, up to the point at which the next phase holds. */
final class Phases {
    private final Sessions sessions;
    private final Gate gate;
    private final Pace pace;
    private final Topology topology;
    private final Schema schema;
    private final Move move;
    private final boolean copying;
    private final boolean counted;
    private final Transfer transfer;

    Phases(Sessions sessions, Gate gate, Pace pace, Topology topology) throws SQLException {
        // What an earlier run left to delete is not among the planned rows.
        counted = pace.hasCopied();
        this.sessions = sessions;
        this.gate = gate;
        this.pace = pace;
        this.topology = topology;
        move = requireNonNull(topology.move());
        schema = sessions.call(topology.gate(), connection -> Schema.read(connection, sessions.dialect()));
        copying = topology.unswitched() != null;
        List<MovingTable> tables = MovingTable.of(topology, move, move.phase() == Move.Phase.SEEDING, schema);
        transfer = new Transfer(sessions, pace, topology.gate(), move.target(), tables);
    }

    /** On MySQL, beside the application. */
    void runLive(boolean resumed) throws SQLException {
        pace.step("Waiting for the instances", false);
        for (String shard : topology.involved()) {
            gate.secure(shard, topology.version());
        }
        // A resumed phase needs no old log: the comparison finds what changed meanwhile.
        for (String shard : new LinkedHashSet<>(List.of(topology.home(), move.source()))) {
            Capture.remove(sessions, gate, shard);
        }
        if (copying) {
            var capture = new Capture(sessions, gate, topology.gate(), schema, transfer);
            capture.install();
            copyAndCompare(resumed);
            pace.step("Switching " + what(), false);

            gate.raise(topology.gate(), topology.version() + 1, capture);
        } else {
            deleteCopies();
            gate.raise(topology.gate(), topology.version() + 1, new Gate.Passage() {});
            // The shard may be leaving, and with it the decisions that these branches wait for.
            for (String shard : topology.serving()) {
                gate.settle(shard);
            }
        }
    }

    /** On H2, while the application waits. */
    void runAlone() throws SQLException {
        for (String shard : topology.involved()) {
            gate.settle(shard);
        }
        checkForeignKeys(false);
        try {
            if (copying) {
                pace.step("Clearing " + move.target(), false);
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
        sessions.run(
                move.copyHolder(), connection -> sessions.dialect().sessions().checkForeignKeys(connection, on));
    }

    private void copyAndCompare(boolean resumed) throws SQLException {
        pace.step("Copying " + what(), move.phase() == Move.Phase.COPYING);
        transfer.copy(resumed);
        pace.step("Comparing " + what(), move.phase() == Move.Phase.COPYING);
        transfer.compare();
    }

    private void deleteCopies() throws SQLException {
        pace.step("Deleting the copies on " + move.copyHolder(), counted);
        transfer.remove(move.copyHolder());
    }

    private String what() {
        return move.phase() == Move.Phase.SEEDING ? "the broadcast tables to " + move.target() : move.toString();
    }
}
