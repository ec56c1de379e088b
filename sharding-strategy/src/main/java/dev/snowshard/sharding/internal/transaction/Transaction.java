package dev.snowshard.sharding.internal.transaction;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.connection.BorrowedConnection;
import dev.snowshard.sharding.internal.connection.Failures;
import dev.snowshard.sharding.internal.connection.Fanout;
import dev.snowshard.sharding.internal.connection.ShardPool;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.dialect.Trait;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One transaction over the shards that its statements have reached. */
public final class Transaction {
    private static final int LOCK_TIMEOUT = 1205;

    /** With these errors MySQL has rolled the whole transaction back: no room for locks, a deadlock, and XA's own. */
    private static final Set<Integer> ROLLS_BACK = Set.of(1206, 1213, 1402, 1613, 1614, 3101);

    private final ClusterState state;
    private final Fanout fanout;
    private final Map<BorrowedConnection, ShardTransaction> parts = new LinkedHashMap<>();
    private final List<LogicalSavepoint> savepoints = new ArrayList<>();
    private final Map<String, SQLException> lost = new ConcurrentHashMap<>();

    private @Nullable String id;

    /** A savepoint on each shard that had joined when it was set. */
    private static final class LogicalSavepoint implements Savepoint {
        private final String name;
        private final Map<ShardTransaction, Savepoint> onShards = new HashMap<>();

        LogicalSavepoint(String name) {
            this.name = name;
        }

        @Override
        public int getSavepointId() {
            return System.identityHashCode(this);
        }

        @Override
        public String getSavepointName() {
            return name;
        }
    }

    public Transaction(ClusterState state, Fanout fanout) {
        this.state = state;
        this.fanout = fanout;
    }

    /** Readies the shards for a statement. One shard alone, or a read-only transaction, costs no round trip. */
    void join(List<BorrowedConnection> connections, boolean locks, boolean readOnly) throws SQLException {
        checkNotLost();
        for (BorrowedConnection connection : connections) {
            ShardTransaction part = parts.get(connection);
            if (part == null) {
                Dialect dialect = state.dialect();
                part = new ShardTransaction(
                        connection,
                        dialect,
                        parts.isEmpty() || (readOnly && dialect.has(Trait.XA_BRANCHES)) ? null : branchOn(connection));
                parts.put(connection, part);
            }
            if (locks) {
                part.lock();
            }
        }
        if (locks && locksSeveral()) {
            for (BorrowedConnection connection : connections) {
                requireNonNull(parts.get(connection)).shortenWaits();
            }
        }
    }

    private boolean locksSeveral() {
        return parts.size() > 1
                && parts.values().stream().filter(ShardTransaction::locks).count() > 1;
    }

    private Branch branchOn(BorrowedConnection connection) throws SQLException {
        if (id == null) {
            id = state.recovery().newTransaction();
        }
        try {
            return Branch.on(
                    connection.driver(),
                    connection.pool().name(),
                    id,
                    parts.values().iterator().next().shard());
        } catch (SQLException e) {
            throw connection.named(e);
        }
    }

    /** Notes whether the shard may have changed a row, and gives what was noted before. */
    public boolean setChanged(BorrowedConnection connection, boolean changed) {
        ShardTransaction part = parts.get(connection);
        boolean before = part != null && part.changed();
        if (part != null) {
            part.setChanged(changed);
        }
        return before;
    }

    /** Whether a shard has been lost, so that it can only roll back. */
    public boolean doomed() {
        return !lost.isEmpty();
    }

    boolean begun() {
        return !parts.isEmpty();
    }

    /** Takes back the joining of shards on which the transaction has done nothing yet. */
    void forget(List<BorrowedConnection> connections) {
        leave(connections.stream().map(parts::get).filter(Objects::nonNull).toList());
    }

    public boolean has(BorrowedConnection connection) {
        return parts.containsKey(connection);
    }

    public List<String> shards() {
        return parts.values().stream().map(ShardTransaction::shard).toList();
    }

    /** Runs a write, and takes it back if it fails. A shard that joins for it needs no savepoint: it leaves again. */
    public <T extends @Nullable Object> T undoingOnFailure(Collection<String> shards, Jdbc.Work<T> write)
            throws SQLException {
        checkNotLost();
        Set<BorrowedConnection> before = Set.copyOf(parts.keySet());
        List<BorrowedConnection> marked = before.stream()
                .filter(connection -> shards.contains(connection.pool().name()))
                .toList();
        onEach(marked, "savepoint snowshard_statement");
        try {
            return write.run();
        } catch (SQLException | RuntimeException | Error e) {
            if (lost.isEmpty()) {
                forget(parts.keySet().stream()
                        .filter(connection -> !before.contains(connection))
                        .toList());
                new Failures().attempt(() -> onEach(marked, "rollback to savepoint snowshard_statement"));
            }
            throw e;
        }
    }

    /** Sends a statement without which the transaction cannot go on. */
    private void onEach(List<BorrowedConnection> connections, String sql) throws SQLException {
        fanout.run(0, connections.size(), i -> {
            BorrowedConnection connection = connections.get(i);
            try {
                Jdbc.execute(connection.driver(), sql);
            } catch (SQLException e) {
                SQLException named = connection.named(e);
                lost.put(connection.pool().name(), named);
                throw named;
            }
        });
    }

    private void checkNotLost() throws SQLException {
        if (!lost.isEmpty()) {
            throw Commit.rolledBack(lost.values().iterator().next());
        }
    }

    /** Notes an error. If the shard has rolled back by itself or is gone, the rest must not commit. */
    public void failed(BorrowedConnection connection, SQLException cause) {
        boolean ended = cause.getErrorCode() == LOCK_TIMEOUT
                ? state.dialect().timeoutRollsBack()
                : rollsBack(cause) || ShardPool.isConnectionLoss(cause);
        if ((ended || connection.discarded()) && has(connection)) {
            lost.put(connection.pool().name(), cause);
        }
    }

    public static boolean rollsBack(SQLException e) {
        return ROLLS_BACK.contains(e.getErrorCode()) || "40001".equals(e.getSQLState());
    }

    /** Says what a lock time-out may mean here, keeping the type and the codes by which callers know to retry. */
    public SQLException explained(BorrowedConnection connection, SQLException e) {
        if (e.getErrorCode() != LOCK_TIMEOUT || !locksSeveral()) {
            return e;
        }
        String message =
                e.getMessage() + ". It waited on shard " + connection.pool().name()
                        + " and uses " + shards() + ", so this may be a deadlock across shards, which no database sees."
                        + " If it is frequent, change rows in one order, and keep columns that change often out of"
                        + " a broadcast table that foreign keys refer to.";
        return e instanceof BatchUpdateException batch
                ? new BatchUpdateException(
                        message, e.getSQLState(), LOCK_TIMEOUT, batch.getLargeUpdateCounts(), e.getCause())
                : new SQLTransactionRollbackException(message, e.getSQLState(), LOCK_TIMEOUT, e);
    }

    /** Forgets a shard that was lost before the transaction had done anything there. */
    public void abandon(String shard) {
        parts.values().removeIf(part -> part.shard().equals(shard));
        lost.remove(shard);
    }

    public void commit() throws SQLException {
        try {
            checkNotLost();
            if (!parts.isEmpty()) {
                new Commit(state::recovery, state.dialect(), fanout).run(List.copyOf(parts.values()));
            }
        } finally {
            rollback();
        }
    }

    /** Ends the transaction, taking back whatever has not been committed or prepared. */
    public void rollback() {
        leave(List.copyOf(parts.values()));
        savepoints.clear();
        lost.clear();
        id = null;
    }

    private void leave(List<ShardTransaction> leaving) {
        List<ShardTransaction> untidy =
                leaving.stream().filter(ShardTransaction::untidy).toList();
        try {
            fanout.run(0, untidy.size(), i -> untidy.get(i).leave());
        } catch (SQLException impossible) {
            throw new IllegalStateException(impossible);
        } finally {
            parts.values().removeAll(leaving);
        }
    }

    public Savepoint setSavepoint(String name) throws SQLException {

        var logical = new LogicalSavepoint(name);
        for (ShardTransaction part : parts.values()) {
            logical.onShards.put(part, part.connection().setSavepoint());
        }
        savepoints.add(logical);
        return logical;
    }

    public void rollbackTo(Savepoint savepoint) throws SQLException {
        int position = positionOf(savepoint);
        LogicalSavepoint logical = savepoints.get(position);
        leave(parts.values().stream()
                .filter(part -> !logical.onShards.containsKey(part))
                .toList());
        for (Map.Entry<ShardTransaction, Savepoint> own : logical.onShards.entrySet()) {
            try {
                own.getKey().connection().rollback(own.getValue());
            } catch (SQLException e) {
                lost.put(own.getKey().shard(), e);
                throw e;
            }
        }
        savepoints.subList(position + 1, savepoints.size()).clear();
    }

    public void release(Savepoint savepoint) throws SQLException {
        savepoints.subList(positionOf(savepoint), savepoints.size()).clear();
    }

    private int positionOf(Savepoint savepoint) throws SQLException {
        int position = savepoints.indexOf(savepoint);
        if (position < 0) {
            throw new SQLException("The savepoint is not one of this transaction's", "3B001");
        }
        return position;
    }
}
