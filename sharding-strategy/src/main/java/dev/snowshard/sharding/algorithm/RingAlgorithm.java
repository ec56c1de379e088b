package dev.snowshard.sharding.algorithm;

import dev.snowshard.sharding.internal.placement.KeyHash;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;

/**
 * {@code SNOWSHARD_RING}: consistent hashing. Adding or removing a node moves only keys to or from that node.
 *
 * <p>Properties: {@code hash} ({@code crc32} or {@code time33}), {@code virtual-nodes} (points per unit of weight),
 * {@code weights} (a map that names every node) and {@code identify-by} ({@code name}, or {@code suffix} for binding
 * tables). A change to any of them moves keys.
 */
public final class RingAlgorithm extends StatelessAlgorithm {
    // A node's share varies by 1 / sqrt(points), here 1.1%. So 6% over the mean is five deviations, whatever the names.
    private static final int DEFAULT_VIRTUAL_NODES = 8192;

    private enum IdentifyBy {
        NAME,
        SUFFIX
    }

    private KeyHash hash = KeyHash.CRC32;
    private int virtualNodes = DEFAULT_VIRTUAL_NODES;
    private Map<String, Integer> weights = Map.of();
    private IdentifyBy identifyBy = IdentifyBy.NAME;

    @Override
    public String getType() {
        return "SNOWSHARD_RING";
    }

    /**
     * ShardingSphere binds tables only when this is equal for them. Rings over {@code order_0} and {@code item_0}
     * differ unless nodes are known by suffix, and a bound join would miss rows.
     */
    @Override
    public Optional<String> getAlgorithmStructure(String dataNodePrefix, String shardingColumn) {
        String labels = identifyBy == IdentifyBy.NAME ? dataNodePrefix : "";
        return Optional.of(List.of(getType(), hash, virtualNodes, weights, identifyBy, labels)
                .toString());
    }

    @Override
    void configure(Properties given) {
        var props = new Props(given, List.of("hash", "virtual-nodes", "weights", "identify-by"));
        hash = props.choice("hash", KeyHash.CRC32);
        virtualNodes = props.positive("virtual-nodes", DEFAULT_VIRTUAL_NODES);
        weights = props.positivesByName("weights");
        identifyBy = props.choice("identify-by", IdentifyBy.NAME);
        // The nodes are known only at the first statement, but one that is too big alone can be refused now.
        Ring.checkedSize((long) virtualNodes * weights.values().stream().reduce(1, Math::max));
    }

    @Override
    Placement placementOn(Set<String> names) {
        Map<String, Ring.Node> nodes = new HashMap<>();
        for (String name : names.stream().sorted().toList()) {
            String label = label(name);
            Ring.Node twin = nodes.put(label, new Ring.Node(name, label, (long) virtualNodes * weight(label)));
            if (twin != null) {
                throw new IllegalArgumentException(
                        twin.name() + " and " + name + " are both known as '" + label + "' on the ring. Rename one");
            }
        }
        var ring = new Ring(hash, nodes.values());
        return key -> ring.nodeOf(Keys.text(key));
    }

    private String label(String name) {
        if (identifyBy == IdentifyBy.NAME) {
            return name.toLowerCase(Locale.ROOT);
        }
        String suffix = name.replaceFirst("^.*\\D", "");
        if (suffix.isEmpty()) {
            throw new IllegalArgumentException(
                    "'identify-by' is 'suffix', but " + name + " does not end in a number. Rename it, or use 'name'");
        }
        return suffix;
    }

    // A weight for an unknown node may be meant for another database's tables. So a misspelt name is caught
    // from the other side: by the node it leaves without a weight.
    private int weight(String label) {
        Integer weight = weights.get(label);
        if (weight == null && !weights.isEmpty()) {
            throw new IllegalArgumentException("'weights' names " + weights.keySet() + " but not " + label
                    + ". Give every node a weight, and check the spelling");
        }
        return weight == null ? 1 : weight;
    }
}
