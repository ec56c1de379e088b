package dev.snowshard.sharding.internal.dialect.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.dialect.SessionSql;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** MySQL's session settings, and the handling of other sessions. */
enum MySqlSessions implements SessionSql {
    INSTANCE;

    /** 8.0.0 to 8.0.29. Older servers are refused as another dialect. */
    private static final Pattern UNSAFE_XA = Pattern.compile("8\\.0\\.[12]?\\d(\\D.*)?");

    private static final int UNKNOWN_CONNECTION = 1094;

    @Override
    public int streamingFetchSize() {
        return Integer.MIN_VALUE;
    }

    @Override
    public String now() {
        return "unix_timestamp()";
    }

    @Override
    public void limitLockWaits(Connection connection, int seconds) throws SQLException {
        Jdbc.execute(connection, "set innodb_lock_wait_timeout = " + seconds);
    }

    @Override
    public void checkForeignKeys(Connection connection, boolean on) throws SQLException {
        Jdbc.execute(connection, "set foreign_key_checks = " + on);
    }

    @Override
    public boolean lockStart(Connection connection, String database, int seconds) throws SQLException {
        return Jdbc.text(connection, "select get_lock(?, ?)", MySqlLocks.name("snowshard", connection), seconds)
                .equals("1");
    }

    @Override
    public void unlockStart(Connection connection, String database) throws SQLException {
        Jdbc.text(connection, "select release_lock(?)", MySqlLocks.name("snowshard", connection));
    }

    @Override
    public void ensureCrashSafety(String shard, Connection connection, DataSource direct) throws SQLException {
        String version = connection.getMetaData().getDatabaseProductVersion();
        if (UNSAFE_XA.matcher(version).matches()) {
            throw new StartRefusedException(
                    "Shard %s is MySQL %s. Before 8.0.30, a crash can lose a prepared XA transaction."
                            .formatted(shard, version),
                    "Upgrade it: MySQL 8.4 and 9.x are supported.");
        }
    }

    /** The MySQL account, as GRANT names it. */
    static String account(Connection connection) throws SQLException {
        return Jdbc.text(connection, "select current_user()").replaceFirst("^(.*)@(.*)$", "'$1'@'$2'");
    }

    /** Ends another connection to the same MySQL server, unless it has ended. */
    static void kill(Connection connection, long other) throws SQLException {
        try {
            Jdbc.execute(connection, "kill " + other);
        } catch (SQLException e) {
            if (e.getErrorCode() != UNKNOWN_CONNECTION) {
                throw e;
            }
        }
    }

    @Override
    public void setClock(Connection connection, @Nullable String time) throws SQLException {
        Jdbc.execute(connection, "set timestamp = " + requireNonNullElse(time, "default"));
    }
}
