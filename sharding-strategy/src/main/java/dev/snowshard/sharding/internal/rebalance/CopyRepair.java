package dev.snowshard.sharding.internal.rebalance;

import static java.util.stream.Collectors.joining;

import dev.snowshard.sharding.internal.catalog.Literals;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;

/**
 * Rewrites copies on the target, and follows their foreign keys down, within the caller's transaction.
 *
 * <p>A write to a broadcast table cascades on the target too, where an outdated copy leads it to rows that it does not
 * reach on the source. Only that copy's own change is in the log. So wherever rewriting a row makes a referenced value
 * come or go, the rows that refer to the value are compared, and those that differ are rewritten in turn.
 */
final class CopyRepair {
    private final RowCopier copier;
    private final Dialect dialect;
    private final Connection target;
    private final List<MovingTable> tables;
    private final Queue<Rows> outdated = new ArrayDeque<>();
    private final Map<Cascade, Set<String>> doubtful = new LinkedHashMap<>();

    private record Rows(MovingTable table, List<String> handles) {}

    /** With its row's handle, as a value that passes to another row has come and gone too. */
    private record Referenced(Cascade cascade, String handle, String value) {}

    CopyRepair(RowCopier copier, Dialect dialect, Connection target, List<MovingTable> tables) {
        this.copier = copier;
        this.dialect = dialect;
        this.target = target;
        this.tables = tables;
    }

    /** Notes rows to be copied again. */
    void rewrite(MovingTable table, List<String> handles) {
        RowCopier.batches(handles).forEach(some -> outdated.add(new Rows(table, some)));
    }

    /** Notes that the rows that refer to this tuple may differ. */
    void checkChildren(Cascade cascade, String value) {
        doubtful.computeIfAbsent(cascade, _ -> new LinkedHashSet<>()).add(value);
    }

    void run() throws SQLException {
        while (!outdated.isEmpty() || !doubtful.isEmpty()) {
            if (outdated.isEmpty()) {
                compareChildren(doubtful.keySet().iterator().next());
            } else {
                copyAgain(outdated.remove());
            }
        }
    }

    private void compareChildren(Cascade cascade) throws SQLException {
        for (List<String> values : RowCopier.batches(List.copyOf(doubtful.getOrDefault(cascade, Set.of())))) {
            rewrite(
                    cascade.child(),
                    copier.compare(cascade.child(), cascade.refersTo(values)).differing());
        }
        doubtful.remove(cascade);
    }

    private void copyAgain(Rows rows) throws SQLException {
        List<Cascade> cascades = Cascade.from(rows.table().table(), tables);
        Set<Referenced> before = referenced(rows, cascades);
        copier.replace(target, rows.table(), rows.handles());
        for (Referenced now : referenced(rows, cascades)) {
            if (!before.remove(now)) {
                checkChildren(now.cascade(), now.value());
            }
        }
        before.forEach(gone -> checkChildren(gone.cascade(), gone.value()));
    }

    // With locks, so that a cascade that is not committed yet is waited for, and none comes between the two readings.
    private Set<Referenced> referenced(Rows rows, List<Cascade> cascades) throws SQLException {
        Set<Referenced> found = new HashSet<>();
        if (!cascades.isEmpty()) {
            MovingTable table = rows.table();
            String items = cascades.stream()
                    .map(cascade -> Literals.tuple(dialect, cascade.referenced()))
                    .collect(joining(", ", table.handleText() + ", ", ""));
            String sql = table.select(items, table.among(table.handle(), rows.handles())) + " for update";
            Jdbc.stream(target, dialect, sql, row -> {
                for (int i = 0; i < cascades.size(); i++) {
                    found.add(new Referenced(cascades.get(i), row.getString(1), row.getString(2 + i)));
                }
            });
        }
        return found;
    }
}
