/**
 * The move that a cluster's status shows. The arithmetic of slots is in {@code internal.placement}.
 */
@NullMarked
package dev.snowshard.sharding.placement;

import org.jspecify.annotations.NullMarked;
