package dev.snowshard.sharding.fence;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The fence of a cluster on embedded H2, which lives in one JVM: a move has all the shards to itself. */
public final class Turnstile {
    private static final int EVERYONE = Integer.MAX_VALUE;
    private static final Map<String, Turnstile> BY_CLUSTER = new ConcurrentHashMap<>();

    private final Semaphore places = new Semaphore(EVERYONE, true);
    private volatile long closings;

    private Turnstile() {}

    public static Turnstile of(String cluster) {
        return BY_CLUSTER.computeIfAbsent(cluster, _ -> new Turnstile());
    }

    /** Gives a number that changes whenever the topology may have. */
    long enter() {
        places.acquireUninterruptibly();
        return closings;
    }

    void leave() {
        places.release();
    }

    /** Waits for every transaction to end, and keeps new ones out until {@link #open}. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // It has every permit.
    public boolean close(long maxMillis) throws InterruptedException {
        boolean closed = places.tryAcquire(EVERYONE, maxMillis, TimeUnit.MILLISECONDS);
        if (closed) {
            closings++;
        }
        return closed;
    }

    public void open() {
        places.release(EVERYONE);
    }
}
