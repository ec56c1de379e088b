package dev.snowshard.sharding.internal.merge;

import dev.snowshard.sharding.internal.plan.SortKey;
import dev.snowshard.sharding.internal.route.Merge;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The rows of several shards in the statement's order. It holds one row of each, and the caller reads a row from the
 * driver's own result, so every type converts as it would on one database.
 */
public final class MergedRows {
    private final List<ResultSet> shards;
    private final Merge.Rows merge;
    private final int columns;
    private final List<RowKey.Reader> readers = new ArrayList<>();
    private final Queue<Head> heads;
    private Head current;
    private boolean started;
    private boolean onRow;
    private long returned;

    /** A shard's result, on its first row that has not been merged yet. */
    private record Head(int shard, ResultSet rows, List<@Nullable Object> key) {}

    public MergedRows(List<ResultSet> shards, Merge.Rows merge, boolean h2) throws SQLException {
        this.shards = shards;
        this.merge = merge;
        ResultSetMetaData shape = shards.get(0).getMetaData();
        columns = shape.getColumnCount()
                - merge.order().stream().mapToInt(SortKey::columns).sum();
        int column = columns + 1;
        for (SortKey key : merge.order()) {
            readers.add(RowKey.reader(shape, column, key, h2));
            column += key.columns();
        }
        for (ResultSet other : shards) {
            if (other.getMetaData().getColumnCount() != shape.getColumnCount()) {
                throw new SQLTransientException(
                        "The shards give different columns, as a migration has not reached all of them yet. Run it again afterwards.",
                        "HY000");
            }
        }
        heads = new PriorityQueue<>(this::compare);
        current = new Head(0, shards.get(0), List.of());
    }

    /** How many columns the statement itself has. Those after them are sort keys. */
    public int columns() {
        return columns;
    }

    /** The result that is on the current row. */
    public ResultSet current() {
        return current.rows();
    }

    public long returned() {
        return returned;
    }

    public boolean next() throws SQLException {
        if (!started) {
            started = true;
            for (int i = 0; i < shards.size(); i++) {
                offer(i);
            }
            long skipped = 0;
            while (skipped < merge.offset() && step()) {
                skipped++;
            }
        }
        onRow = returned < merge.count() && step();
        returned += onRow ? 1 : 0;
        return onRow;
    }

    private boolean step() throws SQLException {
        if (onRow) {
            offer(current.shard());
        }
        Head least = heads.poll();
        onRow = least != null;
        if (least != null) {
            current = least;
        }
        return onRow;
    }

    private void offer(int shard) throws SQLException {
        ResultSet rows = shards.get(shard);
        if (rows.next()) {
            List<@Nullable Object> key = new ArrayList<>(readers.size());
            for (RowKey.Reader reader : readers) {
                key.add(reader.read(rows));
            }
            heads.add(new Head(shard, rows, key));
        }
    }

    // Ties go by shard, so that the pages of an incomplete order neither repeat nor skip rows more than one database's.
    private int compare(Head one, Head other) {
        for (int i = 0; i < readers.size(); i++) {
            int order = RowKey.compare(
                    one.key().get(i), other.key().get(i), merge.order().get(i));
            if (order != 0) {
                return order;
            }
        }
        return Integer.compare(one.shard(), other.shard());
    }

    /** All the rows of each result in turn. */
    public static MergedRows inTurn(List<ResultSet> results) throws SQLException {
        return new MergedRows(results, new Merge.Rows(List.of(), 0, Long.MAX_VALUE, false), false);
    }
}
