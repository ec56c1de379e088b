package dev.snowshard.id;

import dev.snowshard.id.internal.SettingNames;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * How an id's bits are divided, from the highest down: milliseconds since the epoch, node number, sequence.
 *
 * @param timeBits the width of the time
 * @param nodeBits the width of the node number, which bounds how many generators run at once
 * @param sequenceBits the width of the sequence, which bounds a generator's ids per millisecond
 * @param epoch the instant that time zero stands for
 */
public record IdLayout(int timeBits, int nodeBits, int sequenceBits, Instant epoch) {

    private static final int MAX_BITS = Long.SIZE - 1;
    private static final int MAX_FIELD_BITS = 30;
    private static final Instant LAST_EPOCH = Instant.parse("9999-12-31T00:00:00Z");

    /**
     * The fields of one id.
     *
     * @param time when the id was issued, to the millisecond
     * @param node the node number of its generator
     * @param sequence its place within that millisecond
     */
    public record Parts(Instant time, int node, int sequence) {}

    /**
     * The ids from {@code first} to {@code last}, both included, as SQL's {@code between} takes them.
     *
     * @param first the lowest id
     * @param last the highest id, which is below {@code first} when there are none
     */
    public record Range(long first, long last) {}

    /** Throws {@link IdSetupException} unless every id of this layout fits a positive {@code long}. */
    public IdLayout {
        if (Math.min(timeBits, Math.min(nodeBits, sequenceBits)) < 1
                || Math.max(nodeBits, sequenceBits) > MAX_FIELD_BITS
                || timeBits > MAX_BITS - nodeBits - sequenceBits) {
            throw new IdSetupException(
                    "%s is %s/%s/%s, which does not fit an id."
                            .formatted(SettingNames.LAYOUT, timeBits, nodeBits, sequenceBits),
                    "Give time, node and sequence at least 1 bit each and at most 63 together, with at most 30 for"
                            + " node or sequence, as in 41/10/12.");
        }
        if (epoch.isBefore(Instant.EPOCH)
                || epoch.isAfter(LAST_EPOCH)
                || !epoch.truncatedTo(ChronoUnit.MILLIS).equals(epoch)) {
            throw new IdSetupException(
                    SettingNames.EPOCH + " is " + epoch + ", which cannot be an epoch.",
                    "Use a whole millisecond between 1970 and now, such as 2026-01-01T00:00:00Z.");
        }
    }

    /**
     * Reads the two settings. Null or blank stands for the default.
     *
     * @param layout {@code twitter} (the default), {@code javascript} (53 bits), or the widths of time, node and sequence, as in {@code 41/10/12}
     * @param epoch a date, a date and time (UTC unless it names an offset), or milliseconds since 1970; by default
     *     2026-01-01T00:00:00Z
     * @throws IdSetupException if either cannot be read
     */
    public static IdLayout parse(@Nullable String layout, @Nullable String epoch) {
        return LayoutSettings.parse(layout, epoch);
    }

    /**
     * Splits an id into its fields.
     *
     * @throws IllegalArgumentException if the id is negative, or wider than this layout
     */
    public Parts decode(long id) {
        if (id >>> (timeBits + nodeBits + sequenceBits) != 0) {
            throw new IllegalArgumentException("%s is not an id of layout %s, whose ids run from 0 to %s."
                    .formatted(id, widths(), -1L >>> (Long.SIZE - timeBits - nodeBits - sequenceBits)));
        }
        return new Parts(
                epoch.plusMillis(id >>> (nodeBits + sequenceBits)),
                (int) (id >>> sequenceBits) & (nodes() - 1),
                (int) id & (idsPerMilli() - 1));
    }

    /**
     * The id with these fields, the reverse of {@link #decode}. It is not leased, so a generator may issue it too.
     *
     * @throws IllegalArgumentException if a field does not fit this layout
     */
    public long compose(Instant time, int node, int sequence) {
        if (time.isBefore(epoch) || !time.isBefore(end())) {
            throw new IllegalArgumentException("The time %s is outside id layout %s, which runs from %s to %s."
                    .formatted(time, widths(), epoch, Instant.ofEpochMilli(lastMilli())));
        }
        checkField("node", node, nodes());
        checkField("sequence", sequence, idsPerMilli());
        return (time.toEpochMilli() - epoch.toEpochMilli()) << (nodeBits + sequenceBits)
                | (long) node << sequenceBits
                | sequence;
    }

    /**
     * Every id stamped at or after {@code from} and before {@code to}, which makes a span of time a primary-key scan.
     * Both are cut to the millisecond, as stamps are, and either may lie outside the layout.
     *
     * @throws IllegalArgumentException if {@code from} is after {@code to}
     */
    public Range idsBetween(Instant from, Instant to) {
        if (from.isAfter(to)) {
            throw new IllegalArgumentException(
                    "The span starts at %s, after its end at %s. Pass the earlier time first.".formatted(from, to));
        }
        long start = ticksBefore(from);
        long stop = ticksBefore(to);
        int shift = nodeBits + sequenceBits;
        return start == stop ? new Range(1, 0) : new Range(start << shift, (stop << shift) - 1);
    }

    /** Throws {@link IdSetupException} unless each of that many slots has an id in every millisecond. */
    public void checkSlots(int slots) {
        if (slots > idsPerMilli()) {
            throw new IdSetupException(
                    "Id layout %s has %s ids in a millisecond, too few to reach each of %s slots."
                            .formatted(widths(), idsPerMilli(), slots),
                    "Use fewer slots, or more sequence bits in " + SettingNames.LAYOUT + ".");
        }
    }

    @Override
    public String toString() {
        return widths() + " with epoch " + epoch;
    }

    String widths() {
        return timeBits + "/" + nodeBits + "/" + sequenceBits;
    }

    int nodes() {
        return 1 << nodeBits;
    }

    int idsPerMilli() {
        return 1 << sequenceBits;
    }

    /** The last time that fits, in milliseconds since 1970. */
    private long lastMilli() {
        return epoch.toEpochMilli() + (1L << timeBits) - 1;
    }

    private Instant end() {
        return Instant.ofEpochMilli(lastMilli() + 1);
    }

    private long ticksBefore(Instant time) {
        if (time.isAfter(end())) {
            return 1L << timeBits;
        }
        return time.isBefore(epoch) ? 0 : time.toEpochMilli() - epoch.toEpochMilli();
    }

    private void checkField(String field, int value, int values) {
        if (value < 0 || value >= values) {
            throw new IllegalArgumentException(
                    "Id layout %s has no %s %s. Pass one from 0 to %s.".formatted(widths(), field, value, values - 1));
        }
    }
}
