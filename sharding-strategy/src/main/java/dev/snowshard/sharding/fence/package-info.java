/**
 * The running instances that a cluster's status lists. The fences themselves are in {@code internal.connection}.
 */
@NullMarked
package dev.snowshard.sharding.fence;

import org.jspecify.annotations.NullMarked;
