package dev.snowshard.id.internal.lease;

import dev.snowshard.id.IdGenerator.Status;
import dev.snowshard.id.IdLayout;
import dev.snowshard.id.NodeRange;
import java.nio.file.Path;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.concurrent.atomic.LongAdder;
import org.crac.Core;

/** Issues ids under a lease. {@code IdGenerator} is its public face, and gives the contract of each method. */
public final class LeasedGenerator implements AutoCloseable {
    /** Applications set the level of this logger by the name of the class that they know. */
    static final String LOGGER = "dev.snowshard.id.IdGenerator";

    private final IdLayout layout;
    private final Ticker ticker;
    private final Timeline timeline;
    private final BurstClock burstClock;
    private final Lease lease;
    private final LeaseKeeper keeper;
    private final LongAdder waits = new LongAdder();

    LeasedGenerator(LeaseStore store, IdLayout layout, NodeRange nodes, Ticker ticker) {
        this.layout = layout;
        this.ticker = ticker;
        timeline = new Timeline(ticker);
        burstClock = new BurstClock(timeline, layout, ticker.equals(Ticker.SYSTEM));
        lease = new Lease(store, layout, nodes, ticker, timeline);
        keeper = new LeaseKeeper(lease);
        Core.getGlobalContext().register(keeper);
    }

    /** The caller has checked that the layout has these nodes. */
    public static LeasedGenerator inDatabase(ConnectionLender connections, IdLayout layout, NodeRange nodes) {
        return new LeasedGenerator(new JdbcLeaseStore(connections), layout, nodes, Ticker.SYSTEM);
    }

    /** The caller has checked that the layout has these nodes. */
    public static LeasedGenerator inLockFiles(Path directory, IdLayout layout, NodeRange nodes) {
        return new LeasedGenerator(new FileLeaseStore(directory), layout, nodes, Ticker.SYSTEM);
    }

    public void start() {
        if (lease.isSpent()) {
            keeper.awaitLease();
        }
    }

    public long next() {
        long id = lease.counter().next(burstClock.now());
        if (id < 0) {
            id = awaitNext();
        }
        burstClock.issued(id);
        return id;
    }

    private long awaitNext() {
        for (boolean waited = false; ; waited = true) {
            long id = lease.counter().next(timeline.now());
            if (id >= 0) {
                return id;
            }
            await(id, waited);
        }
    }

    public long[] next(int count) {
        if (count < 0) {
            throw new IllegalArgumentException("Cannot issue " + count + " ids. Pass a count of 0 or more.");
        }
        long[] ids = new long[count];
        fill(ids);
        return ids;
    }

    public void fill(long[] ids) {
        boolean waited = false;
        for (int filled = 0; filled < ids.length; ) {
            long added = lease.counter().fill(timeline.now(), ids, filled);
            if (added >= 0) {
                filled += (int) added;
            } else {
                await(added, waited);
                waited = true;
            }
        }
    }

    public long nextInSlot(int slot, int slots) {
        checkSlot(slot, slots);
        for (boolean waited = false; ; waited = true) {
            long id = lease.counter().nextInSlot(timeline.now(), slot, slots);
            if (id >= 0) {
                return id;
            }
            await(id, waited);
        }
    }

    public IdLayout layout() {
        return layout;
    }

    public Status status() {
        Counter counter = lease.counter();
        long left = counter.millisLeft(timeline.now());
        long lead = left == 0 ? 0 : counter.latestMilli() - ticker.wallClock().toEpochMilli();
        RuntimeException failure = keeper.lastFailure();
        return new Status(
                left == 0 ? OptionalInt.empty() : OptionalInt.of(counter.node()),
                Duration.ofMillis(left),
                Duration.ofMillis(Math.max(0, lead)),
                waits.sum(),
                failure == null ? null : failure.getMessage());
    }

    @Override
    public void close() {
        keeper.close();
        burstClock.close();
    }

    private void await(long reason, boolean counted) {
        if (!counted) {
            waits.increment();
        }
        if (reason == Counter.WAIT) {
            ticker.pause();
        } else {
            keeper.awaitLease();
        }
    }

    private void checkSlot(int slot, int slots) {
        if (slot < 0 || slot >= slots) {
            throw new IllegalArgumentException(
                    "There is no slot %s among %s slots. Pass a slot from 0 to slots - 1.".formatted(slot, slots));
        }
        layout.checkSlots(slots);
    }
}
