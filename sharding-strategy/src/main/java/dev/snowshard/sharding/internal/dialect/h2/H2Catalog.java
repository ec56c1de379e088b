package dev.snowshard.sharding.internal.dialect.h2;

import dev.snowshard.sharding.internal.dialect.CatalogSql;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;

/** Reads H2's information schema. */
enum H2Catalog implements CatalogSql {
    INSTANCE;

    private static final Queries QUERIES = new Queries("""
            select c.table_name, column_name, data_type_sql(c.table_schema, c.table_name, 'TABLE', dtd_identifier),
                   nullif(collation_name, 'OFF'), is_identity = 'YES', is_generated = 'ALWAYS',
                   concat(column_default, ' ', column_on_update), not is_visible, true
            from information_schema.columns c join information_schema.tables t
                 on t.table_schema = c.table_schema and t.table_name = c.table_name
            where c.table_schema = current_schema and table_type = 'BASE TABLE' order by ordinal_position""", """
            select c.table_name, c.index_name, column_name, index_type_name = 'PRIMARY KEY'
            from information_schema.index_columns c join information_schema.indexes i
                 on i.index_schema = c.index_schema and i.index_name = c.index_name
            where c.table_schema = current_schema and is_unique order by ordinal_position""", """
            select k.table_name, k.constraint_name, k.column_name, p.table_name, p.column_name, update_rule, delete_rule
            from information_schema.referential_constraints r
            join information_schema.key_column_usage k
                 on k.constraint_schema = r.constraint_schema and k.constraint_name = r.constraint_name
            join information_schema.key_column_usage p
                 on p.constraint_schema = r.unique_constraint_schema and p.constraint_name = r.unique_constraint_name
                 and p.ordinal_position = k.position_in_unique_constraint
            where k.table_schema = current_schema order by k.ordinal_position""", """
            select null, 'view', table_name, view_definition from information_schema.views
            where table_schema = current_schema""");

    @Override
    public Queries queries() {
        return QUERIES;
    }

    @Override
    public String database(Connection connection) throws SQLException {
        return Jdbc.text(
                connection,
                "select concat(coalesce(database_path(), 'mem'), '/', current_catalog, '/', current_schema)");
    }

    @Override
    public long bytes(Connection connection, String storedName) throws SQLException {
        return Long.parseLong(Jdbc.text(connection, "select disk_space_used(?)", H2Dialect.INSTANCE.quote(storedName)));
    }
}
