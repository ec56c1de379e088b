package dev.snowshard.sharding.internal.connection;

import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.h2.H2Dialect;
import dev.snowshard.sharding.internal.dialect.mysql.MySqlDialect;
import java.sql.Connection;
import java.sql.SQLException;

/** The dialects that there are, and which of them a shard speaks. */
public final class Dialects {
    public static final Dialect H2 = H2Dialect.INSTANCE;

    /** With a new server's {@code sql_mode}, for planning with no database. */
    public static final Dialect MYSQL = new MySqlDialect(MySqlDialect.DEFAULT_SQL_MODE, "", false);

    private Dialects() {}

    public static Dialect of(String shard, Connection connection) throws SQLException {
        return connection.getMetaData().getDatabaseProductName().equals("H2")
                ? H2Dialect.of(shard, connection)
                : MySqlDialect.of(shard, connection);
    }
}
