/**
 * Reads pages of a table's newest rows, and keeps the lists of ids in Redis that say which shards to read. The shards
 * have the last word, so no list can put a wrong row on a page.
 */
@NullMarked
package dev.snowshard.boot.internal.latest;

import org.jspecify.annotations.NullMarked;
