package dev.snowshard.sharding.internal.rebalance;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.catalog.Table;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.dialect.mysql.CaptureTriggers;
import dev.snowshard.sharding.internal.dialect.mysql.ChangeLog;
import dev.snowshard.sharding.move.RebalanceException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Logs the changes to a shard's moving rows, and brings the target's copies up to date from that. */
final class ChangeCapture implements BlockingSteps.Passage {
    private static final int ROUNDS_PER_COUNT = 20;

    private final MoverConnections connections;
    private final BlockingSteps steps;
    private final String shard;
    private final Schema schema;
    private final TableTransfer transfer;
    private final List<CapturedTable> captured;
    private final List<String> triggerDdl;

    ChangeCapture(
            MoverConnections connections, BlockingSteps steps, String shard, Schema schema, TableTransfer transfer) {
        this.steps = steps;
        this.connections = connections;
        this.shard = shard;
        this.schema = schema;
        this.transfer = transfer;
        captured = CapturedTable.of(schema, transfer.tables());
        triggerDdl = CapturedTable.triggers(schema, captured);
    }

    void install() throws SQLException {
        for (CapturedTable table : captured) {
            connections.call(
                    shard, connection -> Jdbc.execute(connection, table.log().create()));
        }
        for (String ddl : triggerDdl) {
            steps.alter(shard, ddl);
        }
        // A branch that was prepared before the triggers existed commits without being logged.
        steps.settle(shard);
    }

    /** Removes whatever any move has left on the shard: the triggers first, as they would fail without their logs. */
    static void remove(MoverConnections connections, BlockingSteps steps, String shard) throws SQLException {
        for (String trigger : connections.call(shard, CaptureTriggers::existing)) {
            steps.alter(shard, CaptureTriggers.drop(trigger));
        }
        for (String log : connections.call(shard, ChangeLog::existing)) {
            connections.call(shard, connection -> Jdbc.execute(connection, ChangeLog.drop(log)));
        }
    }

    @Override
    public void approach() throws SQLException {
        steps.settle(shard);
        long least = Long.MAX_VALUE;
        long shrunkAt = System.nanoTime();
        for (int round = 0; apply(); round++) {
            long backlog = round % ROUNDS_PER_COUNT == 0 ? backlog() : least;
            if (backlog < least) {
                least = backlog;
                shrunkAt = System.nanoTime();
            } else if (System.nanoTime() - shrunkAt > connections.limit().toNanos()) {
                throw new RebalanceException(
                        "The moving rows on shard " + shard + " change faster than they can be copied.",
                        "Pause any bulk updates and run it again, or cancel it.");
            }
        }
    }

    private long backlog() throws SQLException {
        long entries = 0;
        for (CapturedTable table : captured) {
            entries += connections.on(shard, table.log()::size);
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
        if (CaptureTriggers.existing(connection).size() != triggerDdl.size()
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
        steps.checkNoBranch(shard);
        boolean more = true;
        while (more) {
            more = apply();
        }
    }

    /** Applies a batch from each log, and says whether one of them may have more. */
    private boolean apply() throws SQLException {
        boolean more = false;
        for (CapturedTable table : captured) {
            List<ChangeLog.Entry> entries =
                    connections.on(shard, connection -> table.log().oldest(connection, RowCopier.HANDLES_AT_ONCE));
            more |= entries.size() == RowCopier.HANDLES_AT_ONCE;
            if (!entries.isEmpty()) {
                transfer.repair(repair -> table.replay(entries, repair));
                connections.on(shard, connection -> table.log().delete(connection, entries));
            }
        }
        return more;
    }
}
