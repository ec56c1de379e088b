package dev.snowshard.sharding.jdbc;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.connection.ShardPool;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.transaction.Branch;
import dev.snowshard.sharding.internal.transaction.Commit;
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
final class Transaction {
    private static final int LOCK_TIMEOUT = 1205;

    /** With these errors MySQL has rolled the whole transaction back: no room for locks, a deadlock, and XA's own. */
    private static final Set<Integer> ROLLS_BACK = Set.of(1206, 1213, 1402, 1613, 1614, 3101);

    private final Cluster cluster;
    private final Map<Link, Part> parts = new LinkedHashMap<>();
    private final List<Mark> marks = new ArrayList<>();
    private final Map<String, SQLException> lost = new ConcurrentHashMap<>();

    private @Nullable String id;

    /** A savepoint on each shard that had joined when it was set. */
    private static final class Mark implements Savepoint {
        private final String name;
        private final Map<Part, Savepoint> onShards = new HashMap<>();

        Mark(String name) {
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

    Transaction(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Readies the shards for a statement. One shard alone, or a read-only transaction, costs no round trip. */
    void join(List<Link> links, boolean locks, boolean readOnly) throws SQLException {
        checkNotLost();
        for (Link link : links) {
            Part part = parts.get(link);
            if (part == null) {
                Dialect dialect = cluster.routing().dialect();
                part = new Part(link, dialect, parts.isEmpty() || (readOnly && !dialect.h2()) ? null : branchOn(link));
                parts.put(link, part);
            }
            if (locks) {
                part.lock();
            }
        }
        if (locks && locksSeveral()) {
            for (Link link : links) {
                requireNonNull(parts.get(link)).shortenWaits();
            }
        }
    }

    private boolean locksSeveral() {
        return parts.size() > 1 && parts.values().stream().filter(Part::locks).count() > 1;
    }

    private Branch branchOn(Link link) throws SQLException {
        if (id == null) {
            id = cluster.recovery().newTransaction();
        }
        try {
            return Branch.on(
                    link.driver(),
                    link.pool().name(),
                    id,
                    parts.values().iterator().next().shard());
        } catch (SQLException e) {
            throw link.named(e);
        }
    }

    /** Notes whether the shard may have changed a row, and gives what was noted before. */
    boolean setChanged(Link link, boolean changed) {
        Part part = parts.get(link);
        boolean before = part != null && part.changed();
        if (part != null) {
            part.setChanged(changed);
        }
        return before;
    }

    /** Whether a shard has been lost, so that it can only roll back. */
    boolean doomed() {
        return !lost.isEmpty();
    }

    boolean begun() {
        return !parts.isEmpty();
    }

    /** Takes back the joining of shards on which the transaction has done nothing yet. */
    void forget(List<Link> links) {
        leave(links.stream().map(parts::get).filter(Objects::nonNull).toList());
    }

    boolean has(Link link) {
        return parts.containsKey(link);
    }

    List<String> shards() {
        return parts.values().stream().map(Part::shard).toList();
    }

    /** Runs a write, and takes it back if it fails. A shard that joins for it needs no savepoint: it leaves again. */
    <T extends @Nullable Object> T undoingOnFailure(Collection<String> shards, Jdbc.Work<T> write) throws SQLException {
        checkNotLost();
        Set<Link> before = Set.copyOf(parts.keySet());
        List<Link> marked = before.stream()
                .filter(link -> shards.contains(link.pool().name()))
                .toList();
        onEach(marked, "savepoint snowshard_statement");
        try {
            return write.run();
        } catch (SQLException | RuntimeException | Error e) {
            if (lost.isEmpty()) {
                forget(parts.keySet().stream()
                        .filter(link -> !before.contains(link))
                        .toList());
                new Failures().attempt(() -> onEach(marked, "rollback to savepoint snowshard_statement"));
            }
            throw e;
        }
    }

    /** Sends a statement without which the transaction cannot go on. */
    private void onEach(List<Link> links, String sql) throws SQLException {
        cluster.fanout().run(0, links.size(), i -> {
            Link link = links.get(i);
            try {
                Jdbc.execute(link.driver(), sql);
            } catch (SQLException e) {
                SQLException named = link.named(e);
                lost.put(link.pool().name(), named);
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
    void failed(Link link, SQLException cause) {
        boolean ended = cause.getErrorCode() == LOCK_TIMEOUT
                ? cluster.routing().dialect().timeoutRollsBack()
                : rollsBack(cause) || ShardPool.isConnectionLoss(cause);
        if ((ended || link.discarded()) && has(link)) {
            lost.put(link.pool().name(), cause);
        }
    }

    static boolean rollsBack(SQLException e) {
        return ROLLS_BACK.contains(e.getErrorCode()) || "40001".equals(e.getSQLState());
    }

    /** Says what a lock time-out may mean here, keeping the type and the codes by which callers know to retry. */
    SQLException explained(Link link, SQLException e) {
        if (e.getErrorCode() != LOCK_TIMEOUT || !locksSeveral()) {
            return e;
        }
        String message = e.getMessage() + ". It waited on shard " + link.pool().name()
                + " and uses " + shards() + ", so this may be a deadlock across shards, which no database sees."
                + " If it is frequent, change rows in one order, and keep columns that change often out of"
                + " a broadcast table that foreign keys refer to.";
        return e instanceof BatchUpdateException batch
                ? new BatchUpdateException(
                        message, e.getSQLState(), LOCK_TIMEOUT, batch.getLargeUpdateCounts(), e.getCause())
                : new SQLTransactionRollbackException(message, e.getSQLState(), LOCK_TIMEOUT, e);
    }

    /** Forgets a shard that was lost before the transaction had done anything there. */
    void abandon(String shard) {
        parts.values().removeIf(part -> part.shard().equals(shard));
        lost.remove(shard);
    }

    void commit() throws SQLException {
        try {
            checkNotLost();
            if (!parts.isEmpty()) {
                new Commit(cluster.routing()::recovery, cluster.routing().dialect(), cluster.fanout())
                        .run(List.copyOf(parts.values()));
            }
        } finally {
            rollback();
        }
    }

    /** Ends the transaction, taking back whatever has not been committed or prepared. */
    void rollback() {
        leave(List.copyOf(parts.values()));
        marks.clear();
        lost.clear();
        id = null;
    }

    private void leave(List<Part> leaving) {
        List<Part> untidy = leaving.stream().filter(Part::untidy).toList();
        try {
            cluster.fanout().run(0, untidy.size(), i -> untidy.get(i).leave());
        } catch (SQLException impossible) {
            throw new IllegalStateException(impossible);
        } finally {
            parts.values().removeAll(leaving);
        }
    }

    Savepoint setSavepoint(String name) throws SQLException {

        var mark = new Mark(name);
        for (Part part : parts.values()) {
            mark.onShards.put(part, part.connection().setSavepoint());
        }
        marks.add(mark);
        return mark;
    }

    void rollbackTo(Savepoint savepoint) throws SQLException {
        int position = positionOf(savepoint);
        Mark mark = marks.get(position);
        leave(parts.values().stream()
                .filter(part -> !mark.onShards.containsKey(part))
                .toList());
        for (Map.Entry<Part, Savepoint> own : mark.onShards.entrySet()) {
            try {
                own.getKey().connection().rollback(own.getValue());
            } catch (SQLException e) {
                lost.put(own.getKey().shard(), e);
                throw e;
            }
        }
        marks.subList(position + 1, marks.size()).clear();
    }

    void release(Savepoint savepoint) throws SQLException {
        marks.subList(positionOf(savepoint), marks.size()).clear();
    }

    private int positionOf(Savepoint savepoint) throws SQLException {
        int position = marks.indexOf(savepoint);
        if (position < 0) {
            throw new SQLException("The savepoint is not one of this transaction's", "3B001");
        }
        return position;
    }
}
