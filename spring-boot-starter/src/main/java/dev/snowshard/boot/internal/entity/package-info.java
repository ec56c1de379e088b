/**
 * Fits a Hibernate persistence unit to the shards. It derives table rules from the entities, refuses mappings that
 * cannot work, picks each new row's id in its slot, and runs ddl-auto on every shard.
 */
@NullMarked
package dev.snowshard.boot.internal.entity;

import org.jspecify.annotations.NullMarked;
