/**
 * The {@code snowshard} settings, and the auto-configurations that wire the shards, the ids and the rest into a Spring
 * Boot application. They only wire: the work is done under {@code internal}, which is not API.
 */
@NullMarked
package dev.snowshard.boot;

import org.jspecify.annotations.NullMarked;
