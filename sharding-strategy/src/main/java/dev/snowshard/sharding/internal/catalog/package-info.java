/**
 * The tables, columns, constraints and stored programs of one shard, as plain records. It also reads them from a
 * shard, and writes the expressions on their columns that pick slots and copy values.
 */
@NullMarked
package dev.snowshard.sharding.internal.catalog;

import org.jspecify.annotations.NullMarked;
