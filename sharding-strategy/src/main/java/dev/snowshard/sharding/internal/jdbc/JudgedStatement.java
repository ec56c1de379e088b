package dev.snowshard.sharding.internal.jdbc;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A migration's statement, which passes over the SQL that is not for its shard. */
class JudgedStatement extends ForwardingStatement {
    private final Statement statement;
    private final Connection connection;
    private final Check check;
    private final boolean preparedRuns;

    @FunctionalInterface
    interface Check {
        boolean runs(String sql) throws SQLException;
    }

    JudgedStatement(Statement statement, Connection connection, Check check, boolean preparedRuns) {
        this.statement = statement;
        this.connection = connection;
        this.check = check;
        this.preparedRuns = preparedRuns;
    }

    @Override
    Statement delegate() {
        return statement;
    }

    private boolean runs(@Nullable String sql) throws SQLException {
        return sql == null ? preparedRuns : check.runs(sql);
    }

    @Override
    boolean onExecute(@Nullable String sql, Call<Boolean> call) throws SQLException {
        return runs(sql) && call.on(statement, sql);
    }

    @Override
    @Nullable
    ResultSet onExecuteQuery(@Nullable String sql, Call<ResultSet> call) throws SQLException {
        return runs(sql) ? call.on(statement, sql) : null;
    }

    @Override
    int onExecuteUpdate(@Nullable String sql, Call<Integer> call) throws SQLException {
        return runs(sql) ? call.on(statement, sql) : 0;
    }

    @Override
    long onExecuteLargeUpdate(@Nullable String sql, Call<Long> call) throws SQLException {
        return runs(sql) ? call.on(statement, sql) : 0;
    }

    @Override
    void onAddBatch(@Nullable String sql, Call<?> call) throws SQLException {
        if (runs(sql)) {
            call.on(statement, sql);
        }
    }

    @Override
    public Connection getConnection() {
        return connection;
    }
}
