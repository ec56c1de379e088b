package dev.snowshard.sharding.internal.rebalance;

import dev.snowshard.sharding.internal.connection.Fence;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.dialect.MoveSql;
import dev.snowshard.sharding.internal.dialect.mysql.MySqlLocks;
import dev.snowshard.sharding.internal.dialect.mysql.MySqlMoves;
import dev.snowshard.sharding.internal.dialect.mysql.PassTable;
import dev.snowshard.sharding.internal.transaction.Branch;
import dev.snowshard.sharding.internal.transaction.Recovery;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** The steps that make the application wait. Each waits briefly for its lock, and backs off if it does not get it. */
final class BlockingSteps {
    private static final long WAIT_MILLIS = 400;
    private static final long HOLD_MILLIS = 900;
    private static final Duration POLL = Duration.ofMillis(100);

    private final MoverConnections connections;
    private final Recovery recovery;

    BlockingSteps(MoverConnections connections, Recovery recovery) {
        this.connections = connections;
        this.recovery = recovery;
    }

    /** Work around the rise of a fence. */
    interface Passage {
        /** While the application still writes. */
        default void approach() throws SQLException {}

        /** In the transaction that takes the fence, before it does. */
        default void prepare(Connection connection) throws SQLException {}

        /** While no transaction can write to the shard. */
        default void finish() throws SQLException {}
    }

    /** Returns once no statement that an older version routed can run on the shard. */
    void secure(String shard, long version) throws SQLException {
        raise(shard, version, new Passage() {});
        long deadline = System.nanoTime() + connections.patience().toNanos();
        while (true) {
            List<Long> holders = connections.call(shard, connection -> PassTable.holders(connection, version));
            if (holders.isEmpty()) {
                return;
            }
            if (System.nanoTime() - deadline > 0) {
                connections.call(
                        shard,
                        connection -> MySqlMoves.kill(connection, shard, PassTable.holders(connection, version)));
            }
            ProgressThrottle.sleep(POLL);
        }
    }

    void raise(String shard, long version, Passage passage) throws SQLException {
        connections.retrying(() -> {
            // An earlier try may have committed without saying so, and the passage must not run after that.
            if (connections.on(shard, Fence::read) < version) {
                passage.approach();
                connections.on(shard, connection -> pass(connection, shard, version, passage));
            }
            return version;
        });
    }

    private long pass(Connection connection, String shard, long version, Passage passage) throws SQLException {
        // If the mover freezes, the server lets go of the fence for it.
        MySqlLocks.limitSilence(connection, 1);
        connection.setAutoCommit(false);
        passage.prepare(connection);
        CompletableFuture<?> alarm = after(HOLD_MILLIS, () -> connection.abort(Runnable::run));
        try {
            Fence.take(connection, WAIT_MILLIS);

            passage.finish();
            Fence.raise(connection, version);
            connection.commit();
        } catch (SQLException e) {
            throw alarm.isDone() ? new MoverConnections.BlockedException(shard, true, e) : e;
        } finally {
            alarm.cancel(false);
        }
        connection.setAutoCommit(true);
        MySqlLocks.limitSilence(connection, MoveSql.IDLE_SECONDS);
        return version;
    }

    /** Backs off if a branch is prepared on the shard. One holds the fence, but not after its server has restarted. */
    void checkNoBranch(String shard) throws SQLException {
        if (!recovery.prepared(shard).isEmpty()) {
            throw new MoverConnections.BlockedException(shard, true, null);
        }
    }

    /** Returns once the branches that are prepared on the shard now have been committed or rolled back. */
    void settle(String shard) throws SQLException {
        Set<Branch> waiting = new HashSet<>(connections.retrying(() -> recovery.prepared(shard)));
        connections.retrying(() -> {
            if (!waiting.isEmpty()) {
                recovery.settleAll();
                waiting.retainAll(recovery.prepared(shard));
            }
            if (!waiting.isEmpty()) {
                throw new MoverConnections.BlockedException(shard, true, null);
            }
            return waiting;
        });
    }

    /**
     * Runs repeatable DDL on one of the application's tables. The fence is held meanwhile: a transaction that had read the
     * table and went on to write it would deadlock with the waiting DDL, and lose.
     */
    void alter(String shard, String ddl) throws SQLException {
        connections.call(shard, connection -> {
            try (Connection holder = connections.spare(shard);
                    Statement statement = connection.createStatement()) {
                MySqlLocks.limitIdleTime(holder, 1);
                holder.setAutoCommit(false);
                Fence.take(holder, WAIT_MILLIS);
                statement.setEscapeProcessing(false);
                CompletableFuture<?> alarm = after(WAIT_MILLIS, statement::cancel);
                try {
                    return statement.execute(ddl);
                } catch (SQLException e) {
                    throw alarm.isDone() || connections.dialect().moves().isBlocked(e)
                            ? new MoverConnections.BlockedException(shard, false, e)
                            : e;
                } finally {
                    alarm.cancel(false);
                }
            }
        });
    }

    /** The future is done before the action starts. Cancelling it first calls the action off. */
    @SuppressWarnings("FutureReturnValueIgnored") // The action catches its own error.
    private static CompletableFuture<?> after(long millis, Jdbc.Step action) {
        var alarm = new CompletableFuture<Boolean>().completeOnTimeout(true, millis, TimeUnit.MILLISECONDS);
        alarm.thenRunAsync(() -> {
            try {
                action.run();
            } catch (SQLException e) {
                LoggerFactory.getLogger(BlockingSteps.class).debug("The server's own time-out will end the wait", e);
            }
        });
        return alarm;
    }
}
