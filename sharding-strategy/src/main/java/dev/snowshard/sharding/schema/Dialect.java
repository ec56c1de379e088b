package dev.snowshard.sharding.schema;

import dev.snowshard.sharding.refusal.StartRefusedException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;

/**
 * How a shard reads SQL text.
 *
 * @param h2 H2, where false means MySQL
 * @param sqlMode MySQL's {@code sql_mode}
 * @param computing the other settings by which two shards could compute different values from one row
 * @param timeoutRollsBack whether a lock time-out ends the transaction, and not just the statement
 */
public record Dialect(boolean h2, String sqlMode, String computing, boolean timeoutRollsBack) {

    public static final Dialect H2 =
            new Dialect(true, "ANSI_QUOTES,NO_BACKSLASH_ESCAPES,PIPES_AS_CONCAT,STRICT_ALL_TABLES", "", false);

    /** A zone has many names, so it is told by the local time of two instants, in January and in July. */
    private static final String COMPUTING = """
        select concat('time_zone (', from_unixtime(1767225600), ' and ', from_unixtime(1782864000),
          '), div_precision_increment ', @@div_precision_increment, ', default_week_format ', @@default_week_format,
          ', lc_time_names ', @@lc_time_names, ', collation_connection ', @@collation_connection,
          ', group_concat_max_len ', @@group_concat_max_len, ', block_encryption_mode ', @@block_encryption_mode)""";

    private static final String H2_SORTING = """
            select setting_name from information_schema.settings
            where setting_name in ('COLLATION', 'DEFAULT_NULL_ORDERING') and setting_value not in ('OFF', 'LOW')""";

    public static Dialect of(String shard, Connection connection) throws SQLException {
        DatabaseMetaData server = connection.getMetaData();
        if (server.getDatabaseProductName().equals("H2")) {
            String sorting = Jdbc.text(connection, H2_SORTING);
            if (!sorting.isEmpty()) {
                throw new StartRefusedException(
                        "Shard %s sets %s, so it sorts rows otherwise than they are merged.".formatted(shard, sorting),
                        "Leave that H2 setting at its default.");
            }
            return H2;
        }
        if (!server.getDriverName().startsWith("MySQL Connector")
                || server.getDatabaseProductVersion().contains("MariaDB")
                || server.getDatabaseMajorVersion() < 8) {
            throw new StartRefusedException(
                    "Shard %s is %s %s, through %s."
                            .formatted(
                                    shard,
                                    server.getDatabaseProductName(),
                                    server.getDatabaseProductVersion(),
                                    server.getDriverName()),
                    "Use MySQL 8.4 or 9 through Connector/J, or H2.");
        }
        return new Dialect(
                false,
                Jdbc.text(connection, "select @@sql_mode"),
                Jdbc.text(connection, COMPUTING),
                Jdbc.text(connection, "select @@innodb_rollback_on_timeout").equals("1"));
    }

    /** Whether a backslash escapes the next character of a string. */
    public boolean backslashEscapes() {
        return !sqlMode.contains("NO_BACKSLASH_ESCAPES");
    }

    /** Whether double quotes enclose a name, and not a string. */
    public boolean quotedNames() {
        return sqlMode.contains("ANSI_QUOTES");
    }

    /** Whether {@code ||} joins strings, and is not OR. */
    public boolean pipesConcatenate() {
        return sqlMode.contains("PIPES_AS_CONCAT");
    }

    /** Whether a value that does not fit its column is an error, and is not adjusted. */
    public boolean strict() {
        return sqlMode.contains("STRICT_");
    }

    /** The settings, for a message. */
    public String describe() {
        return h2
                ? "H2"
                : "MySQL with sql_mode '%s', %s, innodb_rollback_on_timeout %s"
                        .formatted(sqlMode, computing, timeoutRollsBack);
    }

    public String quote(String name) {
        return h2 ? '"' + name.replace("\"", "\"\"") + '"' : '`' + name.replace("`", "``") + '`';
    }
}
