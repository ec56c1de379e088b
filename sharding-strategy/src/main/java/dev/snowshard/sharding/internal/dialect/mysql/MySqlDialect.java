package dev.snowshard.sharding.internal.dialect.mysql;

import dev.snowshard.sharding.internal.dialect.BranchSql;
import dev.snowshard.sharding.internal.dialect.CatalogSql;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.dialect.MoveSql;
import dev.snowshard.sharding.internal.dialect.QuerySql;
import dev.snowshard.sharding.internal.dialect.SessionSql;
import dev.snowshard.sharding.internal.dialect.Trait;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;

/**
 * MySQL through Connector/J.
 *
 * @param computing the other settings by which two shards could compute different values from one row
 */
public record MySqlDialect(String sqlMode, String computing, boolean timeoutRollsBack) implements Dialect {
    public static final String DEFAULT_SQL_MODE =
            "ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION";

    /** A zone has many names, so it is told by the local time of two instants, in January and in July. */
    private static final String COMPUTING = """
        select concat('time_zone (', from_unixtime(1767225600), ' and ', from_unixtime(1782864000),
          '), div_precision_increment ', @@div_precision_increment, ', default_week_format ', @@default_week_format,
          ', lc_time_names ', @@lc_time_names, ', collation_connection ', @@collation_connection,
          ', group_concat_max_len ', @@group_concat_max_len, ', block_encryption_mode ', @@block_encryption_mode)""";

    /** Reads the settings of a shard's server, and refuses one that is not supported. */
    public static MySqlDialect of(String shard, Connection connection) throws SQLException {
        DatabaseMetaData server = connection.getMetaData();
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
        return new MySqlDialect(
                Jdbc.text(connection, "select @@sql_mode"),
                Jdbc.text(connection, COMPUTING),
                Jdbc.text(connection, "select @@innodb_rollback_on_timeout").equals("1"));
    }

    @Override
    public boolean h2() {
        return false;
    }

    @Override
    public String describe() {
        return "MySQL with sql_mode '%s', %s, innodb_rollback_on_timeout %s"
                .formatted(sqlMode, computing, timeoutRollsBack);
    }

    @Override
    public String quote(String name) {
        return quoted(name);
    }

    static String quoted(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    @Override
    public boolean has(Trait trait) {
        return switch (trait) {
            case STANDARD_SYNTAX,
                    UPPER_CASE_NAMES,
                    GROUPS_BY_ITEM_NAMES,
                    TABLES_HIDE_WITH_QUERIES,
                    ROW_IDS,
                    WIDENS_AGGREGATES -> false;
            case LOCKS_NAMED_TABLES,
                    ADJUSTS_VALUES,
                    PREPARES_TEXT,
                    SETTABLE_CLOCK,
                    COLLATIONS,
                    LENIENT_GROUPING,
                    XA_BRANCHES -> true;
        };
    }

    @Override
    public QuerySql queries() {
        return MySqlQueries.INSTANCE;
    }

    @Override
    public CatalogSql catalog() {
        return MySqlCatalog.INSTANCE;
    }

    @Override
    public SessionSql sessions() {
        return MySqlSessions.INSTANCE;
    }

    @Override
    public BranchSql branches() {
        return MySqlBranches.INSTANCE;
    }

    @Override
    public MoveSql moves() {
        return MySqlMoves.INSTANCE;
    }
}
