package dev.snowshard.id.internal.lease;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;

import dev.snowshard.id.IdLayout;
import dev.snowshard.id.IdSetupException;
import dev.snowshard.id.NodeRange;
import dev.snowshard.id.internal.SettingNames;
import dev.snowshard.id.internal.lease.LeaseStore.Row;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The lease protocol: commit a range of time on a node, and only then let a {@link Counter} issue ids in it. Any
 * thread may use the counter, suspend and resume; everything else belongs to one thread at a time.
 */
final class Lease {
    private static final System.Logger LOG = System.getLogger(LeasedGenerator.LOGGER);

    // The range grows with uptime: a crash loop ties up few nodes, and a steady process outlasts a long outage.
    private static final long FIRST_RANGE = Duration.ofSeconds(30).toMillis();
    private static final long LONGEST_RANGE = Duration.ofMinutes(11).toMillis();
    private static final int RENEWALS_PER_RANGE = 20;
    private static final long END_WARNING = Duration.ofDays(366).toMillis();
    private static final int MAX_HOLDER_LENGTH = 200;

    private final LeaseStore store;
    private final IdLayout layout;
    private final NodeRange nodes;
    private final Ticker ticker;
    private final Timeline timeline;

    private volatile Counter counter;
    // Its time is the latest that was asked for, which the store may not have got.
    private @Nullable Row held;
    private boolean storeChecked;
    private boolean warnedOfEnd;
    private long claimedAtNanos;
    private long renewAt;
    private volatile boolean suspended;
    private final AtomicLong suspensions = new AtomicLong();

    Lease(LeaseStore store, IdLayout layout, NodeRange nodes, Ticker ticker, Timeline timeline) {
        this.nodes = nodes;
        this.store = store;
        this.layout = layout;
        this.ticker = ticker;
        this.timeline = timeline;
        counter = new Counter(layout, 0, 0);
    }

    Counter counter() {
        return counter;
    }

    String storeName() {
        return store.name();
    }

    /** How often to ask whether a renewal is due. */
    long checkMillis() {
        return isFixed() ? FixedNode.RANGE_MILLIS / 4 : 1_000;
    }

    boolean isSpent() {
        return counter.isSpent(timeline.now());
    }

    boolean isDue() {
        return counter.isSealed() || timeline.now() >= renewAt;
    }

    /** Extends the range, or takes a node if none is held or another generator took it. */
    void renew() {
        long suspensionsBefore = suspensions.get();
        if (suspended) {
            return;
        }
        boolean check = !storeChecked;
        // Stays false if anything below fails: the cause may be that the tables are gone.
        storeChecked = false;
        if (check) {
            store.create();
        }
        // Before the layout is stored, so that a mistyped epoch can still be corrected.
        long storeNow = followClock();
        if (check) {
            checkLayout();
        }
        if (held == null || counter.isSealed() || !extend(held)) {
            claim(storeNow, suspensionsBefore);
        }
        storeChecked = true;
    }

    /**
     * Abandons the lease with no I/O, and takes no other until {@link #resume}. Every copy of the process made in
     * between then has to win a node of its own.
     */
    synchronized void suspend() {
        suspended = true;
        suspensions.incrementAndGet();
        counter.seal();
    }

    void resume() {
        suspended = false;
    }

    boolean isSuspended() {
        return suspended;
    }

    /** Seals the counter, then gives back the time that it did not use. */
    void release() {
        long lastUsed = counter.seal();
        if (held != null) {
            store.release(held.node(), held.token(), lastUsed);
            held = null;
        }
    }

    private long followClock() {
        long storeNow = store.now();
        Instant estimate = timeline.estimate(storeNow);
        long now = Math.max(timeline.now(), estimate.toEpochMilli());
        Instant end = Instant.ofEpochMilli(Layouts.lastMilli(layout));
        if (now < layout.epoch().toEpochMilli()) {
            throw new IdSetupException(
                    "The time is %s, before the ids' epoch %s.".formatted(estimate, layout.epoch()),
                    "Correct the clock of " + store.name() + ", or set " + SettingNames.EPOCH
                            + " to a time in the past.");
        }
        if (now > Layouts.lastMilli(layout)) {
            throw new IdSetupException(
                    "The time is %s, and id layout %s ended at %s.".formatted(Instant.ofEpochMilli(now), layout, end),
                    "Correct the clock of %s. If it is right, new ids need a later %s or more time bits in %s."
                            .formatted(store.name(), SettingNames.EPOCH, SettingNames.LAYOUT));
        }
        if (!warnedOfEnd && Layouts.lastMilli(layout) - now < END_WARNING) {
            warnedOfEnd = true;
            LOG.log(WARNING, "Id layout %s ends at %s. No id can be issued after that.".formatted(layout, end));
        }
        timeline.advanceTo(estimate);
        return storeNow;
    }

    private void checkLayout() {
        IdLayout stored = store.storeIfAbsent(layout);
        if (!stored.equals(layout)) {
            throw new IdSetupException(
                    "The id layout is configured as %s, but the ids of %s were made with %s."
                                    .formatted(layout, store.name(), stored)
                            + " New ids could repeat old ones.",
                    "Set %s to %s and %s to %s."
                            .formatted(
                                    SettingNames.LAYOUT, Layouts.widths(stored), SettingNames.EPOCH, stored.epoch()));
        }
    }

    private long range(long uptimeMillis) {
        return isFixed() ? FixedNode.RANGE_MILLIS : Math.min(FIRST_RANGE + uptimeMillis, LONGEST_RANGE);
    }

    private boolean extend(Row row) {
        long range =
                range(Duration.ofNanos(ticker.elapsedNanos() - claimedAtNanos).toMillis());
        long until = Math.max(timeline.now() + range, row.reservedUntil() + 1);
        held = new Row(row.node(), row.token(), row.holder(), until);
        if (!store.extend(row.node(), row.token(), until)) {
            held = null;
            LOG.log(WARNING, "The lease on id node " + row.node() + " has ended. Taking a new one.");
            return false;
        }
        counter.extendTo(until);
        renewAt = timeline.now() + range / RENEWALS_PER_RANGE;
        return true;
    }

    private void claim(long storeNow, long suspensionsBefore) {
        // Starting above our own last id keeps ids rising when the node changes.
        long ownLast = counter.seal();
        String process = ManagementFactory.getRuntimeMXBean().getName();
        String holder =
                process.substring(0, Math.min(process.length(), MAX_HOLDER_LENGTH)) + (isFixed() ? FixedNode.MARK : "");
        Set<Integer> lost = new HashSet<>();
        // Each lost race is a node that another generator won, so the rounds are bounded by the nodes.
        for (int round = 0; round <= NodeChoice.count(nodes); round++) {
            NodeChoice choice = isFixed()
                    ? FixedNode.await(nodes.first(), store, ticker)
                    : NodeChoice.among(store.rows(), nodes, lost, storeNow);
            long after = Math.max(Math.max(choice.usedUntil(), ownLast), timeline.now() - 1);
            Row row = new Row(choice.node(), UUID.randomUUID().toString(), holder, after + range(0));
            Row previous = choice.previous();
            if (previous == null ? store.insert(row) : store.replace(previous, row)) {
                timeline.advanceTo(Instant.ofEpochMilli(choice.usedUntil()));
                begin(row, after, suspensionsBefore);
                return;
            }
            lost.add(choice.node());
        }
        throw new IllegalStateException("Every attempt to lease a node lost to another generator");
    }

    private synchronized void begin(Row row, long after, long suspensionsBefore) {
        // Every copy of the process would believe that it had won this claim.
        if (suspensions.get() != suspensionsBefore) {
            return;
        }
        held = row;
        claimedAtNanos = ticker.elapsedNanos();
        renewAt = timeline.now() + range(0) / RENEWALS_PER_RANGE;
        var fresh = new Counter(layout, row.node(), after);
        fresh.extendTo(row.reservedUntil());
        counter = fresh;
        LOG.log(INFO, "Leased id node " + row.node() + " of layout " + layout);
    }

    private boolean isFixed() {
        return nodes.first() == nodes.last();
    }
}
