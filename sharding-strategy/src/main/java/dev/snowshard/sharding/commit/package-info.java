/**
 * The error of a commit whose outcome is not known. The commit itself is in {@code internal.transaction}.
 */
@NullMarked
package dev.snowshard.sharding.commit;

import org.jspecify.annotations.NullMarked;
