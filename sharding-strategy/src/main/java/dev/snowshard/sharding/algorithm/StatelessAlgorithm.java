package dev.snowshard.sharding.algorithm;

import java.util.Collection;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.shardingsphere.infra.algorithm.core.exception.AlgorithmExecuteException;
import org.apache.shardingsphere.infra.algorithm.core.exception.AlgorithmInitializationException;
import org.apache.shardingsphere.sharding.api.sharding.standard.PreciseShardingValue;
import org.apache.shardingsphere.sharding.api.sharding.standard.RangeShardingValue;
import org.apache.shardingsphere.sharding.api.sharding.standard.StandardShardingAlgorithm;
import org.jspecify.annotations.Nullable;

/** The ShardingSphere side of both algorithms. An {@code IllegalArgumentException} below becomes its SQL error. */
abstract class StatelessAlgorithm implements StandardShardingAlgorithm<Comparable<?>> {
    /** Places keys on one set of nodes. */
    interface Placement {
        String nodeOf(@Nullable Object key);
    }

    // One instance serves every table that names it, and is offered each database's own tables in turn.
    private final Map<Set<String>, Placement> placements = new ConcurrentHashMap<>();

    abstract void configure(Properties props);

    abstract Placement placementOn(Set<String> nodes);

    @Override
    public void init(Properties props) {
        try {
            configure(props);
        } catch (IllegalArgumentException e) {
            throw new AlgorithmInitializationException(this, "%s", e.getMessage());
        }
        placements.clear();
    }

    @Override
    public String doSharding(Collection<String> targets, PreciseShardingValue<Comparable<?>> key) {
        try {
            return placement(targets).nodeOf(key.getValue());
        } catch (IllegalArgumentException e) {
            throw new AlgorithmExecuteException(
                    this, "cannot route by %s.%s: %s", key.getLogicTableName(), key.getColumnName(), e.getMessage());
        }
    }

    /** Neither algorithm keeps neighbouring keys together, so a range asks every node. */
    @Override
    public Collection<String> doSharding(Collection<String> targets, RangeShardingValue<Comparable<?>> range) {
        return targets;
    }

    private Placement placement(Collection<String> targets) {
        Set<String> nodes = targets instanceof Set<String> set ? set : Set.copyOf(targets);
        Placement known = placements.get(nodes);
        if (known != null) {
            return known;
        }
        if (nodes.isEmpty()) {
            throw new IllegalArgumentException("there are no nodes. List them in actualDataNodes");
        }
        return placements.computeIfAbsent(Set.copyOf(nodes), this::placementOn);
    }
}
