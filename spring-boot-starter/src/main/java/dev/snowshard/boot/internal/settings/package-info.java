/**
 * Binds the settings, and refuses a wrong one with what to write instead. It turns them into what they describe: the
 * shards' pools, the tables' rules and the codecs of public ids.
 */
@NullMarked
package dev.snowshard.boot.internal.settings;

import org.jspecify.annotations.NullMarked;
