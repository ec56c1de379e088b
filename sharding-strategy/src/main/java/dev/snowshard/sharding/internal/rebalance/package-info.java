/**
 * Moves slots between shards while the application runs, and reports on where rows are. {@code Mover} has the order of
 * the steps. The application's side of the protocol is in {@code connection} and {@code topology}.
 */
@NullMarked
package dev.snowshard.sharding.internal.rebalance;

import org.jspecify.annotations.NullMarked;
