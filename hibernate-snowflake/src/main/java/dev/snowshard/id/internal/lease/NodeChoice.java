package dev.snowshard.id.internal.lease;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.snowshard.id.IdSetupException;
import dev.snowshard.id.NodeRange;
import dev.snowshard.id.internal.lease.LeaseStore.Row;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The node that a generator should try to lease, with its row if it has one. */
record NodeChoice(int node, @Nullable Row previous) {
    private static final int HOLDERS_SHOWN = 16;

    /**
     * Prefers a node whose time has passed, then one never used. The last resorts are a node that a process with a
     * fixed number may come back for, and a freed one whose time is still to come, because its next holder has to stamp
     * ids ahead of the clock.
     *
     * @param lost the nodes that this claim has already failed to get
     */
    static NodeChoice among(List<Row> allRows, NodeRange nodes, Set<Integer> lost, long storeNow) {
        List<Row> rows = allRows.stream()
                .filter(row -> row.node() >= nodes.first() && row.node() <= nodes.last())
                .toList();
        List<Row> available = rows.stream()
                .filter(row -> !lost.contains(row.node()) && (row.isFree() || row.reservedUntil() < storeNow))
                .toList();
        return available.stream()
                .filter(row -> row.reservedUntil() < storeNow && !FixedNode.wrote(row))
                .findFirst()
                .map(NodeChoice::of)
                .or(() -> unused(rows, nodes, lost))
                .or(() -> available.stream()
                        .min(Comparator.comparingLong(Row::reservedUntil))
                        .map(NodeChoice::of))
                .orElseThrow(() -> allHeld(rows, nodes));
    }

    static int count(NodeRange nodes) {
        return nodes.last() - nodes.first() + 1;
    }

    /** Earlier holders may have issued ids up to this time. */
    long usedUntil() {
        return previous == null ? 0 : previous.reservedUntil();
    }

    private static NodeChoice of(Row row) {
        return new NodeChoice(row.node(), row);
    }

    private static Optional<NodeChoice> unused(List<Row> rows, NodeRange nodes, Set<Integer> lost) {
        Set<Integer> used = rows.stream().map(Row::node).collect(toSet());
        return IntStream.rangeClosed(nodes.first(), nodes.last())
                .filter(node -> !used.contains(node) && !lost.contains(node))
                .mapToObj(node -> new NodeChoice(node, null))
                .findFirst();
    }

    private static IdSetupException allHeld(List<Row> rows, NodeRange nodes) {
        String holders = rows.stream()
                .sorted(Comparator.comparingLong(Row::reservedUntil))
                .limit(HOLDERS_SHOWN)
                .map(row -> "node %s by %s until %s"
                        .formatted(row.node(), row.holder(), Instant.ofEpochMilli(row.reservedUntil())))
                .collect(joining(", ", "", rows.size() > HOLDERS_SHOWN ? ", and more" : ""));
        return new IdSetupException(
                "All %s nodes (%s) are leased: %s.".formatted(count(nodes), nodes, holders),
                "Stop one of these processes, or wait until the lease of a dead one ends.");
    }
}
