package dev.snowshard.id.internal.lease;

import dev.snowshard.id.IdLayout;
import dev.snowshard.id.IdSetupException;
import dev.snowshard.id.NodeRange;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;

/**
 * Six processes contend for four nodes on one thread, in an order drawn from a seed. Any of them may pause around any
 * store call or between reading the clock and stamping an id, crash, or have its clock stepped. The store's clock steps
 * too, and it loses requests and replies and applies writes late.
 */
final class Simulation {
    private static final IdLayout LAYOUT = IdLayout.parse("41/2/1", null);
    private static final int[] SPANS_MILLIS = {2, 300, 1_500, 1_500, 35_000};

    final Set<Long> issued = new HashSet<>();
    int duplicates;
    int outOfOrder;

    private final Random random;
    private final boolean comparesIdWithRange;
    private final LeaseStore store = new MemoryLeaseStore();
    private final List<Holder> holders = new ArrayList<>();
    private final List<Callable<?>> lateWrites = new ArrayList<>();
    private long millis = World.START.toEpochMilli();
    private long storeClockError;
    private int stepsLeft;

    /** Without the comparison, a holder checks only its clock against its lease, as one with a heartbeat does. */
    Simulation(long seed, boolean comparesIdWithRange, int steps) {
        random = new Random(seed);
        this.comparesIdWithRange = comparesIdWithRange;
        for (int i = 0; i < 6; i++) {
            holders.add(new Holder());
        }
        stepsLeft = steps;
        while (stepsLeft > 0) {
            step();
        }
    }

    private void step() {
        int which = random.nextInt(holders.size());
        Holder holder = holders.get(which);
        if (holder.inStoreCall || stepsLeft-- <= 0) {
            return;
        }
        switch (random.nextInt(16)) {
            case 0 -> millis += span();
            case 1 -> holder.clockError = spanEitherWay();
            case 2 -> storeClockError = spanEitherWay();
            case 3 -> {
                if (random.nextBoolean()) {
                    holder.attempt(holder.lease::release);
                }
                // A call that was under way outlives even a clean shutdown.
                holder.finishCall();
                holders.set(which, new Holder());
            }
            case 4 -> applyLateWrite();
            case 5, 6, 7, 8 -> holder.attempt(holder::renew);
            case 9, 10, 11 -> holder.beginCall();
            default -> holder.finishCall();
        }
    }

    private int spanEitherWay() {
        return random.nextBoolean() ? span() : -span();
    }

    private int span() {
        return random.nextInt(SPANS_MILLIS[random.nextInt(SPANS_MILLIS.length)]);
    }

    private void applyLateWrite() {
        if (!lateWrites.isEmpty()) {
            try {
                lateWrites.remove(random.nextInt(lateWrites.size())).call();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }
    }

    private void maybeRunOthers() {
        for (int steps = random.nextInt(30) == 0 ? random.nextInt(20) : 0; steps > 0; steps--) {
            step();
        }
    }

    private LeaseStore unreliableStore() {
        return (LeaseStore) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {LeaseStore.class}, (proxy, method, arguments) -> {
                    maybeRunOthers();
                    int fate = random.nextInt(60);
                    if (fate == 0) {
                        lateWrites.add(() -> method.invoke(store, arguments));
                    }
                    if (fate <= 1) {
                        throw new IllegalStateException("timed out");
                    }
                    Object reply = method.getName().equals("now")
                            ? (Object) (millis + storeClockError)
                            : method.invoke(store, arguments);
                    maybeRunOthers();
                    if (fate == 2) {
                        throw new IllegalStateException("reply lost");
                    }
                    return reply;
                });
    }

    private final class Holder implements Ticker {
        final Timeline timeline = new Timeline(this);
        final NodeRange nodes = random.nextInt(3) == 0 ? new NodeRange(0, 0) : NodeRange.parse("auto", LAYOUT);
        final Lease lease = new Lease(unreliableStore(), LAYOUT, nodes, this, timeline);
        long clockError;
        boolean inStoreCall;
        long leasedUntil;
        long highest;
        Counter callsCounter;
        long callsTime;

        @Override
        public long elapsedNanos() {
            return (millis - World.START.toEpochMilli()) * 1_000_000;
        }

        @Override
        public Instant wallClock() {
            return Instant.ofEpochMilli(millis + clockError);
        }

        @Override
        public void pause() {
            millis += 500;
        }

        void attempt(Runnable work) {
            inStoreCall = true;
            try {
                work.run();
            } catch (IllegalStateException | IdSetupException refused) {
                // The store failed, or no node is free. A later step tries again.
            }
            inStoreCall = false;
        }

        void renew() {
            lease.renew();
            if (!comparesIdWithRange) {
                leasedUntil = timeline.now() + lease.counter().millisLeft(timeline.now()) - 1;
                lease.counter().extendTo(Long.MAX_VALUE);
            }
        }

        void beginCall() {
            if (comparesIdWithRange || timeline.now() <= leasedUntil) {
                callsCounter = lease.counter();
                callsTime = timeline.now();
            }
        }

        void finishCall() {
            if (callsCounter == null) {
                return;
            }
            long[] ids = new long[random.nextInt(4) == 0 ? 2_100 : 3];
            int kind = random.nextInt(3);
            long filled = kind == 0 ? callsCounter.fill(callsTime, ids, 0) : ids.length;
            for (int i = 0; i < filled; i++) {
                long id = switch (kind) {
                    case 0 -> ids[i];
                    case 1 -> callsCounter.next(callsTime);
                    default -> callsCounter.nextInSlot(callsTime, random.nextInt(2), 2);
                };
                if (id < 0) {
                    break;
                }
                duplicates += issued.add(id) ? 0 : 1;
                outOfOrder += kind < 2 && id <= highest ? 1 : 0;
                highest = Math.max(highest, id);
            }
            callsCounter = null;
        }
    }
}
