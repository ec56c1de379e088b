/**
 * Applies {@link dev.snowshard.id.PublicId} in Jackson, Spring MVC and springdoc. Where it cannot be applied, the start
 * is refused: a raw id never stands in for a token.
 */
@NullMarked
package dev.snowshard.boot.internal.publicid;

import org.jspecify.annotations.NullMarked;
