package dev.snowshard.sharding.internal.connection;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The fence of a cluster on embedded H2, which lives in one JVM: a move has all the shards to itself. */
public final class EmbeddedFence {
    private static final int EVERYONE = Integer.MAX_VALUE;
    private static final Map<String, EmbeddedFence> BY_CLUSTER = new ConcurrentHashMap<>();

    private final Semaphore places = new Semaphore(EVERYONE, true);
    private volatile long closings;

    private EmbeddedFence() {}

    public static EmbeddedFence of(String cluster) {
        return BY_CLUSTER.computeIfAbsent(cluster, _ -> new EmbeddedFence());
    }

    /** Gives a number that changes whenever the topology may have. */
    public long enter() {
        places.acquireUninterruptibly();
        return closings;
    }

    public void leave() {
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
