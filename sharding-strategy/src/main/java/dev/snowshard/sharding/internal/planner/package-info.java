/**
 * Proves where a statement's rows are, and makes its plan or its refusal from the syntax and the catalog. The same
 * proof judges triggers, routines and migrations. Planning a statement does no I/O.
 */
@NullMarked
package dev.snowshard.sharding.internal.planner;

import org.jspecify.annotations.NullMarked;
