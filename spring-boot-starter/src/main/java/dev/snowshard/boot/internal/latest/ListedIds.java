package dev.snowshard.boot.internal.latest;

import java.util.List;

/**
 * Ids from a list, descending. No row is left out between the cursor and the lowest of them, but some may be of no row.
 *
 * @param last whether there is no row below them
 */
record ListedIds(List<Long> ids, boolean last) {
    static final ListedIds UNKNOWN = new ListedIds(List.of(), false);
}
