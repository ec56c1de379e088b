package dev.snowshard.sharding.internal.dialect.mysql;

import static java.util.stream.Collectors.joining;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.catalog.Literals;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The table in which triggers note the changes to one table: a moving row's handle, and the values that moving rows refer
 * to. It has those columns under their own names, so the same SQL reads both tables.
 *
 * <p>Under READ COMMITTED, a row can join a cascade after the trigger has looked for it. The values lead to its copy, also
 * where the parent does not move, has no copy, or has been inserted again.
 */
public final class ChangeLog {
    static final String PREFIX = "snowshard_change_";

    private final String name;
    private final Dialect dialect;
    private final @Nullable UnaryOperator<String> moves;
    private final List<List<Column>> cascades;
    private final List<Column> handle;

    /**
     * One logged change.
     *
     * @param rekeyed whether the values came or went with this change
     * @param values a tuple for each cascade
     */
    public record Entry(long number, boolean rekeyed, String handle, List<String> values) {}

    /**
     * Describes a log, which may not exist yet.
     *
     * @param moves gives the condition for the moving rows from a row's prefix; null for a table that only starts cascades
     * @param cascades the columns that each cascade into moving rows refers to
     */
    public ChangeLog(
            int number,
            Dialect dialect,
            @Nullable UnaryOperator<String> moves,
            List<Column> handle,
            List<List<Column>> cascades) {
        name = PREFIX + number;
        this.dialect = dialect;
        this.moves = moves;
        this.handle = handle;
        this.cascades = cascades;
    }

    /** The logs that any move has left on a shard. */
    public static List<String> existing(Connection connection) throws SQLException {
        return Jdbc.list(
                connection,
                "select table_name from information_schema.tables where table_schema = database() and "
                        + own("table_name"),
                row -> row.getString(1));
    }

    static String own(String column) {
        return "left(%s, %d) = '%s'".formatted(column, PREFIX.length(), PREFIX);
    }

    public static String drop(String log) {
        return "drop table if exists " + MySqlDialect.quoted(log);
    }

    public long size(Connection connection) throws SQLException {
        return Long.parseLong(Jdbc.text(connection, "select count(*) from " + name));
    }

    boolean hasMovingRows() {
        return moves != null;
    }

    List<Column> referenced() {
        return cascades.stream().flatMap(List::stream).distinct().toList();
    }

    List<Column> columns() {
        return Stream.concat(handle.stream(), referenced().stream()).distinct().toList();
    }

    public String create() {
        return "create table if not exists " + name
                + " (snowshard_seq bigint not null auto_increment primary key, snowshard_rekeyed boolean not null"
                + columns().stream()
                        .map(column -> ", %s %s %s null"
                                .formatted(
                                        dialect.quote(column.storedName()),
                                        Timestamps.is(column) ? Timestamps.utcType(column) : column.type(),
                                        column.collation() == null ? "" : "collate " + column.collation()))
                        .collect(joining())
                + ")";
    }

    /** A trigger's statement that logs rows. {@code row} is their name and a dot, and the rest is SQL. */
    String insert(String row, String rekeyed, String from, String condition) {
        var items = new StringBuilder(rekeyed);
        for (Column column : columns()) {
            String value = row + dialect.quote(column.storedName());
            items.append(", ").append(Timestamps.is(column) ? Timestamps.inUtc(value) : value);
        }
        return "insert into %s select null, %s from %s where %s and %s"
                .formatted(name, items, from, condition, moves == null ? "true" : moves.apply(row));
    }

    public List<Entry> oldest(Connection connection, int limit) throws SQLException {
        String tuples = Stream.concat(Stream.of(handle), cascades.stream())
                .map(columns -> Literals.tuple(dialect, columns))
                .collect(joining(", "));
        return Jdbc.list(
                connection,
                "select snowshard_seq, snowshard_rekeyed, %s from %s order by snowshard_seq limit %d"
                        .formatted(tuples, name, limit),
                this::entry);
    }

    private Entry entry(ResultSet row) throws SQLException {
        List<String> values = new ArrayList<>();
        for (int i = 0; i < cascades.size(); i++) {
            values.add(row.getString(4 + i));
        }
        return new Entry(row.getLong(1), row.getBoolean(2), row.getString(3), values);
    }

    /** Entries are deleted one by one and never skipped by number: a lower one may be committed later. */
    public int delete(Connection connection, List<Entry> entries) throws SQLException {
        // Through a join, as a scan would wait for entries that are not committed yet.
        return Jdbc.update(
                connection,
                "delete entry from json_table(?, '$[*]' columns (seq bigint path '$')) done straight_join " + name
                        + " entry force index (primary) on entry.snowshard_seq = done.seq",
                entries.stream().map(entry -> Long.toString(entry.number())).collect(joining(",", "[", "]")));
    }
}
