package dev.snowshard.sharding;

import dev.snowshard.sharding.internal.ShardedDataSource;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.placement.Topology;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Asks about the shards, and works on them one at a time. */
public final class Shards {
    private final ShardedDataSource source;
    private final SlotIds ids;

    /** Makes an id with {@code id % slots == slot}. */
    @FunctionalInterface
    public interface SlotIds {
        long next(int slot, int slots);
    }

    public Shards(ShardedDataSource source, SlotIds ids) {
        this.source = source;
        this.ids = ids;
    }

    /** The shards that hold rows, the home shard first. */
    public List<String> names() {
        return source.topology().serving();
    }

    /**
     * Runs the work once for each shard, in turn, and gives its results by shard. Meanwhile this thread's statements see
     * that shard's rows only, and none is refused for its shape. Inserts, key changes and writes to tables that are not
     * sharded are routed and checked as always. While a rebalance moves rows, its statements fail as retryable.
     */
    public <T extends @Nullable Object> Map<String, T> onEach(Function<String, T> work) {
        Map<String, T> results = new LinkedHashMap<>();
        Topology topology = source.storedTopology();
        for (String shard : topology.serving()) {
            results.put(shard, source.cluster().on(shard, topology.version(), () -> work.apply(shard)));
        }
        return results;
    }

    /** The shards that this thread's statements reach while the work runs. */
    public Set<String> reachedBy(Runnable work) {
        return source.cluster().reachedBy(work);
    }

    /**
     * The shard of the rows that have this key.
     *
     * @throws IllegalArgumentException if the table is not sharded, or the key is not of its key's type
     */
    public String shardOf(String table, Object key) {
        return source.topology().map().shardOf(slotOf(table, key));
    }

    /** An id for a new row with this key, for inserts that do not go through {@code @SnowflakeId}. */
    public long newId(String table, Object key) {
        return ids.next(slotOf(table, key), source.topology().map().slots());
    }

    private int slotOf(String table, Object key) {
        SlotColumn column = source.keyOf(table);
        Comparable<?> value = column.type().keyOf(key);
        if (value == null) {
            throw new IllegalArgumentException("Key %s holds values of type %s, and a %s is not one."
                    .formatted(column, column.type(), key.getClass().getName()));
        }
        return column.strategy().slotOf(value, source.topology().map().slots());
    }
}
