package dev.snowshard.sharding.internal.rebalance;

import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.dialect.mysql.MySqlMoves;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Copies, compares and deletes the moving rows of some tables, a chunk at a time. It holds a few megabytes of them. */
final class TableTransfer {
    private static final int CHUNK = 10_000;
    private static final int COPY_CHUNK = 100_000;

    private final MoverConnections connections;
    private final Dialect dialect;
    private final ProgressThrottle throttle;
    private final String source;
    private final String target;
    private final List<MovingTable> tables;
    private final RowCopier copier;

    @FunctionalInterface
    private interface Chunk {
        void work(MovingTable table, String range) throws SQLException;
    }

    TableTransfer(
            MoverConnections connections,
            ProgressThrottle throttle,
            String source,
            String target,
            List<MovingTable> tables) {
        this.connections = connections;
        dialect = connections.dialect();
        this.throttle = throttle;
        this.source = source;
        this.target = target;
        this.tables = tables;
        copier = new RowCopier(connections, source, target);
    }

    List<MovingTable> tables() {
        return tables;
    }

    /**
     * Copies in bulk. What it gets wrong, because rows change meanwhile or a try is repeated, {@link #compare} mends.
     *
     * @param resumed whether to skip the chunks of which the target has rows
     */
    void copy(boolean resumed) throws SQLException {
        refreshStatistics(source);
        // In long chunks, as the source reads ahead while the target writes only within one.
        eachChunk(source, throttle.chunk(COPY_CHUNK), (table, range) -> {
            long there = resumed
                    ? Long.parseLong(connections.on(target, to -> Jdbc.text(to, table.select("count(*)", range))))
                    : 0;
            throttle.copied(there > 0 ? there : copier.copy(table, range), there == 0);
        });
        refreshStatistics(target);
    }

    /** Compares every row's contents, and copies again those that differ. */
    void compare() throws SQLException {
        eachChunk(source, throttle.chunk(CHUNK), (table, range) -> {
            RowCopier.Comparison comparison = copier.compare(table, range);
            for (List<String> some : RowCopier.batches(comparison.differing())) {
                repair(repair -> repair.rewrite(table, some));
            }
            throttle.compared(comparison.handles());
        });
    }

    void remove(String shard) throws SQLException {
        refreshStatistics(shard);
        eachChunk(shard, throttle.chunk(CHUNK), (table, range) -> {
            for (List<String> some : RowCopier.batches(handles(shard, table, range))) {
                throttle.deleted(connections.on(shard, connection -> Jdbc.execute(connection, table.delete(some))));
            }
        });
    }

    /** Runs a repair in one transaction on the target: a retry could not tell what half of one had left to do. */
    void repair(Consumer<CopyRepair> work) throws SQLException {
        connections.on(target, to -> {
            to.setAutoCommit(false);
            var repair = new CopyRepair(copier, dialect, to, tables);
            work.accept(repair);
            repair.run();
            to.commit();
            to.setAutoCommit(true);
            return true;
        });
    }

    private void eachChunk(String shard, int rows, Chunk chunk) throws SQLException {
        for (MovingTable table : tables) {
            List<String> start = List.of();
            do {
                List<String> after = start;
                start = connections.retrying(() -> {
                    List<String> end = connections.on(shard, connection -> table.endOfChunk(connection, after, rows));
                    chunk.work(table, table.between(after, end));
                    return end;
                });
                // On H2 the application is waiting, so the rest comes between two moves.
                if (dialect.moves().online()) {
                    throttle.rest();
                }
            } while (!start.isEmpty());
        }
    }

    private void refreshStatistics(String shard) throws SQLException {
        for (MovingTable table : dialect.moves().online() ? tables : List.<MovingTable>of()) {
            connections.call(shard, connection -> MySqlMoves.refreshStatistics(connection, table.name()));
        }
    }

    private List<String> handles(String shard, MovingTable table, String condition) throws SQLException {
        Set<String> handles = new LinkedHashSet<>();
        connections.on(
                shard,
                connection -> Jdbc.stream(connection, dialect, table.select(table.handleText(), condition), row -> {
                    handles.add(row.getString(1));
                }));
        return List.copyOf(handles);
    }
}
