package dev.snowshard.sharding.internal.dialect.h2;

import dev.snowshard.sharding.internal.dialect.BranchSql;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Branches as local transactions that PREPARE COMMIT names. */
enum H2Branches implements BranchSql {
    INSTANCE;

    private static final int UNKNOWN_TRANSACTION = 90129;

    @Override
    public String name(String transaction, String qualifier) {
        return '"' + transaction + qualifier + '"';
    }

    @Override
    public List<String> prepared(Connection connection) throws SQLException {
        return Jdbc.list(
                connection, "select transaction_name from information_schema.in_doubt", row -> row.getString(1));
    }

    @Override
    public void prepare(Connection connection, String name) throws SQLException {
        Jdbc.execute(connection, "prepare commit " + name);
    }

    @Override
    public void commitAlone(Connection connection, String name) throws SQLException {
        connection.commit();
    }

    @Override
    public void abandon(Connection connection, String name) throws SQLException {
        connection.rollback();
    }

    @Override
    public boolean settle(Connection connection, String name, boolean commit) throws SQLException {
        try {
            Jdbc.execute(connection, (commit ? "commit transaction " : "rollback transaction ") + name);
            return true;
        } catch (SQLException e) {
            if (e.getErrorCode() == UNKNOWN_TRANSACTION) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public boolean settleOwn(Connection connection, String name, boolean commit) throws SQLException {
        Jdbc.execute(connection, commit ? "commit" : "rollback");
        return true;
    }

    @Override
    public boolean staysWithSession() {
        return true;
    }

    @Override
    public String sessionId() {
        return "0";
    }
}
