package dev.snowshard.sharding.internal.transaction;

import dev.snowshard.sharding.internal.connection.BorrowedConnection;
import dev.snowshard.sharding.internal.connection.Fence;
import dev.snowshard.sharding.internal.connection.FencePasses;
import dev.snowshard.sharding.internal.connection.ShardPool;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.topology.TopologyFollower;
import dev.snowshard.sharding.internal.topology.TopologySnapshot;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The snapshot that one logical connection routes by, and the proof on each shard that it still may. A transaction
 * keeps it until a shard refuses it, and then takes the new one if what it has read so far allows.
 */
public final class FenceGuard {
    private static final int MAX_ATTEMPTS = 8;

    private final ClusterState state;
    private final Function<String, ShardPool> pools;
    private final Transaction transaction;
    /** The last is the one in use. The others stay entered, as the transaction may rest on their passes. */
    private final List<TopologySnapshot> entered = new ArrayList<>(1);

    private final Map<String, Topology> joinedUnder = new HashMap<>();
    /** The shards whose fence was read in a snapshot, and is not held. */
    private final Set<String> unheld = new HashSet<>();

    private int running;

    public FenceGuard(ClusterState state, Function<String, ShardPool> pools, Transaction transaction) {
        this.state = state;
        this.pools = pools;
        this.transaction = transaction;
    }

    /** Runs work that routes a statement and sends it, and again whenever a shard finds the route stale. */
    public <T extends @Nullable Object> T routed(Jdbc.Work<T> work) throws SQLException {
        running++;
        try {
            for (int attempt = 1; ; attempt++) {
                try {
                    return work.run();
                } catch (Fence.StaleException stale) {
                    if (attempt == MAX_ATTEMPTS || !takeNewView(stale.version())) {
                        // No longer stale, so that no outer work is run a second time.
                        throw new SQLTransactionRollbackException(stale.getMessage(), stale.getSQLState());
                    }
                }
            }
        } finally {
            running--;
            leaveIfIdle();
        }
    }

    private boolean takeNewView(long fence) throws SQLException {
        TopologyFollower views = state.views();
        if (views.current().topology().version() < fence) {
            try {
                views.reload(fence);
            } catch (SQLException e) {
                throw ShardPool.isConnectionLoss(e) ? pools.apply(state.home()).lost(e) : e;
            }
        }
        TopologySnapshot next = views.enter();
        for (String shard : transaction.shards()) {
            Topology before = joinedUnder.get(shard);
            if (before != null && !before.snapshotServes(next.topology(), shard)) {
                views.leave(next);
                return false;
            }
        }
        entered.add(next);
        return true;
    }

    /** The snapshot to route by. It stays entered until the statement and its transaction have ended. */
    public TopologySnapshot view() throws SQLException {
        if (entered.isEmpty()) {
            entered.add(state.views().enter());
        }
        return entered.getLast();
    }

    public void leaveIfIdle() {
        if (running == 0 && !entered.isEmpty() && !transaction.begun()) {
            entered.forEach(state.views()::leave);
            entered.clear();
            joinedUnder.clear();
            unheld.clear();
        }
    }

    /** Whether a statement on this connection needs no look at the fence. It must be outside any transaction. */
    public boolean hasPass(BorrowedConnection connection) throws SQLException {
        FencePasses passes = entered.isEmpty() ? null : state.views().passes();
        if (passes == null) {
            return true;
        }
        Boolean skips = passes.skipsFence(connection.driver(), topology());
        if (skips != null) {
            return skips;
        }
        connection.setAutoCommit(true);
        try {
            return passes.register(connection.driver(), connection.pool().name(), topology());
        } catch (SQLException e) {
            throw connection.named(e);
        }
    }

    /**
     * Joins the connections to the transaction. If one is refused, none of those that are new to it stays.
     *
     * @param oneSnapshot whether the transaction only reads, and sees on each shard what its first read saw
     */
    public void join(List<BorrowedConnection> connections, boolean writes, boolean readOnly, boolean oneSnapshot)
            throws SQLException {
        List<BorrowedConnection> fresh = new ArrayList<>(connections.size());
        List<BorrowedConnection> toCheck = new ArrayList<>(0);
        for (BorrowedConnection connection : connections) {
            if (!transaction.has(connection)) {
                fresh.add(connection);
                if (!hasPass(connection)) {
                    toCheck.add(connection);
                }
            } else if (!entered.isEmpty()
                    && state.views().passes() != null
                    && (!joinedUnder.containsKey(connection.pool().name())
                            || (writes && unheld.contains(connection.pool().name())))) {
                // It joined during the start, or while the transaction was read-only.
                toCheck.add(connection);
            }
        }
        try {
            transaction.join(connections, writes, readOnly);
            for (BorrowedConnection connection : toCheck) {
                boolean hold = writes || !oneSnapshot;
                check(connection, connection.driver(), hold);
                if (hold) {
                    unheld.remove(connection.pool().name());
                } else {
                    unheld.add(connection.pool().name());
                }
            }
        } catch (SQLException e) {
            transaction.forget(fresh);
            throw e;
        }
        if (!entered.isEmpty()) {
            fresh.forEach(connection -> joinedUnder.put(connection.pool().name(), topology()));
            toCheck.forEach(connection -> joinedUnder.put(connection.pool().name(), topology()));
        }
    }

    /** Outside any transaction. If the fence has not risen by now, it had not when an earlier read began. */
    public void checkAlone(BorrowedConnection connection, boolean streaming) throws SQLException {
        if (hasPass(connection)) {
            return;
        }
        if (!streaming) {
            check(connection, connection.driver(), false);
            return;
        }
        // A streamed result has the connection to itself.
        try (Connection other = connection.pool().shard().direct().getConnection()) {
            check(connection, other, false);
        }
    }

    private void check(BorrowedConnection connection, Connection reader, boolean hold) throws SQLException {
        try {
            Fence.check(reader, topology().version(), hold);
        } catch (SQLException e) {
            throw connection.named(e);
        }
    }

    private Topology topology() {
        return entered.get(entered.size() - 1).topology();
    }
}
