/**
 * A DataSource over several shards that answers as one database would, or refuses. Applications use {@code Shards}
 * and {@code Resharding}; the Spring Boot starter builds the DataSource, which is internal.
 */
@NullMarked
package dev.snowshard.sharding;

import org.jspecify.annotations.NullMarked;
