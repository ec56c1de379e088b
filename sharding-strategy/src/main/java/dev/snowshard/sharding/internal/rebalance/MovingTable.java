package dev.snowshard.sharding.internal.rebalance;

import static java.util.stream.Collectors.joining;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.catalog.Literals;
import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.catalog.SlotFilter;
import dev.snowshard.sharding.internal.catalog.Table;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.placement.Move;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The SQL for one table's moving rows.
 *
 * <p>The database itself writes each row as {@link Literals}. That text is what is inserted on the other side and what is
 * compared, so no value passes through a driver's conversions. A row's <em>handle</em> is its primary key, else its
 * sharding key; without either, all the table's rows share one.
 */
final class MovingTable {
    private final Table table;
    private final Dialect dialect;
    private final @Nullable SlotColumn slotColumn;
    private final SlotFilter filter;
    private final List<Column> stored;
    private final List<Column> handle;

    private MovingTable(TableRule rule, Schema schema, SlotFilter filter) {
        table = schema.table(rule.table());
        dialect = schema.dialect();
        // The id where it carries the slot, as that needs no hash.
        slotColumn = schema.slotColumns(rule).stream()
                .min(Comparator.comparing(SlotColumn::strategy))
                .orElse(null);
        this.filter = filter;
        stored = table.columns().stream().filter(column -> !column.computed()).toList();
        handle = columns(
                table.primaryKey().isEmpty() ? Stream.ofNullable(rule.key()).toList() : table.primaryKey());
    }

    /** The tables of a move's phase. One that was dropped by hand has nothing left to move or delete. */
    static List<MovingTable> of(Topology topology, Move move, boolean broadcast, Schema schema) {
        var filter = new SlotFilter(schema.dialect(), topology.map().slots(), move.slots());
        return new TreeMap<>(topology.rules())
                .values().stream()
                        .filter(rule ->
                                rule.sharded() != broadcast && schema.tables().containsKey(rule.table()))
                        .map(rule -> new MovingTable(rule, schema, filter))
                        .toList();
    }

    Table table() {
        return table;
    }

    String name() {
        return dialect.quote(table.storedName());
    }

    List<Column> handle() {
        return handle;
    }

    List<Column> columns(List<String> names) {
        return names.stream().map(name -> table.column(name).orElseThrow()).toList();
    }

    /** Whether the shards have to compute the ring's hash to tell which rows move. */
    boolean needsRingHash() {
        return slotColumn != null && slotColumn.strategy() == Strategy.RING;
    }

    /** Holds for the moving rows. The prefix is empty, or a name and a dot. */
    String moves(String prefix) {
        return slotColumn == null ? "true" : filter.on(slotColumn, names(prefix, columns(List.of(slotColumn.name()))));
    }

    String names(String prefix, List<Column> columns) {
        return columns.stream()
                .map(column -> prefix + dialect.quote(column.storedName()))
                .collect(joining(", "));
    }

    String handleText() {
        return Literals.tuple(dialect, handle);
    }

    String rowText() {
        return Literals.tuple(dialect, stored);
    }

    /** 15 hex digits of the row's SHA-256, which fit a long. */
    String digest() {
        return "left(" + dialect.moves().sha256(rowText()) + ", 15)";
    }

    /** A query on the moving rows that meet a condition. */
    String select(String items, String condition) {
        return "select " + items + " from " + name() + " where " + condition + " and " + moves("");
    }

    String delete(Collection<String> handles) {
        return "delete from " + name() + " where " + among(handle, handles) + " and " + moves("");
    }

    /** Up to its rows, and without its verb. */
    String into() {
        String override =
                stored.stream().anyMatch(Column::identity) ? dialect.moves().identityOverride() : "";
        return " into " + name() + " (" + names("", stored) + ")" + override + " values ";
    }

    String among(List<Column> columns, Collection<String> tuples) {
        return columns.isEmpty() ? "true" : "(" + names("", columns) + ") in (" + String.join(",", tuples) + ")";
    }

    /** The handle, as literals, that ends a chunk of rows, moving or not. Empty at the table's end. */
    List<String> endOfChunk(Connection connection, List<String> after, int rows) throws SQLException {
        if (handle.isEmpty()) {
            return List.of();
        }
        String sql = "select %s from %s where %s order by %s limit 1 offset %d"
                .formatted(
                        handle.stream()
                                .map(column -> Literals.of(dialect, column))
                                .collect(joining(", ")),
                        name(),
                        between(after, List.of()),
                        names("", handle),
                        rows - 1);
        List<String> end = new ArrayList<>();
        Jdbc.stream(connection, dialect, sql, row -> {
            for (int i = 1; i <= handle.size(); i++) {
                end.add(row.getString(i));
            }
        });
        return List.copyOf(end);
    }

    /** An empty bound is no bound. */
    String between(List<String> after, List<String> upTo) {
        return (after.isEmpty() ? "true" : compared(after, 0, ">", ">"))
                + (upTo.isEmpty() ? "" : " and " + compared(upTo, 0, "<", "<="));
    }

    // Spelled out, as MySQL uses no index for an inequality of rows.
    private String compared(List<String> bound, int at, String strictly, String last) {
        String column = names("", List.of(handle.get(at)));
        return at == bound.size() - 1
                ? column + " " + last + " " + bound.get(at)
                : "(%s %s %s or (%s = %s and %s))"
                        .formatted(
                                column,
                                strictly,
                                bound.get(at),
                                column,
                                bound.get(at),
                                compared(bound, at + 1, strictly, last));
    }
}
