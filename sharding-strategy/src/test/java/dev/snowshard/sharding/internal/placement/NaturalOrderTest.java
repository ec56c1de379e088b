package dev.snowshard.sharding.internal.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class NaturalOrderTest {
    @Test
    void ordersNumbersByValueAndTiesOnlyEqualNames() {
        List<String> names = List.of(
                "",
                "9",
                "10",
                "s",
                "s-1",
                "s0",
                "s01",
                "s1",
                "s1_2",
                "s1_10",
                "s2",
                "s10",
                "s99999999999999999999",
                "sa");
        for (int i = 0; i < names.size(); i++) {
            for (int j = 0; j < names.size(); j++) {
                assertThat(Integer.signum(NaturalOrder.NAMES.compare(names.get(i), names.get(j))))
                        .as("%s against %s", names.get(i), names.get(j))
                        .isEqualTo(Integer.compare(i, j));
            }
        }
    }
}
