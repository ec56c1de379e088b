package dev.snowshard.sharding.internal.placement;

import dev.snowshard.sharding.placement.Move;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The shard that owns each slot.
 *
 * @param owners shard names, by slot
 */
public record SlotMap(List<String> owners) {
    public static final int MAX_SLOTS = 4096;
    private static final int MIN_DEFAULT_SLOTS = 240;

    public SlotMap {
        owners = List.copyOf(owners);
    }

    /** A multiple of the shard count, so that a {@code modulo} row starts on shard {@code id % shards}. */
    public static int defaultSlots(int shards) {
        return (MIN_DEFAULT_SLOTS + shards - 1) / shards * shards;
    }

    public static SlotMap allOn(String shard, int slots) {
        return new SlotMap(Collections.nCopies(slots, shard));
    }

    /** Deals the slots out in turn, in natural name order, each to the shard that is furthest behind its share. */
    public static SlotMap deal(Map<String, Integer> weights, int slots) {
        List<String> shards = weights.keySet().stream()
                .filter(shard -> weights.getOrDefault(shard, 0) > 0)
                .sorted(NaturalOrder.NAMES)
                .toList();
        long[] weight = shards.stream().mapToLong(weights::get).toArray();
        long total = LongStream.of(weight).sum();
        long[] owed = new long[weight.length];
        List<String> owners = new ArrayList<>(slots);
        for (int slot = 0; slot < slots; slot++) {
            int next = 0;
            for (int i = 0; i < owed.length; i++) {
                owed[i] += weight[i];
                if (owed[i] > owed[next]) {
                    next = i;
                }
            }
            owed[next] -= total;
            owners.add(shards.get(next));
        }
        return new SlotMap(owners);
    }

    public int slots() {
        return owners.size();
    }

    public String shardOf(int slot) {
        return owners.get(slot);
    }

    public int slotsOn(String shard) {
        return Collections.frequency(owners, shard);
    }

    /** The shards that own a slot, in natural name order. */
    public List<String> shards() {
        return owners.stream().distinct().sorted(NaturalOrder.NAMES).toList();
    }

    public List<Integer> slotsOf(String shard) {
        return IntStream.range(0, slots())
                .filter(slot -> shardOf(slot).equals(shard))
                .boxed()
                .toList();
    }

    /** This map once the move has switched. */
    public SlotMap after(Move move) {
        List<String> next = new ArrayList<>(owners);
        move.slots().forEach(slot -> next.set(slot, move.target()));
        return new SlotMap(next);
    }
}
