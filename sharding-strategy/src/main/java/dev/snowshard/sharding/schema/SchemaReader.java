package dev.snowshard.sharding.schema;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a whole schema in four queries, however many tables it has. Each query's first column is the table. */
final class SchemaReader {
    private static final Queries MYSQL = new Queries("""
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

    private static final Queries H2 = new Queries("""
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

    private record Queries(String columns, String uniques, String foreignKeys, String programs) {}

    private record IndexPart(String index, String column, boolean primary) {}

    private record Reference(
            String name,
            String column,
            String parent,
            String referenced,
            boolean setOnUpdate,
            boolean setOnDelete,
            boolean cascadesDelete) {}

    private final Connection connection;
    private final Dialect dialect;

    SchemaReader(Connection connection, Dialect dialect) {
        this.connection = connection;
        this.dialect = dialect;
    }

    Schema read() throws SQLException {
        Queries queries = dialect.h2() ? H2 : MYSQL;
        Map<String, List<IndexPart>> indexes =
                byTable(queries.uniques(), row -> new IndexPart(row.getString(2), lower(row, 3), row.getBoolean(4)));
        Map<String, List<Reference>> references = byTable(queries.foreignKeys(), SchemaReader::reference);
        Map<String, Table> tables = new TreeMap<>();
        Set<String> transactional = new HashSet<>();
        byTable(queries.columns(), row -> {
                    if (row.getBoolean(9)) {
                        transactional.add(row.getString(1));
                    }
                    return column(row);
                })
                .forEach((name, columns) -> {
                    Table table = table(
                            name,
                            columns,
                            indexes.getOrDefault(name, List.of()),
                            references.getOrDefault(name, List.of()),
                            transactional.contains(name));
                    tables.put(table.name(), table);
                });
        List<Schema.Program> programs = new ArrayList<>();
        for (Schema.Program program : Jdbc.list(connection, queries.programs(), SchemaReader::program)) {
            programs.add(asWritten(program));
        }
        return new Schema(dialect, tables, List.copyOf(programs));
    }

    /** The catalog drops the escapes from a body's strings, so that it no longer shows where they end, and has no parameters. */
    private Schema.Program asWritten(Schema.Program listed) throws SQLException {
        String body = listed.body();
        String kind = listed.kind();
        String definition =
                body == null || !(body.matches("(?s).*['\"].*") || kind.equals("procedure")) || kind.equals("view")
                        ? body
                        : Jdbc.list(
                                        connection,
                                        "show create " + kind + " " + dialect.quote(listed.name()),
                                        row -> row.getString(kind.equals("event") ? 4 : 3))
                                .getFirst();
        return new Schema.Program(kind, listed.name().toLowerCase(Locale.ROOT), listed.table(), definition);
    }

    private <T> Map<String, List<T>> byTable(String sql, Jdbc.RowReader<T> reader) throws SQLException {
        return Jdbc.list(connection, sql, row -> Map.entry(row.getString(1), reader.read(row))).stream()
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
    }

    private static Table table(
            String name,
            List<Column> columns,
            List<IndexPart> parts,
            List<Reference> references,
            boolean transactional) {
        List<String> primaryKey =
                parts.stream().filter(IndexPart::primary).map(IndexPart::column).toList();
        List<Table.Unique> uniques = grouped(parts.stream().filter(part -> !part.primary()), IndexPart::index)
                .map(index -> new Table.Unique(
                        index.get(0).index(),
                        index.stream().map(IndexPart::column).toList()))
                .toList();
        List<Table.ForeignKey> foreignKeys = grouped(references.stream(), Reference::name)
                .map(key -> new Table.ForeignKey(
                        key.get(0).name(),
                        key.stream().map(Reference::column).toList(),
                        key.get(0).parent(),
                        key.stream().map(Reference::referenced).toList(),
                        key.get(0).setOnUpdate(),
                        key.get(0).setOnDelete(),
                        key.get(0).cascadesDelete()))
                .toList();
        // Each shard counts such a key up by itself, so it does not identify a row of the cluster.
        List<Column> declared =
                columns.stream().filter(column -> !isGeneratedKey(column)).toList();
        return new Table(
                name,
                declared,
                declared.size() < columns.size() ? List.of() : primaryKey,
                uniques,
                foreignKeys,
                transactional);
    }

    /** Whether it is what {@code sql_generate_invisible_primary_key} adds to a table with no primary key. */
    private static boolean isGeneratedKey(Column column) {
        return column.name().equals(Table.GENERATED_KEY) && column.invisible() && column.identity();
    }

    private static <T> Stream<List<T>> grouped(Stream<T> parts, Function<T, String> name) {
        return parts.collect(Collectors.groupingBy(name, TreeMap::new, Collectors.toList())).values().stream();
    }

    private static Column column(ResultSet row) throws SQLException {
        return new Column(
                row.getString(2),
                row.getString(3),
                row.getString(4),
                row.getBoolean(5),
                row.getBoolean(6),
                row.getBoolean(8),
                lower(row, 7));
    }

    private static Reference reference(ResultSet row) throws SQLException {
        String onUpdate = row.getString(6);

        return new Reference(
                row.getString(2),
                lower(row, 3),
                lower(row, 4),
                lower(row, 5),
                onUpdate.equals("CASCADE") || onUpdate.startsWith("SET"),
                row.getString(7).startsWith("SET"),
                row.getString(7).equals("CASCADE"));
    }

    private static Schema.Program program(ResultSet row) throws SQLException {
        return new Schema.Program(
                lower(row, 2), row.getString(3), row.getString(1) == null ? null : lower(row, 1), row.getString(4));
    }

    private static String lower(ResultSet row, int column) throws SQLException {
        return Objects.toString(row.getString(column), "").toLowerCase(Locale.ROOT);
    }
}
