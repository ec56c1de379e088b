package dev.snowshard.sharding.internal.catalog;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One table and its constraints. Names are in lower case.
 *
 * @param storedName the name in the catalog's own letter case
 * @param transactional false for an engine that cannot roll back, such as MyISAM
 */
public record Table(
        String storedName,
        List<Column> columns,
        List<String> primaryKey,
        List<Unique> uniques,
        List<ForeignKey> foreignKeys,
        boolean transactional) {

    /** The invisible primary key that MySQL can add by itself. It is not among the columns. */
    public static final String GENERATED_KEY = "my_row_id";

    /** A unique index other than the primary key. A column that is indexed in part, or an expression, is blank. */
    public record Unique(String name, List<String> columns) {}

    /** A foreign key, and whether a change to the parent, or its deletion, sets these columns or deletes the row. */
    public record ForeignKey(
            String name,
            List<String> columns,
            String parent,
            List<String> referenced,
            boolean setOnUpdate,
            boolean setOnDelete,
            boolean cascadesDelete) {}

    public String name() {
        return storedName.toLowerCase(Locale.ROOT);
    }

    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    /** Each column's name, type and collation, which have to be the same on every shard. */
    public List<String> columnShapes() {
        return columns.stream()
                .map(column ->
                        (column.name() + " " + column.type() + " " + Objects.toString(column.collation(), "")).strip())
                .toList();
    }

    public Optional<Column> column(@Nullable String name) {
        return columns.stream()
                .filter(column -> column.storedName().equalsIgnoreCase(name))
                .findFirst();
    }

    /** The columns that {@code *} stands for, and that an insert fills when it lists none. */
    public List<String> visibleColumnNames() {
        return columns.stream()
                .filter(column -> !column.invisible())
                .map(Column::name)
                .toList();
    }
}
