/**
 * The API for pages of a table's newest rows by a column that is not its key. Applications inject {@link
 * dev.snowshard.boot.latest.LatestRows}, which works with or without shards and Redis.
 */
@NullMarked
package dev.snowshard.boot.latest;

import org.jspecify.annotations.NullMarked;
