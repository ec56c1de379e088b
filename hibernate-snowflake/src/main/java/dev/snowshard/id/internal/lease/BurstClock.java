package dev.snowshard.id.internal.lease;

import dev.snowshard.id.IdLayout;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Lets a busy generator's ids share readings of the clock, which costs several times as much as the rest of an id.
 *
 * <p>Every 128th id reads the clock. While those come in quick succession, a thread reads it each millisecond for all the
 * others. An old reading cannot repeat an id, as the counter compares each with the lease.
 */
final class BurstClock {
    private static final int IDS_PER_READING = 128;
    private static final long BUSY_MILLIS = 50;
    private static final long TICK_NANOS = 1_000_000;
    private static final long NONE = -1;

    private final Timeline timeline;
    private final long checkMask;
    private final AtomicLong kept = new AtomicLong(NONE);
    private final AtomicBoolean started = new AtomicBoolean();
    private final Thread reader = new Thread(this::readWhileBusy, "snowshard-burst-clock");
    private volatile long lastCheck = NONE;
    private volatile boolean closed;

    /** @param shares false for a clock that jumps, which a thread that sleeps in real time would lag far behind */
    BurstClock(Timeline timeline, IdLayout layout, boolean shares) {
        this.timeline = timeline;
        // A narrower sequence has no 128th id.
        checkMask = shares && Layouts.idsPerMilli(layout) > IDS_PER_READING ? IDS_PER_READING - 1 : -1;
        reader.setDaemon(true);
    }

    long now() {
        long reading = kept.get();
        return reading == NONE ? timeline.now() : reading;
    }

    void issued(long id) {
        if ((id & checkMask) == 0) {
            check();
        }
    }

    void close() {
        closed = true;
        LockSupport.unpark(reader);
    }

    private void check() {
        long reading = timeline.now();
        boolean busy = reading - lastCheck < BUSY_MILLIS;
        lastCheck = reading;
        long shared = kept.get();
        if (shared != NONE) {
            // The thread may be starved of time, or only just waking from a freeze.
            kept.compareAndSet(shared, Math.max(shared, reading));
        } else if (busy && kept.compareAndSet(NONE, reading)) {
            if (started.compareAndSet(false, true)) {
                reader.start();
            }
            LockSupport.unpark(reader);
        }
    }

    private void readWhileBusy() {
        while (!closed) {
            long reading = timeline.now();
            if (reading - lastCheck < BUSY_MILLIS) {
                kept.set(reading);
                LockSupport.parkNanos(this, TICK_NANOS);
            } else {
                kept.set(NONE);
                LockSupport.park(this);
            }
        }
    }
}
