package dev.snowshard.sharding.internal.execute;

import dev.snowshard.sharding.internal.connection.BorrowedConnection;
import dev.snowshard.sharding.internal.connection.ConnectionAdmission;
import dev.snowshard.sharding.internal.connection.ShardPool;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.route.Parameter;
import dev.snowshard.sharding.internal.route.Route;
import dev.snowshard.sharding.internal.transaction.FenceGuard;
import dev.snowshard.sharding.internal.transaction.Transaction;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The shards' connections behind one logical connection, and the transaction that spans them. */
public final class LogicalSession {
    private final DataSourceContext context;
    private final Map<String, BorrowedConnection> connections = new LinkedHashMap<>();
    private final Transaction transaction;
    private final FenceGuard fenceGuard;
    private boolean autoCommit;
    private boolean readOnly;
    private @Nullable Integer isolation;
    private boolean closed;

    public LogicalSession(DataSourceContext context, boolean autoCommit) {
        this.context = context;
        this.autoCommit = autoCommit;
        transaction = new Transaction(context.state(), context.fanout());
        fenceGuard = new FenceGuard(context.state(), context::pool, transaction);
    }

    public DataSourceContext context() {
        return context;
    }

    /** H2 differs from MySQL in its driver, its counts and errors, and the way it compares values. */
    boolean onH2() {
        return context.state().dialect().h2();
    }

    public Transaction transaction() {
        return transaction;
    }

    public FenceGuard fenceGuard() {
        return fenceGuard;
    }

    public boolean autoCommit() {
        return autoCommit;
    }

    public void setAutoCommit(boolean on) throws SQLException {
        if (on && !autoCommit) {
            commit();
        }
        autoCommit = on;
    }

    public boolean readOnly() {
        return readOnly;
    }

    public void setReadOnly(boolean on) {
        readOnly = on;
    }

    public @Nullable Integer isolation() {
        return isolation;
    }

    public void setIsolation(int level) throws SQLException {
        isolation = level;
        for (BorrowedConnection connection : connections.values()) {
            connection.pooled().setTransactionIsolation(level);
        }
    }

    public boolean closed() {
        return closed;
    }

    Route route(String sql, List<Parameter> parameters) throws SQLException {
        Route early = context.state().routeDuringStart(sql, parameters);
        return early != null
                ? early
                : context.plan(fenceGuard.view(), sql).route(parameters).within(context::knows);
    }

    /** The shard's connection for what is not the caller's statement, and so must not begin a transaction there. */
    BorrowedConnection connectionForQuestions(String shard) throws SQLException {
        BorrowedConnection connection = connection(shard);
        if (!transaction.has(connection)) {
            connection.setAutoCommit(true);
        }
        return connection;
    }

    private BorrowedConnection connection(String shard) throws SQLException {
        // A statement that is still open must not keep a dead connection for the next transaction.
        release(held -> held.discarded() && !transaction.has(held));
        BorrowedConnection connection = connections.get(shard);
        if (connection == null) {
            ConnectionAdmission.Loan loan = context.admission().borrow(this, context.pool(shard));
            try {
                connection = new BorrowedConnection(loan);
                if (isolation != null) {
                    loan.connection().setTransactionIsolation(isolation);
                }
            } catch (SQLException e) {
                context.admission().release(loan, true);
                throw ShardPool.isConnectionLoss(e) ? loan.pool().lost(e) : e;
            }
            connections.put(shard, connection);
        }
        return connection;
    }

    /** The shards' connections, ready for a statement. */
    List<BorrowedConnection> join(List<String> shards, boolean writes) throws SQLException {
        List<BorrowedConnection> joined = new ArrayList<>(shards.size());
        for (String shard : shards) {
            joined.add(connection(shard));
        }
        checkIsolation(shards);
        if (!autoCommit) {
            fenceGuard.join(
                    joined,
                    writes,
                    readOnly,
                    readOnly
                            && !joined.isEmpty()
                            && isolationOn(shards.get(0)) == Connection.TRANSACTION_REPEATABLE_READ);
            return joined;
        }
        for (BorrowedConnection connection : joined) {
            // Registers it, which it cannot while it gives a result.
            fenceGuard.hasPass(connection);
            connection.setAutoCommit(true);
        }
        return joined;
    }

    private int isolationOn(String shard) {
        return isolation != null ? isolation : context.pool(shard).isolation();
    }

    private void checkIsolation(List<String> shards) throws SQLException {
        if (!shards.isEmpty() && isolationOn(shards.get(0)) == Connection.TRANSACTION_SERIALIZABLE) {
            Set<String> all = new TreeSet<>(shards);
            all.addAll(transaction.shards());
            if (all.size() > 1) {
                throw new StatementRefusedException(
                        Set.of(),
                        "SERIALIZABLE cannot hold across shards " + all + ", whose reads are not one snapshot",
                        "Keep the transaction to one key, or lock the rows under a weaker isolation level");
            }
        }
    }

    /** Shards that hold the same rows, in the order in which to try them: those in hand, and those down last. */
    List<String> preferred(List<String> shards) {
        return shards.stream()
                .sorted(Comparator.comparingInt(
                        shard -> context.pool(shard).seemsDown() ? 2 : connections.containsKey(shard) ? 0 : 1))
                .toList();
    }

    /** Runs a write to one shard. Without a pass, it needs a transaction in which to hold the fence. */
    <T extends @Nullable Object> T fenced(String shard, Jdbc.Work<T> write) throws SQLException {
        return !autoCommit || fenceGuard.hasPass(connection(shard)) ? write.run() : asOne(List.of(shard), write);
    }

    /** Runs a write to these shards. If it fails on one, all of it is taken back, as a statement is on one database. */
    <T extends @Nullable Object> T asOne(Collection<String> shards, Jdbc.Work<T> write) throws SQLException {
        if (!autoCommit) {
            return transaction.undoingOnFailure(shards, write);
        }
        autoCommit = false;
        try {
            T result = write.run();
            transaction.commit();
            return result;
        } catch (SQLException | RuntimeException | Error e) {
            transaction.rollback();
            throw e;
        } finally {
            autoCommit = true;
        }
    }

    /** Runs DDL. As on one database, it commits what the transaction has done so far. */
    <T extends @Nullable Object> T outsideTransaction(Jdbc.Work<T> ddl) throws SQLException {
        boolean before = autoCommit;
        setAutoCommit(true);
        try {
            return ddl.run();
        } finally {
            autoCommit = before;
        }
    }

    public void commit() throws SQLException {
        try {
            transaction.commit();
        } finally {
            releaseIdle();
        }
    }

    public void rollback() {
        transaction.rollback();
        releaseIdle();
    }

    /** Gives back the connections that neither a transaction nor an open statement needs. */
    void releaseIdle() {
        release(connection -> connection.idle() && !transaction.has(connection));
        fenceGuard.leaveIfIdle();
    }

    public void close() {
        closed = true;
        transaction.rollback();
        release(connection -> true);
        fenceGuard.leaveIfIdle();
    }

    private void release(Predicate<BorrowedConnection> done) {
        for (Iterator<BorrowedConnection> held = connections.values().iterator(); held.hasNext(); ) {
            BorrowedConnection connection = held.next();
            if (done.test(connection)) {
                held.remove();
                context.admission().release(connection.loan(), !connection.reusable());
            }
        }
    }
}
