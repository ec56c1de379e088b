/**
 * Binds a plan to the values of one execution, which gives the SQL for each shard and how their answers combine.
 * ShardingSphere's route engine takes each key to its shard. Nothing here touches a database.
 */
@NullMarked
package dev.snowshard.sharding.internal.route;

import org.jspecify.annotations.NullMarked;
