package dev.snowshard.sharding.fence;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.jdbc.JdbcConnection;
import dev.snowshard.sharding.placement.Topology;
import dev.snowshard.sharding.schema.Jdbc;
import dev.snowshard.sharding.shard.ShardPool;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.stream.Stream;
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
public final class Passes {
    private static final Logger LOG = LoggerFactory.getLogger(Passes.class);

    private final String instance;
    private final Map<Connection, Pass> passes = Collections.synchronizedMap(new WeakHashMap<>());

    private record Pass(String id, long version, boolean skipsFence) {}

    Passes(String instance) {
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
        boolean skips = !topology.involved().contains(shard) && Drivers.keepsItsSession(driver);
        try {
            // A name whose lock was ever free is not used again: anyone may be about to delete its record.
            if (known != null && holds(driver, known.id())) {
                id = known.id();
            } else {
                lock(driver, id);
                forgetClosedConnections(driver);
            }
            Jdbc.update(
                    driver,
                    "insert into snowshard_pass values (?, ?, ?, ?) on duplicate key update version = ?, skips_fence = ?",
                    id,
                    instance,
                    topology.version(),
                    skips,
                    topology.version(),
                    skips);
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

    private static boolean holds(Connection connection, String id) throws SQLException {
        return Jdbc.text(connection, "select is_used_lock(?) = connection_id()", id)
                .equals("1");
    }

    private static void lock(Connection connection, String id) throws SQLException {
        if (!Jdbc.text(connection, "select get_lock(?, 0)", id).equals("1")) {
            throw new SQLException("The server did not give the lock " + id);
        }
    }

    private static void forgetClosedConnections(Connection connection) throws SQLException {
        for (String id : Jdbc.list(
                connection, "select id from snowshard_pass where is_free_lock(id) limit 2", row -> row.getString(1))) {
            Jdbc.update(connection, "delete from snowshard_pass where id = ?", id);
        }
    }

    /** Withdraws the passes of versions that no transaction of this instance can use again. */
    void withdraw(Connection connection, long below) throws SQLException {
        Jdbc.update(connection, "delete from snowshard_pass where instance = ? and version < ?", instance, below);
    }

    /** The live connections that may skip the fence under a version below this one. */
    public static List<Long> holders(Connection connection, long version) throws SQLException {
        return Jdbc.list(
                connection,
                "select is_used_lock(id) as holder from snowshard_pass where skips_fence and version < ? having holder is not null",
                row -> row.getLong(1),
                version);
    }

    /** The instances' connections whose transactions are at least this old. */
    public static List<Long> inTransactionFor(Connection connection, Duration age, boolean lockingRows)
            throws SQLException {
        return Jdbc.list(
                connection,
                "select trx_mysql_thread_id from information_schema.innodb_trx join snowshard_pass"
                        + " on is_used_lock(id) = trx_mysql_thread_id"
                        + " where trx_started <= convert_tz(now(), @@time_zone, 'SYSTEM') - interval ? second and trx_lock_structs >= ?",
                row -> row.getLong(1),
                age.toSeconds(),
                lockingRows ? 1 : 0);
    }

    /** A class of its own, so that H2 users need no MySQL driver. */
    private static final class Drivers {
        // One that reconnects or fails over by itself would go on with a pass after the mover has cut it off.
        static boolean keepsItsSession(Connection connection) throws SQLException {
            JdbcConnection driver = connection.unwrap(JdbcConnection.class);
            return driver instanceof com.mysql.cj.jdbc.ConnectionImpl
                    && Stream.of(PropertyKey.autoReconnect, PropertyKey.autoReconnectForPools)
                            .noneMatch(key -> driver.getPropertySet()
                                    .getBooleanProperty(key)
                                    .getValue());
        }
    }
}
