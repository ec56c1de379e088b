package dev.snowshard.id.internal.lease;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicLong;

/** A generator's time, in milliseconds since 1970. It runs with real elapsed time and is only ever set forward. */
final class Timeline {
    static final long MAX_SKEW_MILLIS = 1_000;
    private static final long NANOS_PER_MILLI = 1_000_000;

    private final Ticker ticker;
    private final AtomicLong offsetNanos;

    /** Starts in 1970, so that whatever it is first set to counts as forward. */
    Timeline(Ticker ticker) {
        this.ticker = ticker;
        offsetNanos = new AtomicLong(-ticker.elapsedNanos());
    }

    long now() {
        return (ticker.elapsedNanos() + offsetNanos.get()) / NANOS_PER_MILLI;
    }

    /**
     * The best guess at the true time. The local clock is free of network delay, but the store's is the one that all
     * generators share, so the local one is believed only as far as they agree.
     */
    Instant estimate(long storeMillis) {
        Instant local = ticker.wallClock();
        return Math.abs(local.toEpochMilli() - storeMillis) <= MAX_SKEW_MILLIS
                ? local
                : Instant.ofEpochMilli(storeMillis);
    }

    /** Does nothing if that time has passed. */
    void advanceTo(Instant time) {
        long offset = ChronoUnit.NANOS.between(Instant.EPOCH, time) - ticker.elapsedNanos();
        offsetNanos.accumulateAndGet(offset, Math::max);
    }
}
