package dev.snowshard.sharding.internal.dialect;

/** How a shard reads SQL text, and the SQL that differs between databases. Equal for shards that compute alike. */
public interface Dialect {
    /** Whether the driver is H2's, whose results, counts and errors are not those of Connector/J. */
    boolean h2();

    boolean has(Trait trait);

    /** MySQL's {@code sql_mode}, or the one that reads SQL as this database does. */
    String sqlMode();

    /** Whether a lock time-out ends the transaction, and not just the statement. */
    boolean timeoutRollsBack();

    /** Whether a backslash escapes the next character of a string. */
    default boolean backslashEscapes() {
        return !sqlMode().contains("NO_BACKSLASH_ESCAPES");
    }

    /** Whether double quotes enclose a name, and not a string. */
    default boolean quotedNames() {
        return sqlMode().contains("ANSI_QUOTES");
    }

    /** Whether {@code ||} joins strings, and is not OR. */
    default boolean pipesConcatenate() {
        return sqlMode().contains("PIPES_AS_CONCAT");
    }

    /** Whether a value that does not fit its column is an error, and is not adjusted. */
    default boolean strict() {
        return sqlMode().contains("STRICT_");
    }

    /** The settings, for a message. */
    String describe();

    String quote(String name);

    QuerySql queries();

    CatalogSql catalog();

    SessionSql sessions();

    BranchSql branches();

    MoveSql moves();
}
