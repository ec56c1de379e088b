package dev.snowshard.id.internal.lease;

import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.id.IdGenerator;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SimulationTest {
    private static final int STEPS = 2_000;

    private final Logger log = Logger.getLogger(IdGenerator.class.getName());

    @BeforeEach
    void silence() {
        log.setLevel(Level.OFF);
    }

    @AfterEach
    void restore() {
        log.setLevel(null);
    }

    @Test
    void noHistoryRepeatsAnId() {
        assertSound(200);
    }

    @Test
    @Tag("soak")
    void noHistoryAmongManyMoreRepeatsAnId() {
        assertSound(10_000);
    }

    @Test
    void withoutTheRangeComparisonIdsRepeat() {
        assertThat(IntStream.range(0, 200).anyMatch(seed -> new Simulation(seed, false, STEPS).duplicates > 0))
                .isTrue();
    }

    private static void assertSound(int seeds) {
        long issued = 0;
        for (int seed = 0; seed < seeds; seed++) {
            var run = new Simulation(seed, true, STEPS);
            assertThat(run.duplicates).as("duplicates with seed %s", seed).isZero();
            assertThat(run.outOfOrder).as("falling ids with seed %s", seed).isZero();
            issued += run.issued.size();
        }
        assertThat(issued).isGreaterThan(seeds * 5_000L);
    }
}
