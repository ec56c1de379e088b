package dev.snowshard.sharding.internal.rebalance;

import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.dialect.mysql.MySqlMoves;
import dev.snowshard.sharding.move.RebalanceException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Copies and compares those of a table's moving rows that meet a condition. */
final class RowCopier {
    static final int HANDLES_AT_ONCE = 1_000;

    private static final int STATEMENT_CHARACTERS = 1 << 20;

    private final MoverConnections connections;
    private final Dialect dialect;
    private final String source;
    private final String target;

    /** How many handles the source has, and those whose rows are not the same on both sides. */
    record Comparison(int handles, List<String> differing) {}

    @FunctionalInterface
    private interface Writer {
        void write(String values, List<String> handles) throws SQLException;
    }

    RowCopier(MoverConnections connections, String source, String target) {
        this.connections = connections;
        dialect = connections.dialect();
        this.source = source;
        this.target = target;
    }

    static List<List<String>> batches(List<String> tuples) {
        return tuples.stream().gather(Gatherers.windowFixed(HANDLES_AT_ONCE)).toList();
    }

    /** Leaves out a statement's worth of rows where one of them meets a unique value that is taken. */
    long copy(MovingTable table, String condition) throws SQLException {
        return read(
                table, condition, null, (values, handles) -> connections.on(target, to -> insert(to, table, values)));
    }

    Comparison compare(MovingTable table, String condition) throws SQLException {
        Map<String, Long> wanted = connections.on(source, from -> digests(from, table, condition));
        Map<String, Long> found = connections.on(target, to -> digests(to, table, condition));
        return new Comparison(
                wanted.size(),
                Stream.concat(wanted.keySet().stream(), found.keySet().stream())
                        .filter(handle -> !Objects.equals(wanted.get(handle), found.get(handle)))
                        .distinct()
                        .toList());
    }

    /** Makes the target's rows with these handles equal to the source's, and reads them back to see that they are. */
    void replace(Connection to, MovingTable table, List<String> handles) throws SQLException {
        String among = table.among(table.handle(), handles);
        Map<String, Long> wanted = new HashMap<>();
        Jdbc.execute(to, table.delete(handles));
        read(table, among, wanted, (values, written) -> overwrite(to, table, values, written));
        if (!digests(to, table, among).equals(wanted)) {
            throw new RebalanceException(
                    "Rows of %s read differently on shard %s after being copied from %s. Nothing was switched or deleted."
                            .formatted(table.table().name(), target, source),
                    "Look for triggers that change them, and for JSON values that do not survive being written as text. Then run it again, or cancel it.");
        }
    }

    /** Streams the source's rows to the writer. With {@code digests}, it also notes what they were. */
    private long read(MovingTable table, String condition, @Nullable Map<String, Long> digests, Writer writer)
            throws SQLException {
        String items = table.rowText() + (digests == null ? "" : ", " + table.handleText() + ", " + table.digest());
        var values = new StringBuilder();
        List<String> handles = new ArrayList<>();
        var count = new AtomicLong();
        connections.on(
                source,
                from -> Jdbc.stream(from, dialect, table.select(items, condition), row -> {
                    values.append(values.isEmpty() ? "" : ",").append(required(row.getString(1), table));
                    count.incrementAndGet();
                    if (digests != null) {
                        handles.add(row.getString(2));
                        add(digests, row.getString(2), row.getString(3));
                    }
                    if (values.length() > STATEMENT_CHARACTERS) {
                        writer.write(values.toString(), handles);
                        values.setLength(0);
                        handles.clear();
                    }
                }));
        if (!values.isEmpty()) {
            writer.write(values.toString(), handles);
        }
        return count.get();
    }

    /** False if a unique value is taken. */
    private static boolean insert(Connection to, MovingTable table, String values) throws SQLException {
        try {
            Jdbc.execute(to, "insert" + table.into() + values);
            return true;
        } catch (SQLIntegrityConstraintViolationException taken) {
            return false;
        }
    }

    // A unique value may be held by an outdated copy, whose own change is still to come. It must not be by a resident.
    private void overwrite(Connection to, MovingTable table, String values, List<String> handles) throws SQLException {
        if (insert(to, table, values)) {
            return;
        }
        String residents = "select 1 from %s where %s and not (%s) limit 1"
                .formatted(table.name(), table.among(table.handle(), handles), table.moves(""));
        if (!dialect.moves().online() || Jdbc.stream(to, dialect, residents, row -> {})) {
            throw new RebalanceException(
                    "A row of %s on shard %s has the same primary key as another row on %s. Nothing was switched or deleted."
                            .formatted(table.table().name(), source, target),
                    "Give the table's rows ids that are unique over all shards. Then run it again, or cancel it.");
        }
        MySqlMoves.replace(to, table.into() + values);
    }

    private Map<String, Long> digests(Connection connection, MovingTable table, String condition) throws SQLException {
        Map<String, Long> digests = new HashMap<>();
        Jdbc.stream(connection, dialect, table.select(table.handleText() + ", " + table.digest(), condition), row -> {
            add(digests, row.getString(1), required(row.getString(2), table));
        });
        return digests;
    }

    // A sum, as rows without a primary key share their handle and come in any order.
    private static void add(Map<String, Long> digests, String handle, String digest) {
        digests.merge(handle, HexFormat.fromHexDigitsToLong(digest), Long::sum);
    }

    private String required(@Nullable String text, MovingTable table) {
        if (text == null) {
            throw new RebalanceException(
                    "A row of %s is too large to be read from shard %s."
                            .formatted(table.table().name(), source),
                    "Set max_allowed_packet on both shards to over twice the largest row, then run it again.");
        }
        return text;
    }
}
