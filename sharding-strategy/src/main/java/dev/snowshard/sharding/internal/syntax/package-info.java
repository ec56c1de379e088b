/**
 * Turns SQL text into tokens, and into our own small records of a statement. It is the only package that sees
 * ShardingSphere's generated parser, and it refuses any construct that it does not know.
 */
@NullMarked
package dev.snowshard.sharding.internal.syntax;

import org.jspecify.annotations.NullMarked;
