/**
 * H2's own SQL, but for the table of parts in {@code GroupParts}. H2 is embedded, so a lock in this JVM stands in
 * for a server's.
 */
@NullMarked
package dev.snowshard.sharding.internal.dialect.h2;

import org.jspecify.annotations.NullMarked;
