package dev.snowshard.sharding.internal.catalog;

import dev.snowshard.sharding.internal.dialect.CatalogSql;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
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
        CatalogSql.Queries queries = dialect.catalog().queries();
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

    private Schema.Program asWritten(Schema.Program listed) throws SQLException {
        String body = dialect.catalog().asWritten(connection, listed.kind(), listed.name(), listed.body());
        return new Schema.Program(listed.kind(), listed.name().toLowerCase(Locale.ROOT), listed.table(), body);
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
