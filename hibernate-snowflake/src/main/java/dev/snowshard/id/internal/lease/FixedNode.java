package dev.snowshard.id.internal.lease;

import dev.snowshard.id.IdSetupException;
import dev.snowshard.id.internal.SettingNames;
import dev.snowshard.id.internal.lease.LeaseStore.Row;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Gets a process the one node it is set to, which its own killed predecessor may still appear to hold. */
final class FixedNode {
    static final long RANGE_MILLIS = 1_000;
    /** Ends the holder's name, so that others know that the row is renewed several times a second. */
    static final String MARK = " (fixed)";

    private static final long PATIENCE_NANOS = Duration.ofSeconds(3).toNanos();
    private static final long POLL_NANOS = Duration.ofMillis(100).toNanos();

    private FixedNode() {}

    static boolean wrote(Row row) {
        return row.holder().endsWith(MARK);
    }

    /** Waits for the node's holder to leave or to prove dead. A wrong guess costs that holder its lease, no more. */
    static NodeChoice await(int node, LeaseStore store, Ticker ticker) {
        long start = ticker.elapsedNanos();
        Row first = row(node, store);
        Row row = first;
        // A live holder's clock may be that far behind the store's.
        while (row != null && !row.isFree() && row.reservedUntil() + Timeline.MAX_SKEW_MILLIS >= store.now()) {
            long polled = ticker.elapsedNanos();
            if (polled - start > PATIENCE_NANOS) {
                if (wrote(row) && row.equals(first)) {
                    // Nobody renews it, though the store's clock, having gone back, says that it has time left.
                    break;
                }
                throw taken(row);
            }
            while (ticker.elapsedNanos() - polled < POLL_NANOS) {
                ticker.pause();
            }
            row = row(node, store);
        }
        return new NodeChoice(node, row);
    }

    private static @Nullable Row row(int node, LeaseStore store) {
        return store.rows().stream()
                .filter(row -> row.node() == node)
                .findFirst()
                .orElse(null);
    }

    private static IdSetupException taken(Row row) {
        return new IdSetupException(
                "%s is %s, but that node is leased by %s until %s."
                        .formatted(
                                SettingNames.NODE, row.node(), row.holder(), Instant.ofEpochMilli(row.reservedUntil())),
                "Give each process its own number, or remove the setting to lease any free node. If that process is dead, wait until then.");
    }
}
