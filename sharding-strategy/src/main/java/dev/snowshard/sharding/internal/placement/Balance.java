package dev.snowshard.sharding.internal.placement;

import dev.snowshard.sharding.placement.Move;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Works out the fewest slots that have to change shards for each shard to have its share. */
public final class Balance {
    private Balance() {}

    /** The moves, in the order in which to make them. An owner with no weight gives all its slots away. */
    public static List<Move> moves(SlotMap map, Map<String, Integer> weights) {
        Map<String, Integer> shares = shares(map, weights);
        Map<String, Integer> wanted = new TreeMap<>(NaturalOrder.NAMES);
        shares.forEach((shard, share) -> wanted.put(shard, Math.max(0, share - map.slotsOn(shard))));
        List<Move> moves = new ArrayList<>();
        for (String source : map.shards()) {
            List<Integer> own = new ArrayList<>(map.slotsOf(source));
            for (Map.Entry<String, Integer> target : wanted.entrySet()) {
                int count = Math.min(target.getValue(), own.size() - shares.getOrDefault(source, 0));
                if (count > 0) {
                    List<Integer> given = evenlySpaced(own, count);
                    own.removeAll(Set.copyOf(given));
                    target.setValue(target.getValue() - count);
                    moves.add(new Move(source, target.getKey(), given, Move.Phase.COPYING));
                }
            }
        }
        return moves;
    }

    /** Each exact share, rounded down or up. Rounding up goes first to the shards that already have that slot. */
    private static Map<String, Integer> shares(SlotMap map, Map<String, Integer> weights) {
        long total = weights.values().stream().mapToLong(weight -> weight).sum();
        Map<String, Integer> shares = new HashMap<>();
        Map<String, Long> remainders = new HashMap<>();
        weights.forEach((shard, weight) -> {
            shares.put(shard, (int) ((long) map.slots() * weight / total));
            remainders.put(shard, (long) map.slots() * weight % total);
        });
        int left =
                map.slots() - shares.values().stream().mapToInt(share -> share).sum();
        weights.keySet().stream()
                .filter(shard -> remainders.getOrDefault(shard, 0L) > 0)
                .sorted(Comparator.comparing((String shard) -> map.slotsOn(shard) <= shares.getOrDefault(shard, 0))
                        .thenComparingLong(shard -> -remainders.getOrDefault(shard, 0L))
                        .thenComparing(NaturalOrder.NAMES))
                .limit(left)
                .toList()
                .forEach(shard -> shares.merge(shard, 1, Integer::sum));
        return shares;
    }

    private static List<Integer> evenlySpaced(List<Integer> slots, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> slots.get(i * slots.size() / count))
                .toList();
    }
}
