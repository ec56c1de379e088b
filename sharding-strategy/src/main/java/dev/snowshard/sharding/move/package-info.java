/**
 * What {@code Resharding} reports and throws. The work itself is in {@code internal.rebalance}.
 */
@NullMarked
package dev.snowshard.sharding.move;

import org.jspecify.annotations.NullMarked;
