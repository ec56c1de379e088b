package dev.snowshard.sharding.internal.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Asks a database what it holds. */
public interface CatalogSql {
    /**
     * Each query covers the whole schema, and its first column is the table.
     *
     * @param columns then the name, type, collation, whether identity, whether computed, what fills it, whether invisible
     * @param uniques then the index, the column, whether primary
     * @param foreignKeys then the name, column, parent, parent's column, update rule, delete rule
     * @param programs then the kind, name, body
     */
    record Queries(String columns, String uniques, String foreignKeys, String programs) {}

    Queries queries();

    /** A stored program's text, given the body that the catalog lists. */
    default @Nullable String asWritten(Connection connection, String kind, String name, @Nullable String body)
            throws SQLException {
        return body;
    }

    /** Equal for two URLs that reach one database, and empty where the URL names none. */
    String database(Connection connection) throws SQLException;

    /** The estimated size of a table and its indexes. */
    long bytes(Connection connection, String storedName) throws SQLException;
}
