/**
 * One physical database as Snowshard holds it: its dialect, its pool, whether it is reachable, and who gets its next
 * connection. Its fence refuses a statement that was routed by an old slot map.
 */
@NullMarked
package dev.snowshard.sharding.internal.connection;

import org.jspecify.annotations.NullMarked;
