/**
 * What differs between databases, as one interface with a part for each job, and the running of Snowshard's own SQL. A
 * new database implements {@code Dialect} in a package below this one, and is named in {@code Dialects}.
 * {@code docs/architecture.md} lists the other places that it must reach.
 */
@NullMarked
package dev.snowshard.sharding.internal.dialect;

import org.jspecify.annotations.NullMarked;
