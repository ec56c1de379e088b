package dev.snowshard.id.internal.lease;

import dev.snowshard.id.IdLayout;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Issues the ids of one node within a leased range of time, without locks. Callers pass the time in, as milliseconds
 * since 1970, and get an id, {@link #WAIT} or {@link #SPENT}.
 */
final class Counter {
    /*
     * A tick is a millisecond since the epoch. A position is an id without its node: tick, then sequence.
     *
     * The state holds the top, the highest position issued. A plain id is always a new top. Each slot has a lane that
     * moves by itself through the positions of that slot, above the last plain id, and raises the top before it
     * issues. So plain ids are above every earlier id, lane ids are above every earlier plain id, and lanes share no
     * position. The LANE bit is clear while the top is a plain id: that is how lanes learn of the last plain id at no
     * cost to next().
     */

    /** The next id would be too far ahead of the clock. */
    static final long WAIT = -1;
    /** The range is over, or the counter is sealed. */
    static final long SPENT = -2;

    static final long MAX_LEAD_MILLIS = 1_000;
    // A busy slot stops short of the full lead, which leaves room above it for everything else.
    private static final long MAX_LANE_LEAD_MILLIS = 900;

    private static final int BACK_OFF_SPINS = 64;

    private static final long LANE = 1;
    private static final long SEALED = Long.MIN_VALUE;

    private final long epochMillis;
    private final long lastMilli;
    private final int sequenceBits;
    private final int tickShift;
    private final long sequenceMask;
    private final long nodeField;

    private final AtomicLong state;
    private final AtomicLong lastPlain = new AtomicLong();
    private final AtomicReference<AtomicLongArray> lanes = new AtomicReference<>();
    private volatile long lastLeasedTick = Long.MIN_VALUE;

    /** Issues nothing until {@link #extendTo} is called, and then only ids stamped later than {@code after}. */
    Counter(IdLayout layout, int node, long after) {
        epochMillis = layout.epoch().toEpochMilli();
        lastMilli = Layouts.lastMilli(layout);
        sequenceBits = layout.sequenceBits();
        tickShift = layout.nodeBits() + sequenceBits;
        sequenceMask = Layouts.idsPerMilli(layout) - 1L;
        nodeField = (long) node << sequenceBits;
        long tick = Math.max(0, Math.min(after, lastMilli) - epochMillis);
        state = new AtomicLong((tick << sequenceBits | sequenceMask) << 1);
    }

    long next(long nowMillis) {
        long now = nowMillis - epochMillis;
        while (true) {
            long seen = state.get();
            if (isSpent(seen, now)) {
                return SPENT;
            }
            long position = positionAfter(seen, now);
            if (isOutOfReach(position, now)) {
                return WAIT;
            }
            if (state.compareAndSet(seen, position << 1)) {
                return id(position);
            }
            backOff();
        }
    }

    /** Writes as many ids as are within reach, from {@code ids[from]} on, and returns how many in place of an id. */
    long fill(long nowMillis, long[] ids, int from) {
        long now = nowMillis - epochMillis;
        while (true) {
            long seen = state.get();
            if (isSpent(seen, now)) {
                return SPENT;
            }
            long first = positionAfter(seen, now);
            long last = Math.min(first + (ids.length - from - 1), reach(now) << sequenceBits | sequenceMask);
            if (last < first) {
                return WAIT;
            }
            if (state.compareAndSet(seen, last << 1)) {
                int count = (int) (last - first + 1);
                write(first, ids, from, from + count);
                return count;
            }
        }
    }

    // Tick by tick, because only there are ids consecutive.
    private void write(long first, long[] ids, int from, int to) {
        for (int i = from; i < to; ) {
            long position = first + (i - from);
            int end = (int) Math.min(to, i + 1 + sequenceMask - (position & sequenceMask));
            for (long id = id(position); i < end; i++) {
                ids[i] = id++;
            }
        }
    }

    // About a microsecond, in which the winner issues many ids. Taking turns would move a cache line for each one.
    private static void backOff() {
        for (int spin = 0; spin < BACK_OFF_SPINS; spin++) {
            Thread.onSpinWait();
        }
    }

    private long positionAfter(long seen, long now) {
        long top = seen >>> 1;
        if (now > tick(top)) {
            return now << sequenceBits | (ThreadLocalRandom.current().nextLong() & sequenceMask);
        }
        // Without the jump, ids that follow those of a popular slot would all fall in the slot after it.
        return (seen & LANE) == 0
                ? top + 1
                : top + 1 + ThreadLocalRandom.current().nextInt(lanes().length());
    }

    /** The caller sees to it that {@code slots} is at most the layout's ids per millisecond. */
    long nextInSlot(long nowMillis, int slot, int slots) {
        long now = nowMillis - epochMillis;
        if (lanes.get() == null) {
            lanes.compareAndSet(null, new AtomicLongArray(slots));
        }
        AtomicLongArray lastInSlot = lanes();
        // Lanes of two slot counts would cross, so any count but the first is served like plain ids.
        return lastInSlot.length() == slots ? nextInLane(now, slot, lastInSlot) : nextAboveTop(now, slot, slots);
    }

    private long nextInLane(long now, int slot, AtomicLongArray lastInSlot) {
        while (true) {
            long seen = state.get();
            if (isSpent(seen, now)) {
                return SPENT;
            }
            long top = seen >>> 1;
            if ((seen & LANE) == 0) {
                lastPlain.accumulateAndGet(top, Math::max);
            }
            long last = lastInSlot.get(slot);
            // While the current tick has room, going above the top costs nothing and keeps all ids in order.
            long floor = Math.max(Math.max(last, lastPlain.get()), tick(top) <= now ? top : 0);
            long position = firstInSlot(floor, now, slot, lastInSlot.length());
            if (tick(last) > now + MAX_LANE_LEAD_MILLIS || isOutOfReach(position, now)) {
                return WAIT;
            }
            long raised = Math.max(top, position) << 1 | LANE;
            if ((raised == seen || state.compareAndSet(seen, raised))
                    && lastInSlot.compareAndSet(slot, last, position)) {
                return id(position);
            }
        }
    }

    private long nextAboveTop(long now, int slot, int slots) {
        while (true) {
            long seen = state.get();
            if (isSpent(seen, now)) {
                return SPENT;
            }
            long position = firstInSlot(seen >>> 1, now, slot, slots);
            if (isOutOfReach(position, now)) {
                return WAIT;
            }
            if (state.compareAndSet(seen, position << 1)) {
                return id(position);
            }
        }
    }

    /** Call it only once the store has committed the range. */
    void extendTo(long untilMillis) {
        lastLeasedTick = Math.min(untilMillis, lastMilli) - epochMillis;
    }

    boolean isSpent(long nowMillis) {
        return isSpent(state.get(), nowMillis - epochMillis);
    }

    boolean isSealed() {
        return (state.get() & SEALED) != 0;
    }

    int node() {
        return (int) (nodeField >>> sequenceBits);
    }

    long millisLeft(long nowMillis) {
        return isSpent(nowMillis) ? 0 : lastLeasedTick + 1 - (nowMillis - epochMillis);
    }

    /** No id so far is stamped later. */
    long latestMilli() {
        return epochMillis + tick((state.get() & ~SEALED) >>> 1);
    }

    /** Stops the counter for good. No id of it, even from a call still under way, is later than the time returned. */
    long seal() {
        state.updateAndGet(seen -> seen | SEALED);
        return latestMilli();
    }

    private boolean isSpent(long seen, long now) {
        return (seen & SEALED) != 0 || now > lastLeasedTick;
    }

    /** Uniqueness across processes rests on this comparison of the id's own time with the lease. */
    private boolean isOutOfReach(long position, long now) {
        return tick(position) > reach(now);
    }

    private long reach(long now) {
        return Math.min(lastLeasedTick, now + MAX_LEAD_MILLIS);
    }

    private long firstInSlot(long floor, long now, int slot, int slots) {
        long from = Math.max(floor + 1, now << sequenceBits);
        long position = from + Math.floorMod(slot - id(from), slots);
        if (tick(position) == tick(from)) {
            return position;
        }
        // Ids are consecutive only within a tick.
        long nextTick = tick(position) << sequenceBits;
        return nextTick + Math.floorMod(slot - id(nextTick), slots);
    }

    private AtomicLongArray lanes() {
        return Objects.requireNonNull(lanes.get());
    }

    private long tick(long position) {
        return position >>> sequenceBits;
    }

    private long id(long position) {
        return tick(position) << tickShift | nodeField | (position & sequenceMask);
    }
}
