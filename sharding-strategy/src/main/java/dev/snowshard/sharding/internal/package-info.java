/**
 * The sharded DataSource and its start. Nothing in this package or below it is API, and any release may change it.
 */
@NullMarked
package dev.snowshard.sharding.internal;

import org.jspecify.annotations.NullMarked;
