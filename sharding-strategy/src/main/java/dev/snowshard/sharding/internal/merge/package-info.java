/**
 * Makes one answer of several shards' answers. Rows are interleaved as they stream in, and parts of groups are packed
 * into a table that one shard then evaluates.
 */
@NullMarked
package dev.snowshard.sharding.internal.merge;

import org.jspecify.annotations.NullMarked;
