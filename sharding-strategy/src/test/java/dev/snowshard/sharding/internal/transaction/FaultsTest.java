package dev.snowshard.sharding.internal.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.snowshard.sharding.internal.transaction.Bank.Outcome;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.MySqlProcess;
import dev.snowshard.testing.MySqlServer;
import dev.snowshard.testing.Relay;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Real faults at each step of a commit, on a MySQL server for each shard. A bystander instance does the recovery. */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class FaultsTest {
    private static final Duration RECOVERY = Duration.ofSeconds(15);
    private static final List<MySqlProcess> SERVERS = new ArrayList<>();
    private static final List<Relay> RELAYS = new ArrayList<>();
    private static final AtomicLong TRANSFERS = new AtomicLong();
    private static List<Database> shards;
    private static Bank bystander;
    private static Teller teller;

    enum Fault {
        CONNECTION_LOST,
        PROCESS_KILLED,
        PROCESS_FROZEN,
        SERVER_KILLED
    }

    /** The steps of a transfer from shard 0, which decides, to shard 1. */
    enum Step {
        START(1, "xa start"),
        WRITE(1, "insert into entry"),
        PROPOSE(0, "true, connection_id"),
        END(1, "xa end"),
        PREPARE(1, "xa prepare"),
        COMMIT_POINT(0, "(?i)commit$"),
        COMMIT_BRANCH(1, "xa commit");

        private final int shard;
        private final String statement;

        Step(int shard, String statement) {
            this.shard = shard;
            this.statement = statement;
        }
    }

    @BeforeAll
    static void start() throws IOException {
        SERVERS.addAll(Stream.of(0, 1)
                .parallel()
                .map(i -> new MySqlProcess(MySqlServer.OPTIONS))
                .toList());
        SERVERS.forEach(server -> server.root().execute("create database bank"));
        shards = Bank.create(SERVERS.stream()
                .map(server -> new Database(server.root().url() + "bank", "root", ""))
                .toList());
        for (Database shard : shards) {
            RELAYS.add(new Relay(shard));
        }
        bystander = new Bank(shards);
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable part : Stream.of(Stream.of(teller, bystander), RELAYS.stream(), SERVERS.stream())
                .<AutoCloseable>flatMap(parts -> parts)
                .filter(Objects::nonNull)
                .toList()) {
            part.close();
        }
    }

    static Stream<Arguments> everyStep(Fault... faults) {
        return Stream.of(faults)
                .flatMap(fault -> Stream.of(Step.values())
                        .flatMap(step -> Stream.of(Arguments.of(fault, step, false), Arguments.of(fault, step, true))));
    }

    static Stream<Arguments> quick() {
        return Stream.concat(
                everyStep(Fault.CONNECTION_LOST),
                Stream.of(
                        Arguments.of(Fault.PROCESS_FROZEN, Step.COMMIT_POINT, false),
                        Arguments.of(Fault.SERVER_KILLED, Step.COMMIT_POINT, true),
                        Arguments.of(Fault.PROCESS_KILLED, Step.COMMIT_BRANCH, false)));
    }

    static Stream<Arguments> slow() {
        return everyStep(Fault.PROCESS_KILLED, Fault.PROCESS_FROZEN, Fault.SERVER_KILLED);
    }

    @Tag("soak")
    @ParameterizedTest
    @MethodSource("slow")
    void everyFaultAtEveryStepLeavesBothRowsOrNeither(Fault fault, Step step, boolean atReply) throws IOException {
        aFaultLeavesBothRowsOrNeither(fault, step, atReply);
    }

    @ParameterizedTest
    @MethodSource("quick")
    void aFaultLeavesBothRowsOrNeither(Fault fault, Step step, boolean atReply) throws IOException {
        teller = teller != null && teller.alive() ? teller : newTeller();
        await().atMost(Duration.ofSeconds(30))
                .until(() -> teller.transfer(TRANSFERS.incrementAndGet(), 0, 1) == Outcome.COMMITTED);
        var struck = new CompletableFuture<Boolean>();
        RELAYS.get(step.shard).at(step.statement, atReply, () -> {
            struck.completeAsync(() -> strike(fault, teller, step.shard, true), Runnable::run);
            return struck.join();
        });
        long transfer = TRANSFERS.incrementAndGet();

        Outcome told = teller.transfer(transfer, 0, 1);

        assertThat(struck).succeedsWithin(RECOVERY);
        if (fault == Fault.SERVER_KILLED) {
            SERVERS.get(step.shard).start();
        }
        awaitSettled();
        boolean pastCommitPoint = step == Step.COMMIT_BRANCH || (step == Step.COMMIT_POINT && atReply);
        boolean applied = Bank.audit(shards, Map.of(transfer, told)).contains(transfer);
        if (pastCommitPoint || fault != Fault.PROCESS_FROZEN) {
            assertThat(applied).isEqualTo(pastCommitPoint);
        }
        if (fault != Fault.PROCESS_KILLED) {
            // One that slept between its last prepare and its commit finds no trace of either outcome.
            boolean overslept = fault == Fault.PROCESS_FROZEN && step == (atReply ? Step.PREPARE : Step.COMMIT_POINT);
            assertThat(told == Outcome.UNKNOWN)
                    .isEqualTo(overslept || (fault == Fault.SERVER_KILLED && step == Step.COMMIT_POINT));
        }
    }

    /** Says whether the message that was held up goes on. */
    private static boolean strike(Fault fault, Teller victim, int shard, boolean untilCleanedUp) {
        switch (fault) {
            case CONNECTION_LOST -> {}
            case PROCESS_KILLED -> victim.close();
            case SERVER_KILLED -> SERVERS.get(shard).kill();
            case PROCESS_FROZEN -> {
                victim.signal("STOP");
                try {
                    // It wakes to a world in which every trace of its transaction may be gone.
                    await().pollDelay(Duration.ofSeconds(untilCleanedUp ? 0 : 5))
                            .atMost(RECOVERY)
                            .until(() -> !untilCleanedUp || Bank.prepared(shards) + Bank.decisions(shards) == 0);
                } finally {
                    victim.signal("CONT");
                }
            }
        }
        return fault == Fault.PROCESS_FROZEN;
    }

    private static void awaitSettled() {
        await().atMost(RECOVERY).until(() -> Bank.prepared(shards) == 0);
    }

    private static Teller newTeller() throws IOException {
        for (int attempt = 0; attempt < 20; attempt++) {
            var started = new Teller(RELAYS);
            if (started.awaitReady()) {
                return started;
            }
            started.close();
        }
        throw new IllegalStateException("No teller starts");
    }

    @Test
    void aFewHundredTransfersWithRandomFaultsKeepTheBooks() throws Exception {
        runBank(300, List.of(Fault.CONNECTION_LOST, Fault.PROCESS_KILLED, Fault.CONNECTION_LOST));
    }

    @Test
    @Tag("soak")
    void tenThousandTransfersWithRandomFaultsKeepTheBooks() throws Exception {
        var random = new Random(5);
        runBank(
                10_000,
                Stream.generate(() -> Fault.values()[Math.max(0, random.nextInt(6) - 2)])
                        .limit(30)
                        .toList());
    }

    /** Two processes make the transfers, and the faults are spread evenly among them. */
    private static void runBank(int transfers, List<Fault> faults) throws Exception {
        Map<Long, Outcome> told = new ConcurrentHashMap<>();
        var tellers = new java.util.concurrent.atomic.AtomicReferenceArray<Teller>(2);
        var committed = new AtomicInteger();
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Future<?>> running = new ArrayList<>();
        try {
            for (int i = 0; i < 2; i++) {
                int own = i;
                tellers.set(own, newTeller());
                running.add(threads.submit(() -> {
                    var random = new Random(own);
                    while (committed.get() < transfers
                            && !Thread.currentThread().isInterrupted()) {
                        if (!tellers.get(own).alive()) {
                            tellers.set(own, newTeller());
                        }
                        long transfer = TRANSFERS.incrementAndGet();
                        int from = random.nextInt(Bank.ACCOUNTS);
                        Outcome outcome = tellers.get(own)
                                .transfer(transfer, from, (from + 1 + 2 * random.nextInt(50)) % Bank.ACCOUNTS);
                        told.put(transfer, outcome);
                        committed.addAndGet(outcome == Outcome.COMMITTED ? 1 : 0);
                        Thread.sleep(outcome == Outcome.COMMITTED ? 0 : 50);
                    }
                    return null;
                }));
            }
            var random = new Random(transfers);
            for (int i = 0; i < faults.size(); i++) {
                int due = transfers * i / (faults.size() + 1);
                await().atMost(Duration.ofMinutes(2))
                        .pollInterval(Duration.ofMillis(10))
                        .until(() -> committed.get() >= due);
                Fault fault = faults.get(i);
                int shard = random.nextInt(2);
                Teller victim = tellers.get(random.nextInt(2));
                var struck = new CompletableFuture<Boolean>();
                RELAYS.get(shard)
                        .at(
                                Step.values()[random.nextInt(Step.values().length)].statement,
                                random.nextBoolean(),
                                () -> struck.completeAsync(() -> strike(fault, victim, shard, false), Runnable::run)
                                        .join());
                await().atMost(Duration.ofMinutes(1)).until(() -> struck.isDone() || committed.get() >= transfers);
                if (fault == Fault.SERVER_KILLED && struck.isDone()) {
                    SERVERS.get(shard).start();
                }
            }
            RELAYS.forEach(relay -> relay.at("(?!)", false, () -> true));
            for (Future<?> loop : running) {
                loop.get();
            }
        } finally {
            threads.shutdownNow();
            IntStream.range(0, 2)
                    .mapToObj(tellers::get)
                    .filter(Objects::nonNull)
                    .forEach(Teller::close);
        }

        awaitSettled();
        assertThat(Bank.audit(shards, told)).hasSizeGreaterThanOrEqualTo(transfers);
        await().atMost(RECOVERY).until(() -> Bank.decisions(shards) == 0);
        System.out.println("Transfers: "
                + told.values().stream()
                        .collect(Collectors.groupingBy(outcome -> outcome, TreeMap::new, Collectors.counting()))
                + "; faults: "
                + faults.stream().collect(Collectors.groupingBy(fault -> fault, TreeMap::new, Collectors.counting())));
    }
}
