/**
 * MySQL's own SQL, but for the table of parts in {@code GroupParts}. That includes what only a move beside the
 * application needs: capture triggers, change logs and the records of passes.
 */
@NullMarked
package dev.snowshard.sharding.internal.dialect.mysql;

import org.jspecify.annotations.NullMarked;
