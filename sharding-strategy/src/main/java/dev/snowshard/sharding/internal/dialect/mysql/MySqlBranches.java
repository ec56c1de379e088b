package dev.snowshard.sharding.internal.dialect.mysql;

import dev.snowshard.sharding.internal.dialect.BranchSql;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Branches as XA transactions. */
enum MySqlBranches implements BranchSql {
    INSTANCE;

    private static final int FORMAT = 0x534e4f57;
    private static final int LOCK_TIMEOUT = 1205;
    private static final int UNKNOWN_XID = 1397;
    private static final int ROLLED_BACK = 1402;
    private static final Set<Integer> ACCESS_DENIED = Set.of(1227, 1401);

    @Override
    public String name(String transaction, String qualifier) {
        return "'" + transaction + "', '" + qualifier + "', " + FORMAT;
    }

    @Override
    public List<String> prepared(Connection connection) throws SQLException {
        List<String> names = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("xa recover")) {
            while (rows.next()) {
                if (rows.getLong(1) == FORMAT) {
                    names.add(rows.getString(4));
                }
            }
        }
        return names;
    }

    @Override
    public void start(Connection connection, String name) throws SQLException {
        Jdbc.execute(connection, "xa start " + name);
    }

    @Override
    public void end(Connection connection, String name) throws SQLException {
        Jdbc.execute(connection, "xa end " + name);
    }

    @Override
    public void prepare(Connection connection, String name) throws SQLException {
        end(connection, name);
        Jdbc.execute(connection, "xa prepare " + name);
    }

    @Override
    public void commitAlone(Connection connection, String name) throws SQLException {
        Jdbc.execute(connection, "xa commit " + name + " one phase");
    }

    @Override
    public void abandon(Connection connection, String name) throws SQLException {
        try {
            end(connection, name);
        } catch (SQLException e) {
            // After a deadlock it has ended by itself. If it has not, the next statement fails too.
            LoggerFactory.getLogger(MySqlBranches.class).debug("Could not end {}", name, e);
        }
        settle(connection, name, false);
    }

    @Override
    public boolean settle(Connection connection, String name, boolean commit) throws SQLException {
        try {
            Jdbc.execute(connection, (commit ? "xa commit " : "xa rollback ") + name);
            return true;
        } catch (SQLException e) {
            // MySQL says "rolled back" of a branch that changed no row, whichever way it is settled.
            if (e.getErrorCode() == UNKNOWN_XID || e.getErrorCode() == ROLLED_BACK) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public boolean staysWithSession() {
        return false;
    }

    @Override
    public String sessionId() {
        return "connection_id()";
    }

    // The holder is frozen or cut off, and its branches keep their locks for as long as it lives.
    @Override
    public boolean killDecider(Connection connection, String transaction, SQLException failure) throws SQLException {
        if (failure.getErrorCode() != LOCK_TIMEOUT) {
            return false;
        }
        Jdbc.execute(connection, "set transaction isolation level read uncommitted");
        for (long holder : Jdbc.list(
                connection,
                "select holder from snowshard_decision where transaction_id = ? and is_committed",
                row -> row.getLong(1),
                transaction)) {
            MySqlSessions.kill(connection, holder);
        }
        return true;
    }

    @Override
    public @Nullable Inability checkSettings(Connection connection, String shard) throws SQLException {
        String detaches = "show global variables where variable_name = 'xa_detach_on_prepare' and value = 'ON'";
        return !Jdbc.text(connection, detaches).isEmpty()
                ? null
                : new Inability(
                        "shard " + shard + " would let no other instance settle a frozen one's branch",
                        "On each shard's server, run: SET PERSIST xa_detach_on_prepare = ON");
    }

    @Override
    public @Nullable Inability missingRight(Connection connection, String shard, SQLException failure)
            throws SQLException {
        if (!ACCESS_DENIED.contains(failure.getErrorCode())) {
            return null;
        }
        return new Inability(
                "the account on shard " + shard
                        + " may not list prepared branches, so a crash could not be recovered from",
                "On each shard's server, run: GRANT XA_RECOVER_ADMIN ON *.* TO " + MySqlSessions.account(connection));
    }
}
