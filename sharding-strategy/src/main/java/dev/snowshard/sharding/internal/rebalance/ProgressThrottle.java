package dev.snowshard.sharding.internal.rebalance;

import dev.snowshard.sharding.move.Progress;
import dev.snowshard.sharding.move.RebalanceException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Counts the rows that a rebalance has worked through, reports that, and keeps it under its rate limit. */
final class ProgressThrottle {

    /** Each row is copied, compared and deleted. A write takes about this many times as long as the comparison. */
    private static final int WRITE_COST = 4;

    private final long limit;
    private final long totalRows;
    private final Consumer<Progress> listener;
    private final long start = System.nanoTime();
    private long lastRest = start;
    private long owedNanos;
    private long copied;
    private long visited;
    private String step = "";
    private boolean counting;

    /** @param limit rows written in a second, or 0 for no limit */
    ProgressThrottle(long limit, long totalRows, Consumer<Progress> listener) {
        this.limit = limit;
        this.totalRows = totalRows;
        this.listener = listener;
    }

    /** How many rows to work through between two rests. */
    int chunk(int most) {
        return (int) (limit == 0 ? most : Math.min(most, limit));
    }

    /** @param counts whether the step's rows are among the planned ones */
    void step(String name, boolean counts) {
        step = name;
        counting = counts;
        report();
    }

    /** @param now false for rows that an earlier run had copied */
    void copied(long rows, boolean now) {
        copied += counting ? rows : 0;
        owe(now ? rows : 0);
        did(rows * WRITE_COST);
    }

    void compared(long rows) {
        did(rows);
    }

    void deleted(long rows) {
        owe(rows);
        did(rows * WRITE_COST);
    }

    private void owe(long rows) {
        owedNanos += limit == 0 ? 0 : TimeUnit.SECONDS.toNanos(rows) / limit;
    }

    private void did(long work) {
        visited += counting ? work : 0;
        report();
    }

    boolean hasCopied() {
        return copied > 0;
    }

    void rest() {
        sleep(Duration.ofNanos(owedNanos - (System.nanoTime() - lastRest)));
        owedNanos = 0;
        lastRest = System.nanoTime();
    }

    void done() {
        step = "Done";
        listener.accept(new Progress(step, copied, Math.max(copied, totalRows), 1, rate(), Duration.ZERO));
    }

    static void sleep(Duration time) {
        try {
            TimeUnit.NANOSECONDS.sleep(Math.max(1, time.toNanos()));
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    static RebalanceException interrupted(InterruptedException e) {
        Thread.currentThread().interrupt();
        return new RebalanceException("The rebalance was interrupted.", "Run it again to resume.", e);
    }

    private void report() {
        double share = Math.min(0.99, visited / (double) Math.max(1, (2 * WRITE_COST + 1) * totalRows));
        long elapsed = System.nanoTime() - start;
        Duration left = visited == 0 ? null : Duration.ofNanos((long) (elapsed / share - elapsed));
        listener.accept(new Progress(step, copied, Math.max(copied, totalRows), share, rate(), left));
    }

    private long rate() {
        return (long) (copied * 1e9 / Math.max(1, System.nanoTime() - start));
    }
}
