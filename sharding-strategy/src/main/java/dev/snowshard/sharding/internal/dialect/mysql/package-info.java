/**
 * All of MySQL's own SQL. That includes what only a move beside the application needs: capture triggers, change logs
 * and the records of passes.
 */
@NullMarked
package dev.snowshard.sharding.internal.dialect.mysql;

import org.jspecify.annotations.NullMarked;
