package dev.snowshard.id.internal.lease;

import dev.snowshard.id.IdSetupException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.sql.Statement;

/** The two tables of a {@link JdbcLeaseStore}. */
final class LeaseTables {
    private static final String LAYOUT = "create table if not exists snowshard_id_layout (id int not null primary key,"
            + " format_version int not null, widths varchar(16) not null, epoch_millis bigint not null)";
    private static final String LEASE = "create table if not exists snowshard_lease (node int not null primary key,"
            + " token varchar(36) not null, holder varchar(255) not null, reserved_until bigint not null)";
    private static final long UNREADABLE = -1;

    private LeaseTables() {}

    /*
     * That a table can be read does not show that it is ready: H2 lets others write to it before its primary key
     * exists. So until a stored layout shows that some start got past this point, everybody runs the DDL, which waits
     * for a creation under way.
     */
    static void createIfMissing(Connection connection) throws SQLException {
        if (rows(connection, "snowshard_id_layout") > 0 && rows(connection, "snowshard_lease") != UNREADABLE) {
            return;
        }
        create(connection, "snowshard_id_layout", LAYOUT);
        create(connection, "snowshard_lease", LEASE);
    }

    private static void create(Connection connection, String table, String ddl) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(ddl);
        } catch (SQLTransientException e) {
            // The wait timed out, so the table may still be half made.
            throw e;
        } catch (SQLException e) {
            if (String.valueOf(e.getSQLState()).startsWith("3D")) {
                throw new IdSetupException(
                        "The URL names no database for the leases on id nodes.",
                        "End it with one, as in jdbc:mysql://db0/forum.",
                        e);
            }
            // MySQL wants the right to create a table even where it exists.
            if (rows(connection, table) == UNREADABLE) {
                throw new IdSetupException(
                        "The table %s can be neither read nor created: %s.".formatted(table, e.getMessage()),
                        "Let this account select, insert and update in these tables, and create them: %s; %s;"
                                .formatted(LAYOUT, LEASE),
                        e);
            }
        }
    }

    // Asked with a query, because a routing DataSource may send a metadata call to any of its databases. Such a
    // DataSource may also report a missing table with an unchecked exception.
    private static long rows(Connection connection, String table) {
        try (Statement statement = connection.createStatement();
                ResultSet count = statement.executeQuery("select count(*) from " + table)) {
            return count.next() ? count.getLong(1) : 0;
        } catch (SQLException | RuntimeException e) {
            return UNREADABLE;
        }
    }
}
