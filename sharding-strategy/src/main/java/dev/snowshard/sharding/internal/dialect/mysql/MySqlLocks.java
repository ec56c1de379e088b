package dev.snowshard.sharding.internal.dialect.mysql;

import dev.snowshard.sharding.internal.dialect.Jdbc;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;

/** MySQL's named locks and locking reads. */
public final class MySqlLocks {
    private static final int NO_SUCH_TABLE = 1146;

    private MySqlLocks() {}

    /** The query, made to keep its rows as they are until the transaction ends. */
    public static String shared(String query) {
        return query + " for share";
    }

    /** The query, made to take its rows for itself within this time. */
    public static String exclusive(String query, long maxMillis) {
        return query.replace("select", "select /*+ max_execution_time(" + maxMillis + ") */") + " for update";
    }

    public static boolean isMissingTable(SQLException e) {
        return e.getErrorCode() == NO_SUCH_TABLE;
    }

    /** Has the server end the session, and so free its locks, once its client has been silent for this long. */
    public static void limitSilence(Connection connection, int seconds) throws SQLException {
        Jdbc.execute(connection, "set wait_timeout = %1$d, net_write_timeout = %1$d".formatted(seconds));
    }

    /** As {@link #limitSilence}, for a session that reads no large result. */
    public static void limitIdleTime(Connection connection, int seconds) throws SQLException {
        Jdbc.execute(connection, "set wait_timeout = " + seconds);
    }

    /**
     * Names a lock for one database, as named locks are the whole server's. It is what {@code concat(purpose, ':',
     * md5(database()))} gives: every release must take the same name, and MySQL 9.6 has no MD5 built in.
     */
    static String name(String purpose, Connection connection) throws SQLException {
        // As hex, so that the connection's character set cannot change the bytes.
        byte[] database = HexFormat.of().parseHex(Jdbc.text(connection, "select hex(database())"));
        try {
            return purpose + ":"
                    + HexFormat.of().formatHex(MessageDigest.getInstance("MD5").digest(database));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(
                    "The names of locks need MD5, which this JVM lacks. Enable a security provider that has it.", e);
        }
    }
}
