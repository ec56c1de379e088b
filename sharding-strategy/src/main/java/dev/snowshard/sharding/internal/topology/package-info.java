/**
 * The configured shards and the topology that the home shard stores. A running instance follows that here, and knows
 * which of its versions are still in use.
 */
@NullMarked
package dev.snowshard.sharding.internal.topology;

import org.jspecify.annotations.NullMarked;
