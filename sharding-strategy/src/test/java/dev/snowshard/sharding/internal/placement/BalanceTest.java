package dev.snowshard.sharding.internal.placement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.sharding.placement.Move;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BalanceTest {
    private static Map<String, Integer> weights(int... weights) {
        return IntStream.range(0, weights.length).boxed().collect(Collectors.toMap(i -> "s" + i, i -> weights[i]));
    }

    @Test
    void aFifthShardTakesAFifthOfTheSlots() {
        List<Move> moves = Balance.moves(SlotMap.deal(weights(1, 1, 1, 1), 240), weights(1, 1, 1, 1, 1));

        assertThat(moves)
                .extracting(Move::toString)
                .containsExactly(
                        "12 slots from s0 to s4",
                        "12 slots from s1 to s4",
                        "12 slots from s2 to s4",
                        "12 slots from s3 to s4");
    }

    @Test
    void anyChangeOfWeightsMovesTheFewestSlotsAndEndsWithinOneOfEachShare() {
        var random = new Random(6);
        for (int round = 0; round < 500; round++) {
            int slots = 1 + random.nextInt(300);
            int[] before = random.ints(6, 0, 4).toArray();
            int[] after = random.ints(6, 0, 4).toArray();
            before[0]++;
            after[random.nextInt(6)]++;
            SlotMap map = SlotMap.deal(weights(before), slots);
            int total = IntStream.of(after).sum();
            int overCeilings = 0;
            int underFloors = 0;
            for (int i = 0; i < after.length; i++) {
                double share = (double) slots * after[i] / total;
                overCeilings += Math.max(0, map.slotsOn("s" + i) - (int) Math.ceil(share));
                underFloors += Math.max(0, (int) share - map.slotsOn("s" + i));
            }

            // One move at a time, as a rebalance that is resumed after each does.
            int moved = 0;
            for (List<Move> moves = Balance.moves(map, weights(after));
                    !moves.isEmpty();
                    moves = Balance.moves(map, weights(after))) {
                moved += moves.get(0).slots().size();
                map = map.after(moves.get(0));
            }

            assertThat(moved).isEqualTo(Math.max(overCeilings, underFloors));
            for (int i = 0; i < after.length; i++) {
                assertThat(Math.abs(map.slotsOn("s" + i) - (double) slots * after[i] / total))
                        .isLessThan(1);
            }
        }
    }
}
