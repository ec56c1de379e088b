package dev.snowshard.boot.latest;

import org.jspecify.annotations.Nullable;

/**
 * Gives the newest entities that have one value in the column named by {@code snowshard.tables.<table>.latest}, such as
 * a member's posts. With Redis, a page reads only the shards that hold its rows; without, the shards give the same page.
 * It reads in the caller's transaction, if there is one.
 */
public interface LatestRows {
    /** The first page. See {@link #page(Class, Object, int, Long)}. */
    default <T> LatestPage<T> page(Class<T> type, Object value, int size) {
        return page(type, value, size, null);
    }

    /**
     * The entities whose column has this value, by descending id.
     *
     * @param value the column's value: for a to-one, the id of the entity that it refers to
     * @param size the most rows to give, 1 to 1,000
     * @param before the {@link LatestPage#next} of the page before, or null for the first page
     * @throws IllegalArgumentException if the entity's table has no list, the value is not of the column's type, or the
     *     size is out of range
     */
    <T> LatestPage<T> page(Class<T> type, Object value, int size, @Nullable Long before);
}
