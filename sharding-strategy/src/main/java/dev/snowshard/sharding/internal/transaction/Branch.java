package dev.snowshard.sharding.internal.transaction;

import dev.snowshard.sharding.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One shard's part of a transaction that another shard decides.
 *
 * @param transaction the cluster's id and a random part
 * @param database a checksum of the database's name, as a copy of the cluster on the same server has the same id
 * @param decider the shard whose local transaction carries the decision
 */
public record Branch(String transaction, String shard, String database, String decider) {

    private static final Pattern NAME = Pattern.compile("([0-9a-f-]{36}:[0-9a-z_]+)/([\\w-]+):([0-9a-f]+):([\\w-]+)");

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
        for (String listed : dialect.branches().prepared(connection)) {
            Matcher name = NAME.matcher(listed);
            if (name.matches()) {
                branches.add(new Branch(name.group(1), name.group(2), name.group(3), name.group(4)));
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
        dialect.branches().start(connection, name(dialect));
    }

    void prepare(Connection connection, Dialect dialect) throws SQLException {
        dialect.branches().prepare(connection, name(dialect));
    }

    /** Ends the branch's work. Until it is prepared or committed, losing the connection rolls it back. */
    void end(Connection connection, Dialect dialect) throws SQLException {
        dialect.branches().end(connection, name(dialect));
    }

    /** Commits an ended branch that was not prepared. */
    void commitAlone(Connection connection, Dialect dialect) throws SQLException {
        dialect.branches().commitAlone(connection, name(dialect));
    }

    /** Rolls back a branch that was not prepared. */
    public void abandon(Connection connection, Dialect dialect) throws SQLException {
        dialect.branches().abandon(connection, name(dialect));
    }

    /** Commits or rolls back a prepared branch from any connection to its shard. False if it is settled already. */
    boolean settle(Connection connection, Dialect dialect, boolean commit) throws SQLException {
        return dialect.branches().settle(connection, name(dialect), commit);
    }

    /** As {@link #settle}, from the connection that prepared it. */
    boolean settleOwn(Connection connection, Dialect dialect, boolean commit) throws SQLException {
        return dialect.branches().settleOwn(connection, name(dialect), commit);
    }

    private String name(Dialect dialect) {
        return dialect.branches().name(transaction, "/" + shard + ":" + database + ":" + decider);
    }
}
