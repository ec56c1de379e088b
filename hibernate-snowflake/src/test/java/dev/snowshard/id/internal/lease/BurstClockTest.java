package dev.snowshard.id.internal.lease;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.management.ThreadMXBean;
import dev.snowshard.id.IdGenerator;
import dev.snowshard.id.IdLayout;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BurstClockTest {
    private static final IdLayout DEFAULT = IdLayout.parse(null, null);

    private final World world = new World();
    private final LeasedGenerator generator = world.generator(DEFAULT);

    private final Timeline timeline = new Timeline(world);
    private final BurstClock clock = new BurstClock(timeline, DEFAULT, true);

    @BeforeEach
    void setTime() {
        timeline.advanceTo(world.trueTime());
    }

    @AfterEach
    void close() {
        clock.close();
        generator.close();
    }

    @Test
    void aSharedReadingFollowsTheClockThoughNoMoreIdsAreIssued() {
        for (Duration pause : List.of(Duration.ofMillis(3), Duration.ofHours(1), Duration.ofMillis(60))) {
            LongStream.range(0, 1_000).forEach(clock::issued);
            world.pass(pause);
            await().pollInterval(Duration.ofMillis(5)).until(() -> clock.now() == timeline.now());
        }
    }

    @Test
    void atLowTrafficEveryIdReadsTheClock() {
        for (long id = 0; id < 2_000; id++) {
            clock.issued(id);
            world.pass(Duration.ofMillis(1));
            assertThat(clock.now()).isEqualTo(timeline.now());
        }
    }

    @Test
    void idsOfABusyGeneratorKeepUpWithRealTime(@TempDir Path locks) {
        try (IdGenerator real = IdGenerator.leasedFrom(locks, DEFAULT)) {
            LongStream.range(0, 10_000).forEach(i -> real.next());
            Instant later = Instant.now().plusMillis(30);
            await().pollInterval(Duration.ofMillis(20))
                    .atMost(Duration.ofSeconds(1))
                    .until(() -> DEFAULT.decode(real.next()).time().isAfter(later));
        }
    }

    @Test
    void anIdAllocatesNothing() {
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        issue(10_000);
        long before = threads.getCurrentThreadAllocatedBytes();
        issue(1_000_000);

        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(1_000);
    }

    private void issue(int count) {
        for (int i = 0; i < count; i++) {
            generator.next();
        }
    }
}
