package dev.snowshard.sharding.internal.connection;

import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import javax.sql.DataSource;

/**
 * One shard's settings.
 *
 * @param pool used by Snowshard alone, in auto-commit mode
 * @param evict takes a borrowed connection out of the pool for good
 * @param poolSize the most connections that the pool gives out at once
 * @param maxWait how long a caller waits when they are all in use
 * @param direct opens a new connection each time, for start-up, migrations and health checks
 */
public record Shard(
        String name,
        int weight,
        DataSource pool,
        Consumer<Connection> evict,
        int poolSize,
        Duration maxWait,
        DataSource direct) {
    private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9_-]{0,23}");
    private static final int MAX_WEIGHT = 10_000;
    private static final int NETWORK_MILLIS = 5_000;
    private static final int LOCK_WAIT_SECONDS = 2;

    public Shard {
        name = name.strip().toLowerCase(Locale.ROOT);
        if (!NAME.matcher(name).matches()) {
            throw new StartRefusedException(
                    "'%s' cannot be the name of a shard.".formatted(name),
                    "Use up to 24 letters, digits, '-' and '_'.");
        }
        if (weight < 0 || weight > MAX_WEIGHT) {
            throw new StartRefusedException(
                    "Shard %s has weight %d.".formatted(name, weight), "Use a weight from 0 to " + MAX_WEIGHT + ".");
        }
    }

    /** A new connection for housekeeping: it never waits long, and takes no gap locks that would hold up others. */
    public Connection connect(Dialect dialect) throws SQLException {
        Connection connection = direct.getConnection();
        try {
            connection.setNetworkTimeout(Runnable::run, NETWORK_MILLIS);
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            dialect.sessions().limitLockWaits(connection, LOCK_WAIT_SECONDS);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    public Shard withWeight(int other) {
        return new Shard(name, other, pool, evict, poolSize, maxWait, direct);
    }
}
