package dev.snowshard.sharding.internal.dialect.mysql;

import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.dialect.MoveSql;
import dev.snowshard.sharding.internal.placement.KeyType;
import dev.snowshard.sharding.move.RebalanceException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The SQL of a move on MySQL, which runs beside the application. */
public enum MySqlMoves implements MoveSql {
    INSTANCE;

    /** A trigger that names it is taken to do nothing for the mover, whose sessions set it. */
    public static final String TRIGGER_GUARD = "@snowshard_moving";

    /** Values arrive as they are stored, in any order of tables. A frozen mover soon loses its locks. */
    private static final String SET_UP =
            "set sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES', time_zone = '+00:00',"
                    + " foreign_key_checks = 0, sql_safe_updates = 0, @snowshard_moving = 1, innodb_lock_wait_timeout = 1, lock_wait_timeout = 1,"
                    + " net_write_timeout = " + IDLE_SECONDS + ", wait_timeout = " + IDLE_SECONDS;

    /** A lock wait or the statement timed out, it deadlocked, or it was cancelled. */
    private static final Set<Integer> BLOCKED = Set.of(1205, 1213, 1317, 3024);

    private static final int NETWORK_MILLIS = 120_000;
    private static final int NOT_OWNER = 1095;
    private static final int BINARY_LOG_REFUSES = 1419;
    private static final Set<Integer> ACCESS_DENIED = Set.of(1044, 1142, 1227, 1401, BINARY_LOG_REFUSES);

    /** An account without EXECUTE is told that it may not run the function. */
    private static final Set<Integer> NO_SUCH_FUNCTION = Set.of(1305, 1370);

    @Override
    public boolean online() {
        return true;
    }

    @Override
    public String ringSlot(KeyType type, String value, int slots) {
        String text = switch (type) {
            // Adding 0 drops the padding of ZEROFILL. The MD5 of MySQL's hashing component takes only text.
            case INTEGER -> "cast(" + value + " + 0 as char character set utf8mb4)";
            case TEXT -> "rtrim(convert(" + value + " using utf8mb4))";
            case UUID -> "bin_to_uuid(" + value + ")";
        };
        return "(crc32(md5(" + text + ")) * " + slots + " >> 32)";
    }

    @Override
    public String literal(String column, String type, @Nullable String collation) {
        String introducer = collation == null ? "" : "_" + collation.split("_", 2)[0] + " ";
        String value = switch (type.split("[ (]", 2)[0]) {
            case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "year" -> column;
            case "bit", "enum", "set" -> "cast(" + column + " as unsigned)";
            // As a FLOAT it would be printed with six digits.
            case "float", "double" -> "concat('''', cast(" + column + " as double), '''')";
            case "date", "time", "datetime", "timestamp" -> "concat('''', " + column + ", '''')";
            case "json" -> "concat('_utf8mb4 x''', hex(cast(" + column + " as char character set utf8mb4)), '''')";
            default -> "concat('" + introducer + "x''', hex(" + column + "), '''')";
        };
        // Not IFNULL: a value that is too long for a packet comes out as null too, and must not be copied as one.
        return "if(" + column + " is null, 'null', " + value + ")";
    }

    @Override
    public String sha256(String text) {
        return "sha2(" + text + ", 256)";
    }

    @Override
    public String identityOverride() {
        return "";
    }

    @Override
    public void checkRingHash(Connection connection, String shard, List<String> tables) throws SQLException {
        try {
            Jdbc.text(connection, "select md5('')");
        } catch (SQLException e) {
            if (!NO_SUCH_FUNCTION.contains(e.getErrorCode())) {
                throw e;
            }
            throw new RebalanceException(
                    "Shard %s has no MD5 function, which a move needs to find the rows of %s on the ring."
                            .formatted(shard, tables),
                    "On each shard's server, run: INSTALL COMPONENT 'file://component_classic_hashing'",
                    e);
        }
    }

    /** Tries each right, as grants can come through roles and patterns. */
    @Override
    public void checkRights(Connection connection, String shard) throws SQLException {
        String probe = "snowshard_probe_" + Jdbc.text(connection, "select connection_id()");
        String database = "`" + connection.getCatalog() + "`.*";
        need(connection, shard, "xa recover", "XA_RECOVER_ADMIN ON *.*");
        need(connection, shard, "select count(*) from information_schema.innodb_trx", "PROCESS ON *.*");
        need(connection, shard, "drop table if exists " + probe, "CREATE, DROP, TRIGGER ON " + database);
        need(
                connection,
                shard,
                "create table " + probe + " (id int primary key)",
                "CREATE, DROP, TRIGGER ON " + database);
        try {
            need(
                    connection,
                    shard,
                    "create trigger " + probe + " before insert on " + probe + " for each row set new.id = 1",
                    "TRIGGER ON " + database);
        } finally {
            Jdbc.execute(connection, "drop table " + probe);
        }
    }

    private static void need(Connection connection, String shard, String sql, String right) throws SQLException {
        try {
            Jdbc.execute(connection, sql);
        } catch (SQLException e) {
            if (!ACCESS_DENIED.contains(e.getErrorCode())) {
                throw e;
            }
            throw new RebalanceException(
                    "The account on shard %s lacks a right that a rebalance needs: %s."
                            .formatted(shard, e.getMessage()),
                    "On each shard's server, run: "
                            + (e.getErrorCode() == BINARY_LOG_REFUSES
                                    ? "SET PERSIST log_bin_trust_function_creators = 1"
                                    : "GRANT %s TO %s".formatted(right, MySqlSessions.account(connection))),
                    e);
        }
    }

    @Override
    public void takeOver(Connection connection, String shard, Jdbc.Step checkNewest) throws SQLException {
        connection.setNetworkTimeout(Runnable::run, NETWORK_MILLIS);
        Jdbc.execute(connection, SET_UP);
        ConnectorJ.keepWriteTimeout(connection);
        String name = MySqlLocks.name("snowshard-mover", connection);
        do {
            String holder = Jdbc.text(connection, "select is_used_lock(?)", name);
            checkNewest.run();
            kill(connection, shard, holder.isEmpty() ? List.of() : List.of(Long.valueOf(holder)));
        } while (!Jdbc.text(connection, "select get_lock(?, 1)", name).equals("1"));
    }

    @Override
    public boolean isBlocked(SQLException e) {
        return BLOCKED.contains(e.getErrorCode());
    }

    public static int kill(Connection connection, String shard, List<Long> others) throws SQLException {
        for (long other : others) {
            try {
                MySqlSessions.kill(connection, other);
            } catch (SQLException e) {
                if (e.getErrorCode() != NOT_OWNER) {
                    throw e;
                }
                throw new RebalanceException(
                        "Connection %d to shard %s holds up the move, and belongs to another account."
                                .formatted(other, shard),
                        "Run the rebalance with the application's account, or grant this one CONNECTION_ADMIN.",
                        e);
            }
        }
        return others.size();
    }

    // While MySQL takes a table that was just filled for empty, it scans all of it for each chunk, whatever the hints.
    public static String refreshStatistics(Connection connection, String table) throws SQLException {
        return Jdbc.text(connection, "analyze local table " + table);
    }

    /** Inserts rows in place of those that hold their unique values. The text is an insert without its verb. */
    public static void replace(Connection connection, String rows) throws SQLException {
        Jdbc.execute(connection, "replace" + rows);
    }
}
