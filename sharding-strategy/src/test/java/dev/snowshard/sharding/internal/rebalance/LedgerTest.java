package dev.snowshard.sharding.internal.rebalance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.sharding.move.ClusterStatus;
import dev.snowshard.testing.ChildJvm;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Two application processes write and count while the cluster goes from 4 to 5 to 3 shards. */
// On a thread of its own, as a read from a hung process cannot be interrupted.
@Timeout(value = 10, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LedgerTest {
    private static final String FOUR = "1,1,1,1,0";
    private static final String FIVE = "1,1,1,1,1";
    private static final String THREE = "1,1,1,0,0";

    private final Random random = new Random(Long.getLong("seed", 6));
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<ChildJvm> movers = new ArrayList<>();
    private final List<Ledger> ledgers = new ArrayList<>();
    private final List<Future<?>> running = new ArrayList<>();
    private final Map<String, Integer> faults = new TreeMap<>();
    private Fixture cluster;

    @BeforeEach
    void createShards() {
        cluster = new Fixture(
                Engine.MYSQL,
                5,
                Actor.RULES,
                "create table note (id bigint primary key, box bigint not null, clerk int not null, score bigint not null, key (clerk))",
                "create table tally (clerk int primary key, total bigint not null)");
        cluster.update("insert into tally values (1, 0), (2, 0)");
        cluster.update(IntStream.range(0, 2_000)
                .mapToObj(id -> "(%1$d, %1$d, 0, 7)".formatted(id))
                .collect(joining(",", "insert into note values ", "")));
    }

    @AfterEach
    void stopEverything() {
        ledgers.forEach(Ledger::stop);
        ledgers.forEach(ledger -> ledger.process().close());
        movers.forEach(ChildJvm::close);
        threads.shutdownNow();
        cluster.close();
    }

    @Test
    void nothingIsLostDoubledOrMisplacedUnderKillsAndFreezes() throws Exception {
        startClerks("clerk");
        rebalanceWithAnInstanceFrozenThroughout(FIVE);
        rebalance(THREE, 4);
        audit();
        assertThat(cluster.resharding().status().shards())
                .extracting(ClusterStatus.ShardStatus::slots)
                .containsExactly(80, 80, 80, 0, 0);
    }

    @Test
    @Tag("soak")
    @Timeout(value = 60, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void norOverManyRebalances() throws Exception {
        startClerks("clerk");
        for (int round = 0; round < 3; round++) {
            for (String weights : List.of(FIVE, THREE, FOUR)) {
                rebalance(weights, 10);
            }
        }
        audit();
    }

    @Test
    void withoutTheFenceTheLedgerIsBroken() {
        assertThatThrownBy(() -> {
                    startClerks("unfenced");
                    for (String weights : List.of(FIVE, THREE, FIVE, THREE)) {
                        rebalance(weights, 0);
                    }
                    audit();
                })
                .satisfies(failure -> assertThat(failure instanceof ExecutionException ? failure.getCause() : failure)
                        .isInstanceOf(Ledger.WrongRows.class));
    }

    private void startClerks(String role) throws Exception {
        for (int clerk = 1; clerk <= 2; clerk++) {
            ledgers.add(new Ledger(clerk, arguments(role, FOUR)));
            running.add(threads.submit(ledgers.get(clerk - 1)));
        }
        while (ledgers.stream().anyMatch(ledger -> ledger.acknowledged() < 100)) {
            pause(100);
        }
    }

    private void rebalanceWithAnInstanceFrozenThroughout(String weights) throws Exception {
        ledgers.get(0).process().signal("STOP");
        rebalance(weights, 0);
        ledgers.get(0).process().signal("CONT");
    }

    private void rebalance(String weights, int faultCount) throws Exception {
        ChildJvm mover = startMover(weights);
        for (int i = 0; i < faultCount && mover.alive(); i++) {
            pause(500 + random.nextInt(2_000));
            ChildJvm clerk = ledgers.get(random.nextInt(2)).process();
            String fault = List.of(
                            "mover killed",
                            "instance frozen",
                            "mover frozen, and a second started",
                            "instance killed",
                            "mover frozen")
                    .get(faults.values().stream().mapToInt(count -> count).sum() % 5);
            faults.merge(fault, 1, Integer::sum);
            ChildJvm victim = fault.startsWith("mover") ? mover : clerk;
            victim.signal(fault.contains("killed") ? "KILL" : "STOP");
            if (fault.equals("mover killed") || fault.endsWith("started")) {
                mover = startMover(weights);
            }
            if (fault.contains("frozen")) {
                pause(200 + random.nextInt(3_500));
                victim.signal("CONT");
            }
        }
        for (int restarts = 0; ; restarts++) {
            while (mover.alive()) {
                pause(100);
            }
            if ("done".equals(mover.readLine())) {
                return;
            }
            // The frozen one may have woken last, and taken over.
            assertThat(restarts).as("movers that failed by themselves").isLessThan(2);
            mover = startMover(weights);
        }
    }

    private ChildJvm startMover(String weights) {
        movers.add(new ChildJvm(Actor.class, arguments("mover", weights)));
        return movers.get(movers.size() - 1);
    }

    /** Fails as soon as a ledger has. */
    private void pause(long millis) throws Exception {
        Thread.sleep(millis);
        for (Future<?> ledger : running) {
            if (ledger.isDone()) {
                ledger.get();
            }
        }
    }

    private void audit() throws Exception {
        ledgers.forEach(Ledger::stop);
        List<String> expected = new ArrayList<>(
                IntStream.range(0, 2_000).mapToObj(id -> id + "=7").toList());
        for (int i = 0; i < ledgers.size(); i++) {
            running.get(i).get();
            ledgers.get(i).state().notes().forEach((id, score) -> expected.add(id + "=" + score));
        }
        Ledger.checkRows(
                "all rows",
                cluster.raw("select concat(id, '=', score) from note"),
                expected.stream().sorted().toList());
        assertThat(cluster.resharding().verify()).isEmpty();
        System.out.printf(
                "%d acknowledged, %d to be retried, under %s%n",
                ledgers.stream().mapToLong(Ledger::acknowledged).sum(),
                ledgers.stream().mapToInt(Ledger::retries).sum(),
                faults);
    }

    private List<String> arguments(String role, String weights) {
        return Stream.concat(
                        Stream.of(role, weights), cluster.databases().stream().map(Database::url))
                .toList();
    }
}
