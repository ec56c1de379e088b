package dev.snowshard.sharding.internal.dialect.h2;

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
import java.sql.SQLException;

/** Embedded H2, with its default sorting. */
public enum H2Dialect implements Dialect {
    INSTANCE;

    private static final String SORTING = """
            select setting_name from information_schema.settings
            where setting_name in ('COLLATION', 'DEFAULT_NULL_ORDERING') and setting_value not in ('OFF', 'LOW')""";

    /** Refuses a shard whose settings are not supported. */
    public static H2Dialect of(String shard, Connection connection) throws SQLException {
        String sorting = Jdbc.text(connection, SORTING);
        if (!sorting.isEmpty()) {
            throw new StartRefusedException(
                    "Shard %s sets %s, so it sorts rows otherwise than they are merged.".formatted(shard, sorting),
                    "Leave that H2 setting at its default.");
        }
        return INSTANCE;
    }

    @Override
    public boolean h2() {
        return true;
    }

    @Override
    public String sqlMode() {
        return "ANSI_QUOTES,NO_BACKSLASH_ESCAPES,PIPES_AS_CONCAT,STRICT_ALL_TABLES";
    }

    @Override
    public boolean timeoutRollsBack() {
        return false;
    }

    @Override
    public String describe() {
        return "H2";
    }

    @Override
    public String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    @Override
    public boolean has(Trait trait) {
        return switch (trait) {
            case STANDARD_SYNTAX,
                    UPPER_CASE_NAMES,
                    GROUPS_BY_ITEM_NAMES,
                    TABLES_HIDE_WITH_QUERIES,
                    ROW_IDS,
                    WIDENS_AGGREGATES -> true;
            case LOCKS_NAMED_TABLES,
                    ADJUSTS_VALUES,
                    PREPARES_TEXT,
                    SETTABLE_CLOCK,
                    COLLATIONS,
                    LENIENT_GROUPING,
                    XA_BRANCHES -> false;
        };
    }

    @Override
    public QuerySql queries() {
        return H2Queries.INSTANCE;
    }

    @Override
    public CatalogSql catalog() {
        return H2Catalog.INSTANCE;
    }

    @Override
    public SessionSql sessions() {
        return H2Sessions.INSTANCE;
    }

    @Override
    public BranchSql branches() {
        return H2Branches.INSTANCE;
    }

    @Override
    public MoveSql moves() {
        return H2Moves.INSTANCE;
    }
}
