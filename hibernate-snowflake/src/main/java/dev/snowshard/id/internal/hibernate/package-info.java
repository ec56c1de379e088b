/**
 * Fills {@link dev.snowshard.id.SnowflakeId} attributes, and refuses at boot those that cannot work. A persistence
 * unit takes its ids from the source in its settings, or else from a lease that lasts as long as the unit.
 */
@NullMarked
package dev.snowshard.id.internal.hibernate;

import org.jspecify.annotations.NullMarked;
