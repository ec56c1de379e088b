package dev.snowshard.sharding.internal.jdbc;

import dev.snowshard.sharding.internal.execute.Execution;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;

/** One shard's result as it is, but belonging to the logical statement. */
final class ShardResult extends ForwardingResultSet {
    private final Statement statement;
    private final CloseListener listener;
    private final ResultSet rows;
    private final Execution execution;

    ShardResult(Statement statement, CloseListener listener, ResultSet rows, Execution execution) {
        this.statement = statement;
        this.listener = listener;
        this.rows = rows;
        this.execution = execution;
    }

    @Override
    ResultSet wrapped() {
        return rows;
    }

    @Override
    ResultSet delegate(String method) {
        return rows;
    }

    @Override
    ResultSet holding(int column) {
        return rows;
    }

    @Override
    ResultSet holding(String label) {
        return rows;
    }

    @Override
    public boolean next() throws SQLException {
        return execution.nextRow(rows);
    }

    @Override
    public Statement getStatement() {
        return statement;
    }

    @Override
    public void close() throws SQLException {
        rows.close();
        listener.closed(this);
    }

    @Override
    public void insertRow() throws SQLException {
        throw writeRefused();
    }

    @Override
    public void updateRow() throws SQLException {
        throw writeRefused();
    }

    @Override
    public void deleteRow() throws SQLException {
        throw writeRefused();
    }

    private static StatementRefusedException writeRefused() {
        return new StatementRefusedException(
                Set.of(), "a write through a result would not be routed", "Use INSERT, UPDATE or DELETE");
    }
}
