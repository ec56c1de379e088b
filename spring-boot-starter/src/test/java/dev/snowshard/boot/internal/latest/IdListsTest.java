package dev.snowshard.boot.internal.latest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.snowshard.boot.internal.latest.IdLists.Addition;
import dev.snowshard.testing.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** The lists on a real Redis, with a set of numbers for the shards. */
class IdListsTest {
    private static final int LENGTH = 5;
    private static LettuceConnectionFactory connections;
    private static StoredLists stored;

    private final TreeSet<Long> committed = new TreeSet<>(Comparator.reverseOrder());
    private final AtomicInteger rebuilds = new AtomicInteger();
    private final String cluster = UUID.randomUUID().toString();
    private final IdLists lists = listsOf(cluster);

    @BeforeAll
    static void connect() {
        connections = new LettuceConnectionFactory(
                RedisServer.shared().host(), RedisServer.shared().port());
        connections.start();
        stored = new StoredLists(new StringRedisTemplate(connections));
        stored.flush();
    }

    @AfterAll
    static void disconnect() {
        if (connections != null) {
            connections.destroy();
        }
    }

    @AfterEach
    void close() {
        lists.close();
        stored.flush();
    }

    private static IdLists listsOf(String cluster) {
        // A busy machine must not pass for a Redis that is down.
        var link = new GuardedRedis(ConfiguredRedis.scriptOn(connections), 30_000);
        var lists = new IdLists(
                link, cluster, System.nanoTime() - Duration.ofHours(1).toNanos());
        link.connect();
        return lists;
    }

    private void add(Long... ids) {
        lists.add(List.of(new Addition("list", LENGTH, List.of(ids))));
    }

    private List<Long> newest() {
        rebuilds.incrementAndGet();
        return committed.stream().limit(LENGTH + 1).toList();
    }

    private ListedIds read(Long before, Supplier<List<Long>> shards) {
        return lists.read("list", LENGTH, before, 100, shards);
    }

    private ListedIds read() {
        return read(null, this::newest);
    }

    /** A rebuild that has read the shards by the time of the event. */
    private void rebuildDuring(Runnable event) {
        read(null, () -> {
            List<Long> seen = newest();
            event.run();
            return seen;
        });
    }

    @Test
    void idsThatNoDoubleTellsApartKeepTheirOrder() {
        read();
        add(Long.MAX_VALUE - 1, -1L, Long.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE - 2, Long.MAX_VALUE);

        assertThat(read())
                .isEqualTo(new ListedIds(
                        List.of(Long.MAX_VALUE, Long.MAX_VALUE - 1, Long.MAX_VALUE - 2, -1L, Long.MIN_VALUE), true));
        assertThat(read(Long.MAX_VALUE - 2, this::newest).ids()).containsExactly(-1L, Long.MIN_VALUE);
    }

    @Test
    void aTrimmedListDoesNotClaimToBeWhole() {
        read();
        add(10L, 20L, 30L, 40L, 50L, 60L, 70L);
        add(5L);

        assertThat(read()).isEqualTo(new ListedIds(List.of(70L, 60L, 50L, 40L, 30L), false));
        assertThat(read(15L, this::newest)).isEqualTo(ListedIds.UNKNOWN);
        assertThat(rebuilds).hasValue(1);
    }

    @Test
    void addsAloneDoNotMakeAList() {
        committed.addAll(List.of(1L, 2L));
        add(2L);

        assertThat(read()).isEqualTo(new ListedIds(List.of(2L, 1L), true));
    }

    @Test
    void aRebuildKeepsWhatWritersAddedBeforeAndDuringIt() {
        committed.add(1L);
        add(2L);
        rebuildDuring(() -> add(3L));

        assertThat(read().ids()).containsExactly(3L, 2L, 1L);
        assertThat(rebuilds).hasValue(1);
    }

    @Test
    void aRebuildAcrossAFlushIsThrownAway() {
        rebuildDuring(() -> {
            committed.add(1L);
            add(1L);
            stored.flush();
        });

        assertThat(read().ids()).containsExactly(1L);
    }

    @Test
    void oneReaderRebuildsUntilItTakesTooLong() {
        var meanwhile = new AtomicReference<ListedIds>();
        rebuildDuring(() -> {
            committed.add(1L);
            meanwhile.set(read());
            stored.age(11);
            read();
        });

        assertThat(meanwhile).hasValue(ListedIds.UNKNOWN);
        assertThat(rebuilds).hasValue(2);
        assertThat(stored.ids()).as("what the later rebuild found").containsExactly(1L);
    }

    @Test
    void aLaterRebuildDropsIdsOfNoRowAndRegainsTheirRoom() {
        committed.add(1L);
        add(1L, 2L, 3L, 4L, 5L, 6L, 7L);
        stored.age(62);
        read();

        assertThat(read()).isEqualTo(new ListedIds(List.of(1L), true));
    }

    @Test
    void aListIsTrustedForLessThanAMinute() {
        read();
        committed.add(1L);

        stored.age(45);
        assertThat(read().ids()).isEmpty();
        stored.age(11);
        assertThat(read().ids()).containsExactly(1L);
    }

    @Test
    void aReaderDoesNotWaitForASlowRebuildWhichStillCounts() {
        var shards = new CompletableFuture<List<Long>>();

        assertThat(read(null, shards::join)).isEqualTo(ListedIds.UNKNOWN);
        shards.complete(List.of(7L));
        await().pollInterval(Duration.ofMillis(10)).until(() -> read().ids().equals(List.of(7L)));
    }

    @Test
    void clustersDoNotShareListsAndEveryListExpires() {
        read();
        add(1L);
        try (IdLists other = listsOf("other")) {
            assertThat(other.read("list", LENGTH, null, 100, List::of).ids()).isEmpty();
        }

        assertThat(read().ids()).containsExactly(1L);
        assertThat(stored.keys())
                .hasSize(2)
                .allSatisfy(key -> assertThat(stored.redis().getExpire(key)).isBetween(100L, 120L));
    }

    @Test
    void aHugeTransactionAddsItsIdsEarlyAndCutsTheListAboveTheRest() {
        List<GuardedRedis.Call> calls = Collections.synchronizedList(new ArrayList<>());
        try (var recorded = new IdLists(new GuardedRedis(call -> "" + calls.add(call)), cluster, System.nanoTime())) {
            var wide = new PendingIds(recorded);
            for (int list = 0; list <= 10_000; list++) {
                wide.add("list" + list, LENGTH, 1);
            }
            assertThat(calls).hasSize(10_000);
            assertThat(wide.owes("list0")).isTrue();
        }

        read();
        var deep = new PendingIds(lists);
        for (long id = 1; id <= 50; id++) {
            deep.add("list", LENGTH, id);
        }
        deep.beforeCompletion();
        assertThat(read()).isEqualTo(new ListedIds(List.of(50L, 49L, 48L, 47L, 46L), false));
    }

    /** Writers take their three steps at random moments: between rebuilds, inside them, and across flushes. */
    @Test
    void noInterleavingLeavesOutARowWhoseWriterHasReturned() {
        var random = new Random(2027);
        List<Long> added = new ArrayList<>();
        List<Long> unannounced = new ArrayList<>();
        Runnable step = () -> {
            int choice = random.nextInt(40);
            if (choice < 8) {
                added.add((long) random.nextInt(40));
                add(added.get(added.size() - 1));
            } else if (choice < 18 && !added.isEmpty()) {
                Long id = added.remove(random.nextInt(added.size()));
                if (choice > 8) {
                    committed.add(id);
                    unannounced.add(id);
                }
            } else if (choice < 28 && !unannounced.isEmpty()) {
                add(unannounced.remove(random.nextInt(unannounced.size())));
            } else if (choice >= 28 && choice < 36) {
                committed.stream().skip(random.nextInt(8)).findFirst().ifPresent(committed::remove);
            } else if (choice == 36) {
                stored.flush();
            } else if (choice > 36) {
                stored.age(62);
            }
        };
        int checked = 0;
        for (int round = 0; round < 600; round++) {
            step.run();
            int before = rebuilds.get();
            long cursor = random.nextInt(60);
            ListedIds stretch = read(cursor, () -> {
                step.run();
                List<Long> seen = newest();
                random.ints(3).forEach(_ -> step.run());
                return seen;
            });
            if (rebuilds.get() == before) {
                long lowest = stretch.last()
                        ? 0
                        : stretch.ids().stream().min(Long::compare).orElse(cursor);
                List<Long> owed = committed.stream()
                        .filter(id -> id < cursor && id >= lowest && !unannounced.contains(id))
                        .toList();
                assertThat(stretch.ids()).as("round %d", round).containsAll(owed);
                checked += owed.size();
            }
        }
        assertThat(checked).isGreaterThan(300);
        assertThat(rebuilds).hasValueGreaterThan(30);
    }
}
