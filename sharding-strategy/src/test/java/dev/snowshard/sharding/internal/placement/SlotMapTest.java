package dev.snowshard.sharding.internal.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlotMapTest {

    @ParameterizedTest
    @CsvSource({"1,240", "4,240", "7,245", "12,240", "32,256", "300,300"})
    void equalShardsTakeTheSlotsInNaturalNameOrder(int shards, int slots) {
        Map<String, Integer> weights =
                IntStream.range(0, shards).boxed().collect(Collectors.toMap(i -> "s" + i, i -> 5));

        SlotMap map = SlotMap.deal(weights, SlotMap.defaultSlots(shards));

        assertThat(map.owners())
                .isEqualTo(IntStream.range(0, slots)
                        .mapToObj(slot -> "s" + slot % shards)
                        .toList());
    }

    @Test
    void eachShardGetsItsShareToWithinOneSlot() {
        var random = new Random(3);
        for (int round = 0; round < 500; round++) {
            Map<String, Integer> weights = new HashMap<>(Map.of("first", 1));
            IntStream.range(0, random.nextInt(16)).forEach(i -> weights.put("s" + i, random.nextInt(10)));
            double total = weights.values().stream().mapToInt(weight -> weight).sum();
            int slots = 1 + random.nextInt(1000);

            SlotMap map = SlotMap.deal(weights, slots);

            weights.forEach((shard, weight) -> assertThat(Math.abs(map.slotsOn(shard) - slots * weight / total))
                    .as("%s of %s in %d slots", shard, weights, slots)
                    .isLessThan(1));
        }
    }
}
