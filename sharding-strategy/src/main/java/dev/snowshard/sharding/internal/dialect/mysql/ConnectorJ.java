package dev.snowshard.sharding.internal.dialect.mysql;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.jdbc.JdbcConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Stream;

/** What needs the driver's own types. It is a class of its own, so that H2 users need no MySQL driver. */
public final class ConnectorJ {
    private ConnectorJ() {}

    // One that reconnects or fails over by itself would go on with a pass after the mover has cut it off.
    public static boolean keepsItsSession(Connection connection) throws SQLException {
        JdbcConnection driver = connection.unwrap(JdbcConnection.class);
        return driver instanceof com.mysql.cj.jdbc.ConnectionImpl
                && Stream.of(PropertyKey.autoReconnect, PropertyKey.autoReconnectForPools)
                        .noneMatch(key ->
                                driver.getPropertySet().getBooleanProperty(key).getValue());
    }

    // The driver would let the server wait ten minutes for a frozen mover to read a streamed result.
    static void keepWriteTimeout(Connection connection) throws SQLException {
        connection
                .unwrap(JdbcConnection.class)
                .getPropertySet()
                .getIntegerProperty(PropertyKey.netTimeoutForStreamingResults)
                .setValue(0);
    }
}
