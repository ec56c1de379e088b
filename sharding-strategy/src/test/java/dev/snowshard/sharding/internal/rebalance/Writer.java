package dev.snowshard.sharding.internal.rebalance;

import static org.awaitility.Awaitility.await;

import java.sql.SQLTransactionRollbackException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/** Repeats a numbered round of writes on a thread of its own until it is stopped. */
final class Writer implements AutoCloseable {
    private final AtomicInteger rounds = new AtomicInteger();
    private final CompletableFuture<?> work;
    private volatile boolean stopped;

    Writer(IntConsumer round) {
        work = CompletableFuture.runAsync(
                () -> {
                    while (!stopped) {
                        round.accept(rounds.get());
                        rounds.incrementAndGet();
                    }
                },
                task -> new Thread(task).start());
    }

    /** Runs a statement again while it is told to. */
    static void persist(Fixture cluster, String sql, Object... values) {
        while (true) {
            try {
                cluster.update(sql, values);
                return;
            } catch (IllegalStateException e) {
                if (!(e.getCause() instanceof SQLTransactionRollbackException)) {
                    throw e;
                }
            }
        }
    }

    /** Returns once a round has run from its start to its end. */
    void awaitRound() {
        int wanted = rounds.get() + 2;
        await().pollInterval(Duration.ofMillis(10)).until(() -> rounds.get() >= wanted || work.isDone());
    }

    int rounds() {
        return rounds.get();
    }

    @Override
    public void close() {
        stopped = true;
        work.join();
    }
}
