package dev.snowshard.sharding.internal.jdbc;

import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;

/** A shard's own connection for a migration tool, with each statement judged before it runs. */
public final class MigrationConnection extends ForwardingConnection {
    private final Connection shard;
    private final JudgedStatement.Check check;

    /** Says whether to run a statement or pass over it, or refuses it. */
    @FunctionalInterface
    public interface Judge {
        boolean runs(String sql, Connection shard) throws SQLException;
    }

    public MigrationConnection(Connection shard, Judge judge) {
        this.shard = shard;
        check = sql -> judge.runs(sql, shard);
    }

    @Override
    Connection wrapped() {
        return shard;
    }

    @Override
    Connection delegate() {
        return shard;
    }

    @Override
    Connection delegateOfSetter(String method) {
        return shard;
    }

    @Override
    Statement onCreateStatement(String sql, Factory<Statement> call, Object[] options) throws SQLException {
        return new JudgedStatement(call.on(shard, sql), this, check, true);
    }

    @Override
    PreparedStatement onPrepareStatement(String sql, Factory<PreparedStatement> call, Object[] options)
            throws SQLException {
        boolean runs = check.runs(sql);
        return new JudgedPreparedStatement(call.on(shard, sql), this, check, runs);
    }

    @Override
    CallableStatement onPrepareCall(String sql, Factory<CallableStatement> call, Object[] options) throws SQLException {
        boolean runs = check.runs(sql);
        return new JudgedCallableStatement(call.on(shard, sql), this, check, runs);
    }
}
