/**
 * The real schema of one shard, as its catalog describes it.
 */
@NullMarked
package dev.snowshard.sharding.schema;

import org.jspecify.annotations.NullMarked;
