package dev.snowshard.id.internal.lease;

import dev.snowshard.id.IdLayout;

/** What follows from a layout's widths. {@link IdLayout} keeps its own copies out of the API. */
final class Layouts {
    private Layouts() {}

    /** As the stores record it. */
    static String widths(IdLayout layout) {
        return layout.timeBits() + "/" + layout.nodeBits() + "/" + layout.sequenceBits();
    }

    static int idsPerMilli(IdLayout layout) {
        return 1 << layout.sequenceBits();
    }

    /** The last time that fits, in milliseconds since 1970. */
    static long lastMilli(IdLayout layout) {
        return layout.epoch().toEpochMilli() + (1L << layout.timeBits()) - 1;
    }
}
