package dev.snowshard.sharding.sql;

import dev.snowshard.sharding.internal.placement.SlotColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What a statement's conditions prove about where its rows are.
 *
 * <p>Each use of a sharded table is one bit. A link says: once the uses on its left hold only rows of some slots, rows
 * of other slots can be taken out of the uses on its right, and the answer stays the same. An anchor says the same of
 * the slots of given values. So when the links lead from one anchor to every use, that anchor's shards have all the
 * rows. When they lead from a table that drives the FROM clause, each joined row is made on exactly one shard.
 */
final class Colocation {
    private final List<String> uses = new ArrayList<>();
    private final List<Link> links = new ArrayList<>();
    private final List<Anchor> anchors = new ArrayList<>();

    private record Link(long from, long to) {}

    /** One value that a slot column is compared with. */
    record Pin(SlotColumn column, Value value) {}

    /** The rows that matter in these uses match one of the pins. */
    record Anchor(long uses, List<Pin> pins) {}

    long addUse(String table) {
        if (uses.size() == Long.SIZE) {
            throw new Refusal("it uses sharded tables more than " + Long.SIZE + " times", "Split it");
        }
        uses.add(table);
        return 1L << (uses.size() - 1);
    }

    void link(long from, long to) {
        links.add(new Link(from, to));
    }

    void anchor(Anchor anchor) {
        anchors.add(anchor);
    }

    List<Anchor> anchors() {
        return anchors;
    }

    boolean leadsToAll(long start) {
        return Long.bitCount(reach(start)) == uses.size();
    }

    /** The tables that the links do not lead to. */
    Set<String> missedFrom(long start) {
        return tables(~reach(start));
    }

    Set<String> tables(long bits) {
        return IntStream.range(0, uses.size())
                .filter(i -> (bits >>> i & 1) != 0)
                .mapToObj(uses::get)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private long reach(long start) {
        long reached = start;
        for (long before = 0; before != reached; ) {
            before = reached;
            for (Link link : links) {
                if ((link.from() & ~reached) == 0) {
                    reached |= link.to();
                }
            }
        }
        return reached;
    }
}
