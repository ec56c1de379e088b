package dev.snowshard.id.internal.lease;

import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.id.IdLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CounterTest {
    private static final IdLayout LAYOUT = IdLayout.parse(null, null);
    private static final long NOW = World.START.toEpochMilli();
    private static final int SLOTS = 240;
    private static final int SHARE = 4096 / SLOTS;

    private final Counter counter = leased(LAYOUT, NOW + 1_000_000);

    @Test
    void aBurstWastesNoIdAndStopsOneSecondAhead() {
        long first = counter.next(NOW);
        long issued = 1 + countUntilRefused(() -> counter.next(NOW));

        assertThat(issued).isEqualTo(1001 * 4096 - LAYOUT.decode(first).sequence());
        assertThat(counter.next(NOW)).isEqualTo(Counter.WAIT);
        assertThat(countUntilRefused(() -> counter.next(NOW + 1))).isEqualTo(4096);
    }

    @Test
    void noIdIsStampedOutsideTheLease() {
        Counter brief = leased(LAYOUT, NOW + 2);
        LongSupplier mixed = () -> Math.min(brief.next(NOW - 5), brief.nextInSlot(NOW - 5, 3, SLOTS));

        assertThat(LongStream.generate(mixed).takeWhile(id -> id >= 0).map(CounterTest::millis))
                .containsOnly(NOW, NOW + 1, NOW + 2);
        assertThat(brief.next(NOW + 3)).isEqualTo(Counter.SPENT);
        assertThat(brief.nextInSlot(NOW + 3, 0, SLOTS)).isEqualTo(Counter.SPENT);
    }

    @Test
    void sealingReportsTheLatestIdAndStopsEverything() {
        long last = LongStream.generate(() -> counter.nextInSlot(NOW, 7, SLOTS))
                .limit(1_000)
                .max()
                .orElseThrow();

        assertThat(counter.seal()).isEqualTo(millis(last));
        assertThat(counter.next(NOW)).isEqualTo(Counter.SPENT);
        assertThat(counter.nextInSlot(NOW, 8, SLOTS)).isEqualTo(Counter.SPENT);
        assertThat(counter.nextInSlot(NOW, 1, 2)).isEqualTo(Counter.SPENT);
    }

    @Test
    void everySlotHasItsOwnShareAndLeavesRoomForPlainIds() {
        for (int slot = 0; slot < SLOTS; slot++) {
            int busy = slot;
            assertThat(countUntilRefused(() -> counter.nextInSlot(NOW, busy, SLOTS)))
                    .isGreaterThan(900 * SHARE);
        }
        assertThat(countUntilRefused(() -> counter.next(NOW))).isGreaterThan(90 * 4096);
    }

    @Test
    void atLowTrafficIdsRiseAcrossSlots() {
        var random = new Random(1);
        assertThat(LongStream.range(0, 2_000)
                        .map(i -> counter.nextInSlot(NOW + i / 10, random.nextInt(SLOTS), SLOTS))
                        .boxed())
                .isSorted();
    }

    @ParameterizedTest
    @CsvSource({"41/10/12,240", "41/10/10,1024", "41/4/8,240", "41/1/3,5", "41/10/12,1"})
    void anyMixOfCallsKeepsOrderAndNeverCollides(String widths, int slots) {
        Counter mixed = leased(IdLayout.parse(widths, null), NOW + 10_000_000);
        var random = new Random(slots);
        Set<Long> seen = new HashSet<>();
        long[] lastInSlot = new long[slots];
        long now = NOW;
        long highest = 0;
        long lastPlain = 0;
        mixed.nextInSlot(now, 0, slots);
        for (int i = 0; i < 50_000; i++) {
            now += random.nextInt(200) == 0 ? random.nextInt(40) : 0;
            int kind = random.nextInt(20);
            int slot = random.nextBoolean() ? 0 : random.nextInt(slots);
            long id = kind == 0 ? mixed.next(now) : mixed.nextInSlot(now, kind == 1 ? 2 : slot, kind == 1 ? 3 : slots);
            if (id == Counter.WAIT) {
                now++;
                continue;
            }
            assertThat(seen.add(id)).isTrue();
            if (kind == 0) {
                assertThat(id).isGreaterThan(highest);
                lastPlain = id;
            } else if (kind == 1) {
                assertThat(id % 3).isEqualTo(2);
            } else {
                assertThat(id % slots).isEqualTo(slot);
                assertThat(id).isGreaterThan(Math.max(lastInSlot[slot], lastPlain));
                lastInSlot[slot] = id;
            }
            highest = Math.max(highest, id);
        }
        assertThat(seen.size()).isGreaterThan(10_000);
    }

    @Test
    void racingThreadsNeverCollide() {
        var calls = new AtomicLong();
        ExecutorService threads = Executors.newFixedThreadPool(6);
        List<CompletableFuture<long[]>> work = new ArrayList<>();
        for (int slot : new int[] {-1, -1, 0, 0, 1, 2}) {
            LongSupplier call = () -> {
                long now = NOW + calls.incrementAndGet() / 5_000;
                return slot < 0 ? counter.next(now) : counter.nextInSlot(now, slot, 3);
            };
            work.add(CompletableFuture.supplyAsync(
                    () -> LongStream.generate(call)
                            .filter(id -> id != Counter.WAIT)
                            .limit(300_000)
                            .toArray(),
                    threads));
        }
        threads.shutdown();

        work.forEach(ids -> assertThat(ids.join()).isSorted());
        long[] all = work.stream()
                .flatMapToLong(ids -> Arrays.stream(ids.join()))
                .sorted()
                .toArray();
        assertThat(all[0]).isPositive();
        assertThat(IntStream.range(1, all.length).filter(i -> all[i] == all[i - 1]))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"2", "3", "4", "16"})
    void sparseIdsSpreadEvenlyInEachTable(int shards) {
        int rounds = 40_000;
        int[][] rows = new int[3][shards];
        for (int i = 0; i < rounds; i++) {
            long now = NOW + 10L * i;
            rows[0][(int) (counter.next(now) % shards)]++;
            rows[1][(int) (counter.next(now) % shards)]++;
            counter.nextInSlot(now, 7, SLOTS);
            rows[2][(int) (counter.next(now) % shards)]++;
        }
        assertThat(Arrays.stream(rows).flatMapToInt(Arrays::stream))
                .allSatisfy(
                        count -> assertThat(count * shards / (double) rounds).isBetween(0.85, 1.15));
    }

    private static Counter leased(IdLayout layout, long until) {
        var counter = new Counter(layout, 1, NOW - 1);
        counter.extendTo(until);
        return counter;
    }

    private static long countUntilRefused(LongSupplier ids) {
        return LongStream.generate(ids).takeWhile(id -> id >= 0).count();
    }

    private static long millis(long id) {
        return LAYOUT.decode(id).time().toEpochMilli();
    }
}
