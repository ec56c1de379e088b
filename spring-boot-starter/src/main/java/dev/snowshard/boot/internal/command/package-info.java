/**
 * Runs an operator's command in place of the application, and prints its outcome. It works from the settings alone,
 * before any bean is made.
 */
@NullMarked
package dev.snowshard.boot.internal.command;

import org.jspecify.annotations.NullMarked;
