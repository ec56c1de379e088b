/**
 * The meters of the shards and the ids, and the endpoint for the cluster's status. They are loaded only where the
 * application has Micrometer or Spring Boot's actuator.
 */
@NullMarked
package dev.snowshard.boot.internal.actuator;

import org.jspecify.annotations.NullMarked;
