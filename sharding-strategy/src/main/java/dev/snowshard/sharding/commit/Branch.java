package dev.snowshard.sharding.commit;

import dev.snowshard.sharding.schema.Dialect;
import dev.snowshard.sharding.schema.Jdbc;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/**
 * One shard's part of a transaction that another shard decides.
 *
 * @param transaction the cluster's id and a random part
 * @param database a checksum of the database's name, as a copy of the cluster on the same server has the same id
 * @param decider the shard whose local transaction carries the decision
 */
public record Branch(String transaction, String shard, String database, String decider) {
    private static final int FORMAT = 0x534e4f57;
    private static final Pattern NAME = Pattern.compile("([0-9a-f-]{36}:[0-9a-z_]+)/([\\w-]+):([0-9a-f]+):([\\w-]+)");
    private static final int UNKNOWN_XID = 1397;
    private static final int ROLLED_BACK = 1402;
    private static final int UNKNOWN_ON_H2 = 90129;

    public static Branch on(Connection connection, String shard, String transaction, String decider)
            throws SQLException {
        return new Branch(transaction, shard, databaseOf(connection), decider);
    }

    /** The branches of this cluster that are prepared on a shard. Those of anyone else on its server are left out. */
    static List<Branch> prepared(Connection connection, Dialect dialect, String cluster, String shard)
            throws SQLException {
        List<Branch> branches = new ArrayList<>();
        // Earlier releases took the name as their URL spelled it.
        List<String> databases = List.of(databaseOf(connection), checksum(connection.getCatalog()));
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(
                        dialect.h2() ? "select transaction_name from information_schema.in_doubt" : "xa recover")) {
            while (rows.next()) {
                Matcher name = NAME.matcher(rows.getString(dialect.h2() ? 1 : 4));
                if (name.matches() && (dialect.h2() || rows.getLong(1) == FORMAT)) {
                    branches.add(new Branch(name.group(1), name.group(2), name.group(3), name.group(4)));
                }
            }
        }
        branches.removeIf(branch -> !branch.transaction.startsWith(cluster)
                || !branch.shard.equals(shard)
                || !databases.contains(branch.database));
        return branches;
    }

    /** The same for every spelling that reaches the database. The driver knows the server's rule without asking. */
    private static String databaseOf(Connection connection) throws SQLException {
        DatabaseMetaData server = connection.getMetaData();
        boolean folds = !server.supportsMixedCaseIdentifiers() && !server.storesUpperCaseIdentifiers();
        String name = connection.getCatalog();
        return checksum(folds ? name.toLowerCase(Locale.ROOT) : name);
    }

    private static String checksum(String database) {
        return Integer.toHexString(database.hashCode());
    }

    /** Must come before the connection's first statement of the transaction. */
    public void start(Connection connection, Dialect dialect) throws SQLException {
        if (!dialect.h2()) {
            Jdbc.execute(connection, "xa start " + name(dialect));
        }
    }

    void prepare(Connection connection, Dialect dialect) throws SQLException {
        if (dialect.h2()) {
            Jdbc.execute(connection, "prepare commit " + name(dialect));
        } else {
            end(connection, dialect);
            Jdbc.execute(connection, "xa prepare " + name(dialect));
        }
    }

    /** Ends the branch's work. Until it is prepared or committed, losing the connection rolls it back. */
    void end(Connection connection, Dialect dialect) throws SQLException {
        if (!dialect.h2()) {
            Jdbc.execute(connection, "xa end " + name(dialect));
        }
    }

    /** Commits an ended branch that was not prepared. */
    void commitAlone(Connection connection, Dialect dialect) throws SQLException {
        if (dialect.h2()) {
            connection.commit();
        } else {
            Jdbc.execute(connection, "xa commit " + name(dialect) + " one phase");
        }
    }

    /** Rolls back a branch that was not prepared. */
    public void abandon(Connection connection, Dialect dialect) throws SQLException {
        if (dialect.h2()) {
            connection.rollback();
        } else {
            try {
                end(connection, dialect);
            } catch (SQLException e) {
                // After a deadlock it has ended by itself. If it has not, the next statement fails too.
                LoggerFactory.getLogger(Branch.class).debug("Could not end {}", this, e);
            }
            settle(connection, dialect, false);
        }
    }

    /** Commits or rolls back a prepared branch from any connection to its shard. False if it is settled already. */
    boolean settle(Connection connection, Dialect dialect, boolean commit) throws SQLException {
        String verb = commit ? "commit " : "rollback ";
        try {
            Jdbc.execute(connection, (dialect.h2() ? verb + "transaction " : "xa " + verb) + name(dialect));
            return true;
        } catch (SQLException e) {
            // MySQL says "rolled back" of a branch that changed no row, whichever way it is settled.
            if (e.getErrorCode() == UNKNOWN_XID
                    || e.getErrorCode() == UNKNOWN_ON_H2
                    || e.getErrorCode() == ROLLED_BACK) {
                return false;
            }
            throw e;
        }
    }

    private String name(Dialect dialect) {
        String qualifier = "/" + shard + ":" + database + ":" + decider;
        return dialect.h2()
                ? '"' + transaction + qualifier + '"'
                : "'" + transaction + "', '" + qualifier + "', " + FORMAT;
    }
}
