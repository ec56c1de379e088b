package dev.snowshard.sharding.algorithm;

import dev.snowshard.sharding.internal.placement.KeyHash;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** A consistent-hash ring. Point i of a node lies at the hash of {@code label#i}; a key takes the next point clockwise. */
final class Ring {
    private static final int MAX_POINTS = 1 << 22;

    private static final int NODE_BITS = 31;

    /** A database or table. Its label, which no other node of the ring has, decides where its points lie. */
    record Node(String name, String label, long points) {}

    private final KeyHash hash;
    private final List<Node> nodes;

    // Sorted, each a position followed by an index into nodes. Points that collide all stay, in label order, so
    // the same node wins whichever others come and go.
    private final long[] points;

    Ring(KeyHash hash, Collection<Node> unordered) {
        this.hash = hash;
        nodes = unordered.stream().sorted(Comparator.comparing(Node::label)).toList();
        points = new long[checkedSize(nodes.stream().mapToLong(Node::points).sum())];
        int filled = 0;
        for (int index = 0; index < nodes.size(); index++) {
            Node node = nodes.get(index);
            for (long point = 0; point < node.points(); point++) {
                points[filled++] = (hash.position(node.label() + "#" + point) << NODE_BITS) | index;
            }
        }
        Arrays.sort(points);
    }

    static int checkedSize(long points) {
        if (points > MAX_POINTS) {
            throw new IllegalArgumentException("a ring holds at most " + MAX_POINTS + " points, and " + points
                    + " were asked for. Lower 'virtual-nodes' or 'weights'");
        }
        return (int) points;
    }

    String nodeOf(String keyText) {
        int found = Arrays.binarySearch(points, hash.position(keyText) << NODE_BITS);
        int next = found >= 0 ? found : -found - 1;
        long point = points[next == points.length ? 0 : next];
        return nodes.get((int) point & Integer.MAX_VALUE).name();
    }
}
