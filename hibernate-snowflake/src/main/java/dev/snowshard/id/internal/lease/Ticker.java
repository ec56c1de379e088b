package dev.snowshard.id.internal.lease;

import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/** This process's clocks. Tests script them. */
interface Ticker {
    Ticker SYSTEM = new Ticker() {
        @Override
        public long elapsedNanos() {
            return System.nanoTime();
        }

        @Override
        public Instant wallClock() {
            return Instant.now();
        }

        @Override
        public void pause() {
            LockSupport.parkNanos(250_000);
        }
    };

    /** Real time from an arbitrary origin. It never steps. */
    long elapsedNanos();

    /** The time of day, which may be wrong and may step either way. */
    Instant wallClock();

    /** Lets up to about a millisecond pass. */
    void pause();
}
