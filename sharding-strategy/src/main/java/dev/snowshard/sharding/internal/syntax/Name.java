package dev.snowshard.sharding.internal.syntax;

/**
 * The name of a table, a column or an alias.
 *
 * @param key in lower case and without quotes, for comparing
 * @param written as the statement spells it
 */
public record Name(String key, String written) {}
