package dev.snowshard.sharding.move;

import static java.util.stream.Collectors.joining;

import dev.snowshard.sharding.schema.Column;
import dev.snowshard.sharding.schema.Dialect;
import dev.snowshard.sharding.schema.Jdbc;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The table in which triggers note the changes to one table: a moving row's handle, and the values that moving rows refer
 * to. It has those columns under their own names, so the same SQL reads both tables.
 *
 * <p>Under READ COMMITTED, a row can join a cascade after the trigger has looked for it. The values lead to its copy, also
 * where the parent does not move, has no copy, or has been inserted again.
 */
final class ChangeLog {
    private final String name;
    private final Dialect dialect;
    private final @Nullable MovingTable moving;
    private final List<Cascade> cascades;
    private final List<Column> handle;

    /**
     * @param rekeyed whether the values came or went with this change
     * @param values a tuple for each cascade
     */
    record Entry(long number, boolean rekeyed, String handle, List<String> values) {}

    /** @param moving null for a table that only starts cascades into moving rows */
    ChangeLog(String name, Dialect dialect, @Nullable MovingTable moving, List<Cascade> cascades) {
        this.name = name;
        this.dialect = dialect;
        this.moving = moving;
        this.cascades = cascades;
        handle = moving == null ? List.of() : moving.handle();
    }

    String name() {
        return name;
    }

    boolean hasMovingRows() {
        return moving != null;
    }

    List<Column> referenced() {
        return cascades.stream()
                .flatMap(cascade -> cascade.referenced().stream())
                .distinct()
                .toList();
    }

    List<Column> columns() {
        return Stream.concat(handle.stream(), referenced().stream()).distinct().toList();
    }

    String create() {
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
                .formatted(name, items, from, condition, moving == null ? "true" : moving.moves(row));
    }

    List<Entry> oldest(Connection connection) throws SQLException {
        String tuples = Stream.concat(Stream.of(handle), cascades.stream().map(Cascade::referenced))
                .map(columns -> Literals.tuple(dialect, columns))
                .collect(joining(", "));
        return Jdbc.list(
                connection,
                "select snowshard_seq, snowshard_rekeyed, %s from %s order by snowshard_seq limit %d"
                        .formatted(tuples, name, RowCopier.HANDLES_AT_ONCE),
                this::entry);
    }

    private Entry entry(ResultSet row) throws SQLException {
        List<String> values = new ArrayList<>();
        for (int i = 0; i < cascades.size(); i++) {
            values.add(row.getString(4 + i));
        }
        return new Entry(row.getLong(1), row.getBoolean(2), row.getString(3), values);
    }

    void replay(List<Entry> entries, Repair repair) {
        if (moving != null) {
            repair.rewrite(
                    moving, entries.stream().map(Entry::handle).distinct().toList());
        }
        for (Entry entry : entries) {
            for (int i = 0; entry.rekeyed() && i < cascades.size(); i++) {
                repair.checkChildren(cascades.get(i), entry.values().get(i));
            }
        }
    }

    /** Entries are deleted one by one and never skipped by number: a lower one may be committed later. */
    int delete(Connection connection, List<Entry> entries) throws SQLException {
        // Through a join, as a scan would wait for entries that are not committed yet.
        return Jdbc.update(
                connection,
                "delete entry from json_table(?, '$[*]' columns (seq bigint path '$')) done straight_join " + name
                        + " entry force index (primary) on entry.snowshard_seq = done.seq",
                entries.stream().map(entry -> Long.toString(entry.number())).collect(joining(",", "[", "]")));
    }
}
