/**
 * The API for time-ordered 64-bit ids that are never issued twice: their layout, their generator, and the tokens that
 * stand for them in public. Only {@link dev.snowshard.id.SnowflakeId} and {@link dev.snowshard.id.IdSource} use
 * Hibernate; {@link dev.snowshard.id.IdGenerator} needs nothing but JDBC.
 */
@NullMarked
package dev.snowshard.id;

import org.jspecify.annotations.NullMarked;
