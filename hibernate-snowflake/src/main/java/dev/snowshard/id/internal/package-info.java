/**
 * The names of the settings, which all packages of this module share. Nothing here or below is API, and any release
 * may change it.
 */
@NullMarked
package dev.snowshard.id.internal;

import org.jspecify.annotations.NullMarked;
