/**
 * Checks at a start that each database is the shard it is listed as, and that the schema and the rows fit the rules.
 * It then stamps the shards and stores the topology.
 */
@NullMarked
package dev.snowshard.sharding.internal.startup;

import org.jspecify.annotations.NullMarked;
