package dev.snowshard.sharding.move;

import dev.snowshard.sharding.schema.Jdbc;
import dev.snowshard.sharding.schema.Schema;
import dev.snowshard.sharding.schema.Table;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Logs the changes to a shard's moving rows, and brings the target's copies up to date from that. */
final class Capture implements Gate.Passage {
    private static final int ROUNDS_PER_COUNT = 20;
    private static final String TRIGGERS =
            "select trigger_name from information_schema.triggers where trigger_schema = database() and "
                    + own("trigger_name");
    private static final String LOGS =
            "select table_name from information_schema.tables where table_schema = database() and " + own("table_name");

    private final Sessions sessions;
    private final Gate gate;
    private final String shard;
    private final Schema schema;
    private final Transfer transfer;
    private final List<ChangeLog> logs;
    private final List<String> triggerDdl;

    Capture(Sessions sessions, Gate gate, String shard, Schema schema, Transfer transfer) {
        this.gate = gate;
        this.sessions = sessions;
        this.shard = shard;
        this.schema = schema;
        this.transfer = transfer;
        var triggers = new Triggers(schema, transfer.tables());
        logs = triggers.logs();
        triggerDdl = triggers.createTriggers();
    }

    void install() throws SQLException {
        for (ChangeLog log : logs) {
            sessions.call(shard, connection -> Jdbc.execute(connection, log.create()));
        }
        for (String ddl : triggerDdl) {
            gate.alter(shard, ddl);
        }
        // A branch that was prepared before the triggers existed commits without being logged.
        gate.settle(shard);
    }

    /** Removes whatever any move has left on the shard: the triggers first, as they would fail without their logs. */
    static void remove(Sessions sessions, Gate gate, String shard) throws SQLException {
        for (String trigger : sessions.call(shard, connection -> names(connection, TRIGGERS))) {
            gate.alter(shard, "drop trigger if exists " + sessions.dialect().quote(trigger));
        }
        for (String log : sessions.call(shard, connection -> names(connection, LOGS))) {
            sessions.call(
                    shard,
                    connection -> Jdbc.execute(
                            connection,
                            "drop table if exists " + sessions.dialect().quote(log)));
        }
    }

    @Override
    public void approach() throws SQLException {
        gate.settle(shard);
        long least = Long.MAX_VALUE;
        long shrunkAt = System.nanoTime();
        for (int round = 0; apply(); round++) {
            long backlog = round % ROUNDS_PER_COUNT == 0 ? backlog() : least;
            if (backlog < least) {
                least = backlog;
                shrunkAt = System.nanoTime();
            } else if (System.nanoTime() - shrunkAt > sessions.limit().toNanos()) {
                throw new RebalanceException(
                        "The moving rows on shard " + shard + " change faster than they can be copied.",
                        "Pause any bulk updates and run it again, or cancel it.");
            }
        }
    }

    private long backlog() throws SQLException {
        long entries = 0;
        for (ChangeLog log : logs) {
            entries += Long.parseLong(
                    sessions.on(shard, connection -> Jdbc.text(connection, "select count(*) from " + log.name())));
        }
        return entries;
    }

    /** Reading a table keeps its definition as it is until the transaction ends. */
    @Override
    public void prepare(Connection connection) throws SQLException {
        for (MovingTable table : transfer.tables()) {
            Jdbc.execute(connection, "select 1 from " + table.name() + " limit 1");
        }
        Map<String, Table> now = Schema.read(connection, schema.dialect()).tables();
        if (names(connection, TRIGGERS).size() != triggerDdl.size()
                || transfer.tables().stream()
                        .anyMatch(table ->
                                !table.table().equals(now.get(table.table().name())))) {
            throw new RebalanceException(
                    "The schema of shard " + shard + " changed while its rows were being copied.",
                    "Let the migration finish, then run the rebalance again.");
        }
        apply();
    }

    @Override
    public void finish() throws SQLException {
        gate.checkNoBranch(shard);
        boolean more = true;
        while (more) {
            more = apply();
        }
    }

    /** Applies a batch from each log, and says whether one of them may have more. */
    private boolean apply() throws SQLException {
        boolean more = false;
        for (ChangeLog log : logs) {
            List<ChangeLog.Entry> entries = sessions.on(shard, log::oldest);
            more |= entries.size() == RowCopier.HANDLES_AT_ONCE;
            if (!entries.isEmpty()) {
                transfer.repair(repair -> log.replay(entries, repair));
                sessions.on(shard, connection -> log.delete(connection, entries));
            }
        }
        return more;
    }

    private static List<String> names(Connection connection, String sql) throws SQLException {
        return Jdbc.list(connection, sql, row -> row.getString(1));
    }

    private static String own(String column) {
        return "left(%s, %d) = '%s'".formatted(column, Triggers.PREFIX.length(), Triggers.PREFIX);
    }
}
