package dev.snowshard.sharding.internal.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;

/** How a result tells its statement that it has been closed. */
@FunctionalInterface
interface CloseListener {
    void closed(ResultSet result) throws SQLException;
}
