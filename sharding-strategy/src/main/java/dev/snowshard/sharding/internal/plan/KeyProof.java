package dev.snowshard.sharding.internal.plan;

import dev.snowshard.sharding.internal.placement.SlotColumn;
import java.util.Comparator;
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
 *
 * @param uses the table of each bit
 */
public record KeyProof(List<String> uses, List<Link> links, List<Anchor> anchors) {

    /** From some uses to others. */
    public record Link(long from, long to) {}

    /** One value that a slot column is compared with. */
    public record Pin(SlotColumn column, Value value) {
        @Override
        public String toString() {
            return column + " = " + value;
        }
    }

    /** The rows that matter in these uses match one of the pins. */
    public record Anchor(long uses, List<Pin> pins) {}

    public boolean leadsToAll(long start) {
        return Long.bitCount(reach(start)) == uses.size();
    }

    /** The anchors that each confine the whole statement, those with the fewest values first. */
    public List<Anchor> covering() {
        return anchors.stream()
                .filter(anchor -> leadsToAll(anchor.uses()))
                .sorted(Comparator.comparingInt(anchor -> anchor.pins().size()))
                .toList();
    }

    /** The tables that the links do not lead to. */
    public Set<String> missedFrom(long start) {
        return tables(~reach(start));
    }

    public Set<String> tables(long bits) {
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
