package dev.snowshard.sharding.jdbc;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A shard's own connection for a migration tool, with each statement judged before it runs. */
public final class MigrationConnection extends Facade<Connection> {
    private final Connection shard;
    private final Judge judge;

    /** Says whether to run a statement or pass over it, or refuses it. */
    @FunctionalInterface
    public interface Judge {
        boolean runs(String sql, Connection shard) throws SQLException;
    }

    private MigrationConnection(Connection shard, Judge judge) {
        super(Connection.class);
        this.shard = shard;
        this.judge = judge;
    }

    public static Connection over(Connection shard, Judge judge) {
        return new MigrationConnection(shard, judge).proxy();
    }

    @Override
    Connection wrapped() {
        return shard;
    }

    @Override
    @Nullable
    Object call(Method method, Object[] arguments) throws SQLException {
        boolean runs = !method.getName().startsWith("prepare") || judge.runs((String) arguments[0], shard);
        Object answer = pass(shard, method, arguments);
        return answer instanceof Statement statement
                ? new Judged(method.getReturnType().asSubclass(Statement.class), statement, runs).proxy()
                : answer;
    }

    private final class Judged extends Facade<Statement> {
        private final Statement statement;
        private final boolean runs;

        Judged(Class<? extends Statement> type, Statement statement, boolean runs) {
            super(type);
            this.statement = statement;
            this.runs = runs;
        }

        @Override
        @Nullable
        Object call(Method method, Object[] arguments) throws SQLException {
            String name = method.getName();
            if (name.equals("getConnection")) {
                return MigrationConnection.this.proxy();
            }
            boolean sends = name.equals("addBatch") || (name.startsWith("execute") && !name.endsWith("Batch"));
            if (!sends || (arguments.length > 0 ? judge.runs((String) arguments[0], shard) : runs)) {
                return pass(statement, method, arguments);
            }
            return switch (name) {
                case "execute" -> false;
                case "executeUpdate" -> 0;
                case "executeLargeUpdate" -> 0L;
                default -> null;
            };
        }
    }
}
