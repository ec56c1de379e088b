package dev.snowshard.sharding.internal.connection;

import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.dialect.mysql.MySqlLocks;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;

/** Each shard's row with the oldest version of the topology that may still route to it. */
public final class Fence {
    private static final String READ = "select version from snowshard_fence where name = 'map'";

    private Fence() {}

    /** Thrown before a statement has had any effect, so that it can be routed again. */
    public static final class StaleException extends SQLTransactionRollbackException {
        private static final long serialVersionUID = 1L;

        private final long version;

        StaleException(long version) {
            super("A rebalance changed the slot map during the transaction. Run the transaction again.", "40001");
            this.version = version;
        }

        public long version() {
            return version;
        }
    }

    public static long read(Connection connection) throws SQLException {
        return Long.parseLong(Jdbc.text(connection, READ));
    }

    /** Refuses an old version. With {@code hold}, the fence cannot rise until the connection's transaction ends. */
    public static void check(Connection connection, long version, boolean hold) throws SQLException {
        long fence = Long.parseLong(Jdbc.text(connection, hold ? MySqlLocks.shared(READ) : READ));
        if (fence > version) {
            throw new StaleException(fence);
        }
    }

    /** Waits until every transaction that holds the fence has ended, and keeps new ones waiting. */
    public static void take(Connection connection, long maxMillis) throws SQLException {
        Jdbc.text(connection, MySqlLocks.exclusive(READ, maxMillis));
    }

    public static void raise(Connection connection, long version) throws SQLException {
        Jdbc.update(
                connection, "update snowshard_fence set version = greatest(version, ?) where name = 'map'", version);
    }
}
