/**
 * The JDBC objects that an application sees. They record what the caller sets, and leave the work on the shards to
 * {@code execute}. The {@code Forwarding} classes, and the prepared and callable statements, are written by
 * {@code src/build/java/GenerateForwarding.java}.
 */
@NullMarked
package dev.snowshard.sharding.internal.jdbc;

import org.jspecify.annotations.NullMarked;
