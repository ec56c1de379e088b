package dev.snowshard.sharding.internal.connection;

import dev.snowshard.sharding.internal.dialect.mysql.ConnectorJ;
import dev.snowshard.sharding.internal.dialect.mysql.PassTable;
import dev.snowshard.sharding.internal.placement.Topology;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Map;
import java.util.UUID;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets a pooled connection check the fence once, and not in every transaction.
 *
 * <p>The connection takes a named lock, records its name, and only then reads the fence. The mover raises the fence, and
 * only then reads the records. So either the connection sees the new fence, or the mover sees its pass, and waits until
 * the instance has withdrawn it or the connection is dead. The shard does not rely on a frozen instance: it is cut off.
 */
public final class FencePasses {
    private static final Logger LOG = LoggerFactory.getLogger(FencePasses.class);

    private final String instance;
    private final Map<Connection, Pass> passes = Collections.synchronizedMap(new WeakHashMap<>());

    private record Pass(String id, long version, boolean skipsFence) {}

    public FencePasses(String instance) {
        this.instance = instance;
    }

    /** Whether the connection may skip the fence under this version. Null if it has yet to be registered for it. */
    public @Nullable Boolean skipsFence(Connection driver, Topology topology) {
        Pass pass = passes.get(driver);
        return (pass != null && pass.version() == topology.version()) ? pass.skipsFence() : null;
    }

    /** Records a connection that is in auto-commit, and says whether it may skip the fence. */
    public boolean register(Connection driver, String shard, Topology topology) throws SQLException {
        Pass known = passes.remove(driver);
        String id = "snowshard:" + UUID.randomUUID();
        boolean skips = !topology.involved().contains(shard) && ConnectorJ.keepsItsSession(driver);
        try {
            // A name whose lock was ever free is not used again: anyone may be about to delete its record.
            if (known != null && PassTable.holds(driver, known.id())) {
                id = known.id();
            } else {
                PassTable.lock(driver, id);
                PassTable.forgetClosedConnections(driver);
            }
            PassTable.store(driver, id, instance, topology.version(), skips);
        } catch (SQLException e) {
            if (ShardPool.isConnectionLoss(e)) {
                throw e;
            }
            // A server that is read-only for now can still be read.
            LOG.debug("A connection to shard {} gets no pass, and checks the fence each time", shard, e);
            skips = false;
        }
        passes.put(driver, new Pass(id, -1, false));
        Fence.check(driver, topology.version(), false);
        passes.put(driver, new Pass(id, topology.version(), skips));
        return skips;
    }

    /** Withdraws the passes of versions that no transaction of this instance can use again. */
    public void withdraw(Connection connection, long below) throws SQLException {
        PassTable.withdraw(connection, instance, below);
    }
}
