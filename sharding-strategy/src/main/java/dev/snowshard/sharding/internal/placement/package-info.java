/**
 * Where a row lives: key to slot, and slot to shard, with no I/O. Stored rows depend on the hashes and the order of
 * names here, so their results never change. {@code KeyRouter} hands the keys to ShardingSphere's route engine.
 */
@NullMarked
package dev.snowshard.sharding.internal.placement;

import org.jspecify.annotations.NullMarked;
