package dev.snowshard.boot.internal.settings;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.util.UtilityElf;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.util.StringUtils;

/**
 * Opens a shard's connections, for its pool and for Snowshard's own work alike, with the pool's session settings. So a
 * start checks, and a migration runs in, the session that the application's statements get.
 */
final class ShardConnections extends DelegatingDataSource {

    private final @Nullable String catalog;
    private final @Nullable String schema;
    private final @Nullable String isolation;
    private final @Nullable String initSql;
    private final boolean mysql;

    /** Takes those settings over from the pool. */
    ShardConnections(DataSource driver, HikariConfig pool) {
        super(driver);
        catalog = pool.getCatalog();
        schema = pool.getSchema();
        isolation = pool.getTransactionIsolation();
        initSql = StringUtils.hasText(pool.getConnectionInitSql()) ? pool.getConnectionInitSql() : null;
        mysql = pool.getJdbcUrl().startsWith("jdbc:mysql");
        pool.setTransactionIsolation(null);
        pool.setConnectionInitSql(null);
    }

    @Override
    public Connection getConnection() throws SQLException {
        return setUp(super.getConnection());
    }

    @Override
    public Connection getConnection(String username, String password) throws SQLException {
        return setUp(super.getConnection(username, password));
    }

    private Connection setUp(Connection connection) throws SQLException {
        try {
            if (isolation != null) {
                connection.setTransactionIsolation(UtilityElf.getTransactionIsolation(isolation));
            }
            if (catalog != null) {
                connection.setCatalog(catalog);
            }
            if (schema != null) {
                connection.setSchema(schema);
            }
            if (initSql != null) {
                Jdbc.execute(connection, initSql);
            }
            if (initSql != null && mysql) {
                tellDriver(connection);
            }
            return connection;
        } catch (SQLException | RuntimeException e) {
            Jdbc.closeQuietly(connection);
            throw e;
        }
    }

    // The driver answers for the session from what it was told, and has not seen what that SQL changed.
    private static void tellDriver(Connection connection) throws SQLException {
        Jdbc.execute(connection, "set autocommit = 1");
        String level = Jdbc.text(connection, "select @@transaction_isolation");
        connection.setTransactionIsolation(
                UtilityElf.getTransactionIsolation("TRANSACTION_" + level.replace('-', '_')));
    }
}
