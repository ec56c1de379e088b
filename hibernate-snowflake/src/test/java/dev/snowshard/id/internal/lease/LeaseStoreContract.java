package dev.snowshard.id.internal.lease;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.id.IdLayout;
import dev.snowshard.id.IdSetupException;
import dev.snowshard.id.NodeRange;
import dev.snowshard.id.internal.lease.LeaseStore.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What every lease store must do. */
abstract class LeaseStoreContract {
    static final IdLayout DEFAULT = IdLayout.parse(null, null);
    private static final IdLayout EIGHT_NODES = IdLayout.parse("41/3/2", null);

    private final World world = new World();
    private Supplier<LeaseStore> stores;

    /** Makes an empty place, and returns a way to open it as separate processes would. */
    abstract Supplier<LeaseStore> newPlace();

    @BeforeEach
    void makePlace() {
        stores = newPlace();
    }

    @Test
    void everyWriteIsConditional() {
        LeaseStore store = stores.get();
        store.create();
        var first = new Row(3, "a", "one", 100);
        var second = new Row(3, "b", "two", 900);

        assertThat(store.insert(first)).isTrue();
        assertThat(store.insert(second)).isFalse();
        assertThat(store.extend(3, "b", 300)).isFalse();
        assertThat(store.extend(4, "a", 300)).isFalse();
        assertThat(store.extend(3, "a", 200)).isTrue();
        assertThat(store.extend(3, "a", 150)).isFalse();
        assertThat(store.replace(first, second)).isFalse();
        assertThat(store.replace(new Row(3, "c", "one", 200), second)).isFalse();
        assertThat(store.replace(new Row(3, "a", "one", 200), second)).isTrue();
        store.release(3, "a", 50);
        assertThat(store.rows()).containsExactly(second);
        store.release(3, "b", 500);
        assertThat(store.extend(3, "b", 1_000)).isFalse();
        assertThat(stores.get().rows()).containsExactly(new Row(3, LeaseStore.FREE, "two", 500));
    }

    @Test
    void theClockIsTheTimeOfDay() {
        LeaseStore store = stores.get();
        store.create();

        long before = System.currentTimeMillis();
        // A container's clock may be a little off; a mistaken zone is off by hours.
        assertThat(store.now()).isBetween(before - 60_000, System.currentTimeMillis() + 60_000);
    }

    @Test
    void fiveFirstStartsAtOnceGetFiveNodes() throws Exception {
        for (int round = 0; round < 3; round++) {
            stores = newPlace();
            assertThat(startTogether(
                            5,
                            () -> new LeasedGenerator(
                                    stores.get(), DEFAULT, NodeRange.parse("auto", DEFAULT), Ticker.SYSTEM)))
                    .containsExactlyInAnyOrder("0", "1", "2", "3", "4");
        }
    }

    @ParameterizedTest
    @CsvSource({"41/11/11,2026-01-01", "41/10/12,2026-06-01"})
    void aChangedLayoutOrEpochIsRefusedShowingBoth(String widths, String epoch) {
        firstId(stores.get(), DEFAULT);

        assertThatExceptionOfType(IdSetupException.class)
                .isThrownBy(() -> firstId(stores.get(), IdLayout.parse(widths, epoch)))
                .satisfies(e -> {
                    assertThat(e.problem())
                            .contains("configured as " + widths + " with epoch " + epoch)
                            .contains("made with 41/10/12 with epoch 2026-01-01T00:00:00Z");
                    assertThat(e.fix())
                            .isEqualTo("Set snowshard.id.layout to 41/10/12"
                                    + " and snowshard.id.epoch to 2026-01-01T00:00:00Z.");
                });
    }

    @Test
    void eightNodesServeFiftyRestartsAndANinthProcessIsRefusedNamingTheHolders() throws Exception {
        List<Long> ids = new ArrayList<>();
        for (int restart = 0; restart < 50; restart++) {
            runBriefly(NodeRange.parse("auto", EIGHT_NODES), restart % 3 == 0, ids);
            world.pass(Duration.ofSeconds(2));
        }
        assertThat(ids).hasSize(5_000).doesNotHaveDuplicates();
        world.pass(Duration.ofSeconds(30));

        List<String> outcomes = startTogether(
                9,
                () -> new LeasedGenerator(
                        world.over(stores.get()), EIGHT_NODES, NodeRange.parse("auto", EIGHT_NODES), world));
        Collections.sort(outcomes);
        assertThat(outcomes).startsWith("0", "1", "2", "3", "4", "5", "6", "7");
        assertThat(outcomes.get(8))
                .contains(
                        "All 8 nodes (0-7) are leased",
                        "node 7 by " + ProcessHandle.current().pid() + "@");
    }

    @Test
    void aFixedNodeRestartsAboveItsOldIdsThoughKilledWithEveryClockSetBack() {
        List<Long> ids = new ArrayList<>();
        for (int restart = 0; restart < 4; restart++) {
            runBriefly(new NodeRange(5, 5), restart % 2 == 0, ids);
            world.storeClockError = world.localClockError = Duration.ofSeconds(-10L * (restart + 1));
        }
        assertThat(ids)
                .isSorted()
                .doesNotHaveDuplicates()
                .allMatch(id -> EIGHT_NODES.decode(id).node() == 5);
    }

    @Test
    void aRangeKeepsToItsNodes() {
        List<Long> ids = new ArrayList<>();
        runBriefly(NodeRange.parse("auto", EIGHT_NODES), false, new ArrayList<>());
        runBriefly(new NodeRange(5, 6), true, ids);
        runBriefly(new NodeRange(5, 6), true, ids);

        assertThat(ids.stream().map(id -> EIGHT_NODES.decode(id).node()).distinct())
                .containsExactly(5, 6);
        assertThatThrownBy(() -> runBriefly(new NodeRange(5, 6), true, ids))
                .hasMessageContaining("All 2 nodes (5-6) are leased");
    }

    static long firstId(LeaseStore store, IdLayout layout) {
        try (var generator = new LeasedGenerator(store, layout, NodeRange.parse("auto", layout), Ticker.SYSTEM)) {
            return generator.next();
        }
    }

    private void runBriefly(NodeRange nodes, boolean killed, List<Long> ids) {
        var timeline = new Timeline(world);
        var lease = new Lease(world.over(stores.get()), EIGHT_NODES, nodes, world, timeline);
        lease.renew();
        LongStream.generate(() -> lease.counter().next(timeline.now()))
                .limit(100)
                .forEach(ids::add);
        if (!killed) {
            lease.release();
        }
    }

    /** The node of each, or its refusal. */
    private static List<String> startTogether(int count, Supplier<LeasedGenerator> generators) throws Exception {
        var together = new CyclicBarrier(count);
        Callable<String> start = () -> {
            try (LeasedGenerator generator = generators.get()) {
                together.await();
                try {
                    return String.valueOf(
                            generator.layout().decode(generator.next()).node());
                } catch (IdSetupException e) {
                    return e.getMessage();
                } finally {
                    together.await();
                }
            }
        };
        ExecutorService threads = Executors.newFixedThreadPool(count);
        List<Future<String>> results = threads.invokeAll(Collections.nCopies(count, start));
        threads.shutdown();
        List<String> outcomes = new ArrayList<>();
        for (Future<String> result : results) {
            outcomes.add(result.get());
        }
        return outcomes;
    }
}
