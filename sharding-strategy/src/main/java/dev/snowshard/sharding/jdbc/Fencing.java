package dev.snowshard.sharding.jdbc;

import dev.snowshard.sharding.fence.Fence;
import dev.snowshard.sharding.fence.Passes;
import dev.snowshard.sharding.fence.View;
import dev.snowshard.sharding.fence.Views;
import dev.snowshard.sharding.placement.Topology;
import dev.snowshard.sharding.schema.Jdbc;
import dev.snowshard.sharding.shard.ShardPool;
import dev.snowshard.sharding.internal.route.Parameter;
import dev.snowshard.sharding.internal.route.PlannedStatement;
import dev.snowshard.sharding.internal.route.Route;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The view that one logical connection routes by, and the proof on each shard that it still may. A transaction keeps
 * its view until a shard refuses it, and then takes the new one if what it has read so far allows.
 */
final class Fencing {
    private static final int MAX_ATTEMPTS = 8;

    private final Cluster cluster;
    private final Transaction transaction;
    /** The last is the one in use. The others stay entered, as the transaction may rest on their passes. */
    private final List<View> entered = new ArrayList<>(1);

    private final Map<String, Topology> joinedUnder = new HashMap<>();
    /** The shards whose fence was read in a snapshot, and is not held. */
    private final Set<String> unheld = new HashSet<>();

    private int running;

    Fencing(Cluster cluster, Transaction transaction) {
        this.cluster = cluster;
        this.transaction = transaction;
    }

    /** Runs work that routes a statement and sends it, and again whenever a shard finds the route stale. */
    <T extends @Nullable Object> T routed(Jdbc.Work<T> work) throws SQLException {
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
        Views views = cluster.routing().views();
        if (views.current().topology().version() < fence) {
            try {
                views.reload(fence);
            } catch (SQLException e) {
                throw ShardPool.isConnectionLoss(e)
                        ? cluster.pool(cluster.routing().home()).lost(e)
                        : e;
            }
        }
        View next = views.enter();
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

    Route route(String sql, List<Parameter> parameters) throws SQLException {
        Route early = cluster.routing().routeDuringStart(sql, parameters);
        if (early != null) {
            return early;
        }
        if (entered.isEmpty()) {
            entered.add(cluster.routing().views().enter());
        }
        return cluster.plan(entered.get(entered.size() - 1), sql)
                .route(parameters)
                .within(cluster::knows);
    }

    void leaveIfIdle() {
        if (running == 0 && !entered.isEmpty() && !transaction.begun()) {
            entered.forEach(cluster.routing().views()::leave);
            entered.clear();
            joinedUnder.clear();
            unheld.clear();
        }
    }

    /** Whether a statement on this link needs no look at the fence. The link must be outside any transaction. */
    boolean hasPass(Link link) throws SQLException {
        Passes passes = entered.isEmpty() ? null : cluster.routing().views().passes();
        if (passes == null) {
            return true;
        }
        Boolean skips = passes.skipsFence(link.driver(), topology());
        if (skips != null) {
            return skips;
        }
        link.setAutoCommit(true);
        try {
            return passes.register(link.driver(), link.pool().name(), topology());
        } catch (SQLException e) {
            throw link.named(e);
        }
    }

    /**
     * Joins the links to the transaction. If one is refused, none of those that are new to it stays.
     *
     * @param oneSnapshot whether the transaction only reads, and sees on each shard what its first read saw
     */
    void join(List<Link> links, boolean writes, boolean readOnly, boolean oneSnapshot) throws SQLException {
        List<Link> fresh = new ArrayList<>(links.size());
        List<Link> toCheck = new ArrayList<>(0);
        for (Link link : links) {
            if (!transaction.has(link)) {
                fresh.add(link);
                if (!hasPass(link)) {
                    toCheck.add(link);
                }
            } else if (!entered.isEmpty()
                    && cluster.routing().views().passes() != null
                    && (!joinedUnder.containsKey(link.pool().name())
                            || (writes && unheld.contains(link.pool().name())))) {
                // It joined during the start, or while the transaction was read-only.
                toCheck.add(link);
            }
        }
        try {
            transaction.join(links, writes, readOnly);
            for (Link link : toCheck) {
                boolean hold = writes || !oneSnapshot;
                check(link, link.driver(), hold);
                if (hold) {
                    unheld.remove(link.pool().name());
                } else {
                    unheld.add(link.pool().name());
                }
            }
        } catch (SQLException e) {
            transaction.forget(fresh);
            throw e;
        }
        if (!entered.isEmpty()) {
            fresh.forEach(link -> joinedUnder.put(link.pool().name(), topology()));
            toCheck.forEach(link -> joinedUnder.put(link.pool().name(), topology()));
        }
    }

    /** Outside any transaction. If the fence has not risen by now, it had not when an earlier read began. */
    void checkAlone(Link link, boolean streaming) throws SQLException {
        if (hasPass(link)) {
            return;
        }
        if (!streaming) {
            check(link, link.driver(), false);
            return;
        }
        // A streamed result has the connection to itself.
        try (Connection other = link.pool().shard().direct().getConnection()) {
            check(link, other, false);
        }
    }

    private void check(Link link, Connection connection, boolean hold) throws SQLException {
        try {
            Fence.check(connection, topology().version(), hold);
        } catch (SQLException e) {
            throw link.named(e);
        }
    }

    private Topology topology() {
        return entered.get(entered.size() - 1).topology();
    }
}
