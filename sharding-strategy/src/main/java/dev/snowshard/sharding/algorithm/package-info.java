/**
 * {@code SNOWSHARD_MODULO} and {@code SNOWSHARD_RING}, for applications that write ShardingSphere's own YAML. They
 * store nothing: a key's place follows from the node names and the algorithm's properties alone.
 */
@NullMarked
package dev.snowshard.sharding.algorithm;

import org.jspecify.annotations.NullMarked;
