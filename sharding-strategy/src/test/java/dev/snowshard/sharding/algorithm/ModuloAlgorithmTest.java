package dev.snowshard.sharding.algorithm;

import static dev.snowshard.sharding.algorithm.Algorithms.modulo;
import static dev.snowshard.sharding.algorithm.Algorithms.nodes;
import static dev.snowshard.sharding.algorithm.Algorithms.route;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ModuloAlgorithmTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 7})
    void takesTheFloorModInNaturalNameOrder(int divisor) {
        var random = new Random(1);
        var algorithm = modulo("divisor", "" + divisor);
        List<String> shuffled = new ArrayList<>(nodes("s%d", 12));
        Collections.shuffle(shuffled, random);
        List<Long> keys = new ArrayList<>(List.of(0L, -1L, Long.MIN_VALUE, Long.MAX_VALUE));
        random.longs(1000).forEach(keys::add);

        for (long key : keys) {
            String expected = "s" + Math.floorMod(Math.floorDiv(key, divisor), 12);
            for (Comparable<?> form :
                    List.<Comparable<?>>of(key, BigInteger.valueOf(key), BigDecimal.valueOf(key), "" + key)) {
                assertThat(route(algorithm, shuffled, form)).isEqualTo(expected);
            }
        }
    }

    @Test
    void routesKeysBeyondTheRangeOfLong() {
        assertThat(route(modulo(), nodes("s%d", 10), new BigInteger("18446744073709551615")))
                .isEqualTo("s5");
    }

    @Test
    void refusesKeysThatAreNotWholeNumbers() {
        for (Comparable<?> key : List.<Comparable<?>>of(new UUID(1, 2), "general", "", 1.5, new BigDecimal("42.01"))) {
            assertThatThrownBy(() -> route(modulo(), nodes("s%d", 2), key))
                    .hasMessageContainingAll(
                            "post.board_id", "'" + key + "' is not a whole number", "use SNOWSHARD_RING");
        }
    }

    @Test
    void refusesPropertiesOfOtherAlgorithms() {
        assertThatThrownBy(() -> modulo("sharding-count", "4"))
                .hasMessageContaining("no property 'sharding-count'. Use one of [divisor]");
    }
}
