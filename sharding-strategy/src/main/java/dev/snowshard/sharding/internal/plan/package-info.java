/**
 * A plan is an immutable tree of records that says how one SQL text runs, whatever its values are. This package is
 * data only: the planner makes it, and it prints itself.
 */
@NullMarked
package dev.snowshard.sharding.internal.plan;

import org.jspecify.annotations.NullMarked;
