/**
 * Fits Snowshard into Spring Boot's start: it finds the database to lease from, and opens the sharded DataSource once
 * the schema is ready. It reports a refused start as what is wrong and what to do.
 */
@NullMarked
package dev.snowshard.boot.internal.startup;

import org.jspecify.annotations.NullMarked;
