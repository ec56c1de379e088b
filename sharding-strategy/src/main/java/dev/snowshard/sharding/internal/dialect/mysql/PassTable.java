package dev.snowshard.sharding.internal.dialect.mysql;

import dev.snowshard.sharding.internal.dialect.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** The records of the connections that may skip the fence. Each counts while its named lock is held. */
public final class PassTable {
    private PassTable() {}

    public static boolean holds(Connection connection, String id) throws SQLException {
        return Jdbc.text(connection, "select is_used_lock(?) = connection_id()", id)
                .equals("1");
    }

    public static void lock(Connection connection, String id) throws SQLException {
        if (!Jdbc.text(connection, "select get_lock(?, 0)", id).equals("1")) {
            throw new SQLException("The server did not give the lock " + id);
        }
    }

    public static void forgetClosedConnections(Connection connection) throws SQLException {
        for (String id : Jdbc.list(
                connection, "select id from snowshard_pass where is_free_lock(id) limit 2", row -> row.getString(1))) {
            Jdbc.update(connection, "delete from snowshard_pass where id = ?", id);
        }
    }

    public static void store(Connection connection, String id, String instance, long version, boolean skipsFence)
            throws SQLException {
        String sql =
                "insert into snowshard_pass values (?, ?, ?, ?) on duplicate key update version = ?, skips_fence = ?";
        Jdbc.update(connection, sql, id, instance, version, skipsFence, version, skipsFence);
    }

    public static void withdraw(Connection connection, String instance, long below) throws SQLException {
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
}
