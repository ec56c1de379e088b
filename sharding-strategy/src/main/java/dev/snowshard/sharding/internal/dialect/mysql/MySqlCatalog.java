package dev.snowshard.sharding.internal.dialect.mysql;

import dev.snowshard.sharding.internal.dialect.CatalogSql;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Reads MySQL's information schema. */
enum MySqlCatalog implements CatalogSql {
    INSTANCE;

    private static final Queries QUERIES = new Queries("""
            select c.table_name, column_name, column_type, collation_name, extra like '%auto_increment%',
                   generation_expression <> '',
                   concat(if(extra like '%DEFAULT_GENERATED%', column_default, ''), ' ', extra),
              extra like '%INVISIBLE%', engine = 'InnoDB'
            from information_schema.columns c join information_schema.tables t
                 on t.table_schema = c.table_schema and t.table_name = c.table_name
            where c.table_schema = database() and table_type = 'BASE TABLE' order by ordinal_position""", """
            select table_name, index_name, if(sub_part is null, column_name, null), index_name = 'PRIMARY'
            from information_schema.statistics
            where table_schema = database() and non_unique = 0 order by seq_in_index""", """
            select k.table_name, k.constraint_name, column_name, k.referenced_table_name, referenced_column_name,
                   update_rule, delete_rule
            from information_schema.key_column_usage k join information_schema.referential_constraints r
                 on r.constraint_schema = k.constraint_schema and r.constraint_name = k.constraint_name
                 and r.table_name = k.table_name
            where k.table_schema = database() and referenced_column_name is not null order by ordinal_position""", """
            select null, 'view', table_name, nullif(view_definition, '') from information_schema.views
            where table_schema = database()
            union all select null, routine_type, routine_name, routine_definition from information_schema.routines
            where routine_schema = database()
            union all select event_object_table, 'trigger', trigger_name, action_statement
            from information_schema.triggers where trigger_schema = database()
            and left(trigger_name, 10) <> 'snowshard_'
            union all select null, 'event', event_name, event_definition from information_schema.events where event_schema = database()""");

    @Override
    public Queries queries() {
        return QUERIES;
    }

    /** The catalog drops the escapes from a body's strings, so that it no longer shows where they end. */
    @Override
    public @Nullable String asWritten(Connection connection, String kind, String name, @Nullable String body)
            throws SQLException {
        if (body == null || !(body.matches("(?s).*['\"].*") || kind.equals("procedure")) || kind.equals("view")) {
            return body;
        }
        String sql = "show create " + kind + " " + MySqlDialect.quoted(name);
        return Jdbc.list(connection, sql, row -> row.getString(kind.equals("event") ? 4 : 3))
                .getFirst();
    }

    @Override
    public String database(Connection connection) throws SQLException {
        return Jdbc.text(
                connection, "select concat(@@hostname, ':', @@port, '/', database(), ' (', @@server_uuid, ')')");
    }

    @Override
    public long bytes(Connection connection, String storedName) throws SQLException {
        Jdbc.execute(connection, "set information_schema_stats_expiry = 0");
        return Long.parseLong(Jdbc.text(
                connection,
                "select data_length + index_length from information_schema.tables where table_schema = database() and table_name = ?",
                storedName));
    }
}
