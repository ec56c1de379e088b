/**
 * Gets the schema to every shard. Flyway, Liquibase and schema.sql run unchanged, once for each shard; data.sql runs
 * once, through the router.
 */
@NullMarked
package dev.snowshard.boot.internal.migration;

import org.jspecify.annotations.NullMarked;
