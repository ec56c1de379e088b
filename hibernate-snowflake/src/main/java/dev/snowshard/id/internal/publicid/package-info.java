/**
 * The codecs that turn an id into a token and back: one AES block, or Hashids. Links outside the application hold
 * these tokens, so their formats must never change.
 */
@NullMarked
package dev.snowshard.id.internal.publicid;

import org.jspecify.annotations.NullMarked;
