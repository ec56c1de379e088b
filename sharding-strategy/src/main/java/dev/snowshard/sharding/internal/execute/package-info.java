/**
 * Runs a statement's route: borrows the shards' connections, repeats the caller's calls on them, and gathers what they
 * give. The state behind one logical connection is here too.
 */
@NullMarked
package dev.snowshard.sharding.internal.execute;

import org.jspecify.annotations.NullMarked;
