/**
 * Commits a transaction on all its shards or on none. One shard's local transaction carries a decision row and the
 * others are prepared branches; any instance can settle a branch by asking for that row.
 */
@NullMarked
package dev.snowshard.sharding.internal.transaction;

import org.jspecify.annotations.NullMarked;
