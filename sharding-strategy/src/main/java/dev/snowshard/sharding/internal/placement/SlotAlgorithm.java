package dev.snowshard.sharding.internal.placement;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.shardingsphere.sharding.api.sharding.complex.ComplexKeysShardingAlgorithm;
import org.apache.shardingsphere.sharding.api.sharding.complex.ComplexKeysShardingValue;

/** Routes one table by its key or by its id: value, to slot, to shard. */
final class SlotAlgorithm implements ComplexKeysShardingAlgorithm<Comparable<?>> {
    private final TableRule rule;
    private final SlotMap map;

    SlotAlgorithm(TableRule rule, SlotMap map) {
        this.rule = rule;
        this.map = map;
    }

    @Override
    public Collection<String> doSharding(Collection<String> shards, ComplexKeysShardingValue<Comparable<?>> values) {
        List<String> owners = new ArrayList<>();
        values.getColumnNameAndShardingValuesMap().forEach((column, keys) -> {
            Strategy strategy = requireNonNull(rule.strategyOf(column));
            keys.forEach(key -> owners.add(map.shardOf(strategy.slotOf(key, map.slots()))));
        });
        return owners;
    }
}
