package dev.snowshard.sharding.internal.syntax;

import org.jspecify.annotations.Nullable;

/** A table's name, with any database before it. */
public record TableName(@Nullable Name database, Name name) {}
