package dev.snowshard.sharding.jdbc;

import dev.snowshard.sharding.internal.connection.ConnectionAdmission;
import dev.snowshard.sharding.internal.connection.ShardPool;
import dev.snowshard.sharding.internal.dialect.Jdbc;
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
final class Session {
    private final Cluster cluster;
    private final Map<String, Link> links = new LinkedHashMap<>();
    private final Transaction transaction;
    private final Fencing fencing;
    private boolean autoCommit;
    private boolean readOnly;
    private @Nullable Integer isolation;
    private boolean closed;

    Session(Cluster cluster, boolean autoCommit) {
        this.cluster = cluster;
        this.autoCommit = autoCommit;
        transaction = new Transaction(cluster);
        fencing = new Fencing(cluster, transaction);
    }

    Cluster cluster() {
        return cluster;
    }

    boolean h2() {
        return cluster.routing().dialect().h2();
    }

    Transaction transaction() {
        return transaction;
    }

    Fencing fencing() {
        return fencing;
    }

    boolean autoCommit() {
        return autoCommit;
    }

    void setAutoCommit(boolean on) throws SQLException {
        if (on && !autoCommit) {
            commit();
        }
        autoCommit = on;
    }

    boolean readOnly() {
        return readOnly;
    }

    void setReadOnly(boolean on) {
        readOnly = on;
    }

    @Nullable
    Integer isolation() {
        return isolation;
    }

    void setIsolation(int level) throws SQLException {
        isolation = level;
        for (Link link : links.values()) {
            link.connection().setTransactionIsolation(level);
        }
    }

    boolean closed() {
        return closed;
    }

    /** The shard's connection for what is not the caller's statement, and so must not begin a transaction there. */
    Link linkForQuestions(String shard) throws SQLException {
        Link link = link(shard);
        if (!transaction.has(link)) {
            link.setAutoCommit(true);
        }
        return link;
    }

    private Link link(String shard) throws SQLException {
        // A statement that is still open must not keep a dead connection for the next transaction.
        release(held -> held.discarded() && !transaction.has(held));
        Link link = links.get(shard);
        if (link == null) {
            ConnectionAdmission.Loan loan = cluster.admission().borrow(this, cluster.pool(shard));
            try {
                link = new Link(loan);
                if (isolation != null) {
                    loan.connection().setTransactionIsolation(isolation);
                }
            } catch (SQLException e) {
                cluster.admission().release(loan, true);
                throw ShardPool.isConnectionLoss(e) ? loan.pool().lost(e) : e;
            }
            links.put(shard, link);
        }
        return link;
    }

    /** The shards' connections, ready for a statement. */
    List<Link> join(List<String> shards, boolean writes) throws SQLException {
        List<Link> joined = new ArrayList<>(shards.size());
        for (String shard : shards) {
            joined.add(link(shard));
        }
        checkIsolation(shards);
        if (!autoCommit) {
            fencing.join(
                    joined,
                    writes,
                    readOnly,
                    readOnly
                            && !joined.isEmpty()
                            && isolationOn(shards.get(0)) == Connection.TRANSACTION_REPEATABLE_READ);
            return joined;
        }
        for (Link link : joined) {
            // Registers it, which it cannot while it gives a result.
            fencing.hasPass(link);
            link.setAutoCommit(true);
        }
        return joined;
    }

    private int isolationOn(String shard) {
        return isolation != null ? isolation : cluster.pool(shard).isolation();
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
                        shard -> cluster.pool(shard).seemsDown() ? 2 : links.containsKey(shard) ? 0 : 1))
                .toList();
    }

    /** Runs a write to one shard. Without a pass, it needs a transaction in which to hold the fence. */
    <T extends @Nullable Object> T fenced(String shard, Jdbc.Work<T> write) throws SQLException {
        return !autoCommit || fencing.hasPass(link(shard)) ? write.run() : asOne(List.of(shard), write);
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

    void commit() throws SQLException {
        try {
            transaction.commit();
        } finally {
            releaseIdle();
        }
    }

    void rollback() {
        transaction.rollback();
        releaseIdle();
    }

    /** Gives back the connections that neither a transaction nor an open statement needs. */
    void releaseIdle() {
        release(link -> link.idle() && !transaction.has(link));
        fencing.leaveIfIdle();
    }

    void close() {
        closed = true;
        transaction.rollback();
        release(link -> true);
        fencing.leaveIfIdle();
    }

    private void release(Predicate<Link> done) {
        for (Iterator<Link> held = links.values().iterator(); held.hasNext(); ) {
            Link link = held.next();
            if (done.test(link)) {
                held.remove();
                cluster.admission().release(link.loan(), !link.reusable());
            }
        }
    }
}
