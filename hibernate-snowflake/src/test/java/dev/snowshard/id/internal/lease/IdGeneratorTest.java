package dev.snowshard.id.internal.lease;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.id.IdGenerator;
import dev.snowshard.id.IdLayout;
import dev.snowshard.id.IdSetupException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IdGeneratorTest {
    private static final IdLayout DEFAULT = IdLayout.parse(null, null);

    private final World world = new World();
    private final LeasedGenerator generator = world.generator(DEFAULT);

    @AfterEach
    void close() {
        generator.close();
    }

    @ParameterizedTest
    @ValueSource(longs = {5, 1_000, 10_000, 3_600_000})
    void idsKeepRisingWithoutAWaitWhenClocksStepBack(long millis) {
        List<Long> ids = new ArrayList<>();
        for (int second = 0; second < 200; second++) {
            ids.add(generator.next());
            world.pass(Duration.ofSeconds(1));
            if (second % 20 == 0) {
                world.localClockError = world.localClockError.minusMillis(millis);
            } else if (second % 30 == 0) {
                world.storeClockError = world.localClockError;
            }
        }
        assertThat(ids).isSorted().doesNotHaveDuplicates();
        assertThat(DEFAULT.decode(generator.next()).time()).isEqualTo(world.trueTime());
        assertThat(world.pauses()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 240})
    void aThousandRowsNeedNoWaitHoweverManySlotsTheyFallIn(int slotsUsed) {
        for (int row = 0; row < 1_000; row++) {
            int slot = row * 77 % slotsUsed;
            assertThat(generator.nextInSlot(slot, 240) % 240).isEqualTo(slot);
        }
        assertThat(world.pauses()).isZero();
    }

    @Test
    void pastTheBurstAllowanceItWaitsForTheClock() {
        try (LeasedGenerator narrow = world.generator(IdLayout.parse("41/10/2", null))) {
            long last = LongStream.generate(narrow::next).limit(6_000).max().orElseThrow();

            assertThat(world.pauses()).isBetween(499L, 500L);
            assertThat(narrow.layout().decode(last).time())
                    .isEqualTo(world.trueTime().plusSeconds(1));
        }
    }

    @Test
    void aBulkCallKeepsOrderAndWaitsOnlyPastTheBurstAllowance() {
        try (LeasedGenerator narrow = world.generator(IdLayout.parse("41/10/2", null))) {
            List<Long> ids = new ArrayList<>(List.of(narrow.nextInSlot(1, 3)));
            LongStream.of(narrow.next(3_000)).forEach(ids::add);
            assertThat(world.pauses()).isZero();
            LongStream.of(narrow.next(3_000)).forEach(ids::add);
            ids.add(narrow.next());

            assertThat(ids).hasSize(6_002).isSorted().doesNotHaveDuplicates();
            assertThat(narrow.status().lead()).isEqualTo(Duration.ofSeconds(1));
            assertThat(narrow.next(0)).isEmpty();
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> narrow.next(-1))
                    .withMessageContaining("0 or more");
        }
    }

    @Test
    @Timeout(30)
    void theStatusFollowsTheLease() throws InterruptedException {
        assertThat(generator.status().node()).isEmpty();
        generator.start();
        generator.next(5 * 4096 + 1);
        assertThat(generator.status())
                .isEqualTo(new IdGenerator.Status(
                        OptionalInt.of(0), Duration.ofSeconds(30), Duration.ofMillis(5), 0, null));
        generator.next(1_000 * 4096);
        assertThat(generator.status().waits()).isOne();

        world.storeIsDown = true;
        world.pass(Duration.ofSeconds(30));
        while (generator.status().renewalFailure() == null) {
            Thread.sleep(20);
        }
        assertThat(generator.status())
                .isEqualTo(new IdGenerator.Status(
                        OptionalInt.empty(), Duration.ZERO, Duration.ZERO, 1, "connection refused"));
    }

    @Test
    @Timeout(30)
    void theLeaseIsExtendedInTheBackground() throws InterruptedException {
        generator.start();
        long first = world.store().rows().get(0).reservedUntil();
        world.pass(Duration.ofSeconds(10));
        while (world.store().rows().get(0).reservedUntil() == first) {
            Thread.sleep(20);
        }
        assertThat(world.store().rows().get(0).reservedUntil()).isGreaterThan(first + 10_000);
    }

    @Test
    void anOutageOutlastingTheLeaseFailsClearlyAndHealsByItself() {
        generator.start();
        world.storeIsDown = true;
        world.pass(Duration.ofSeconds(29));
        long last = generator.next();
        world.pass(Duration.ofSeconds(1));

        assertThatIllegalStateException()
                .isThrownBy(generator::next)
                .withMessageContainingAll("snowshard_lease", "connection refused", "Check that it is reachable");
        world.storeIsDown = false;
        assertThat(generator.next()).isGreaterThan(last);
    }

    @Test
    void theLayoutsLastMillisecondIsUsedAndThenItIsAnError() {
        long epoch = World.START.toEpochMilli() - (1L << 40) + 1;
        List<Long> ids = new ArrayList<>();
        try (LeasedGenerator ending = world.generator(IdLayout.parse("40/11/12", String.valueOf(epoch)))) {
            assertThatThrownBy(
                            () -> LongStream.generate(ending::next).limit(5_000).forEach(ids::add))
                    .isInstanceOf(IdSetupException.class)
                    .hasMessageContainingAll("ended at 2030-01-01T00:00:00Z", "more time bits");
        }
        assertThat(ids).isNotEmpty().allMatch(id -> id >>> 23 == (1L << 40) - 1);
    }

    @Test
    void theEndOfTheLayoutIsAnnouncedAYearAhead() {
        List<String> log = new ArrayList<>();
        Handler handler = new StreamHandler() {
            @Override
            public synchronized void publish(LogRecord entry) {
                log.add(entry.getLevel() + " " + entry.getMessage());
            }
        };
        Logger logger = Logger.getLogger(IdGenerator.class.getName());
        logger.addHandler(handler);
        try (LeasedGenerator ending = world.generator(IdLayout.parse("37/10/12", "2027-01-01"))) {
            ending.next();
            assertThat(log).noneMatch(line -> line.contains("ends at"));
            world.pass(Duration.ofDays(150));
            ending.next();
            assertThat(log).anyMatch(line -> line.matches("WARNING Id layout 37/10/12 .* ends at 2031-05-.*"));
        } finally {
            logger.removeHandler(handler);
        }
    }

    @Test
    void anEpochInTheFutureIsRefusedAndNotStored() {
        try (LeasedGenerator early = world.generator(IdLayout.parse(null, "2062-01-01"))) {
            assertThatThrownBy(early::next)
                    .isInstanceOf(IdSetupException.class)
                    .hasMessageContainingAll("before the ids' epoch 2062-01-01T00:00:00Z", "snowshard.id.epoch");
        }
        assertThat(generator.next()).isPositive();
    }

    @Test
    void nothingIsTouchedBeforeTheStartAndASecondStartTakesNoSecondLease() {
        IdGenerator.leasedFrom(world.database.dataSource(), DEFAULT).close();
        assertThat(world.database.count("information_schema.tables where table_schema = 'PUBLIC'"))
                .isZero();

        generator.start();
        generator.start();
        assertThat(world.store().rows()).hasSize(1);
    }

    @Test
    void aClosedGeneratorIssuesNothingEvenIfTheStoreMissedTheRelease() {
        generator.next();
        world.storeIsDown = true;
        generator.close();
        world.storeIsDown = false;

        assertThatIllegalStateException().isThrownBy(generator::next).withMessageContaining("is closed");
        assertThatIllegalStateException().isThrownBy(generator::start).withMessageContaining("is closed");
    }

    @Test
    void impossibleSlotsAreRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> generator.nextInSlot(240, 240))
                .withMessage("There is no slot 240 among 240 slots. Pass a slot from 0 to slots - 1.");
        assertThatThrownBy(() -> generator.nextInSlot(0, 4097))
                .isInstanceOf(IdSetupException.class)
                .hasMessageContainingAll("4096 ids in a millisecond", "4097 slots", "Use fewer slots");
    }
}
