package dev.snowshard.sharding.jdbc;

import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One shard's result as it is, but belonging to the logical statement. */
final class ShardResult extends Facade<ResultSet> {
    private final LogicalStatement statement;
    private final ResultSet rows;
    private final Execution execution;

    ShardResult(LogicalStatement statement, ResultSet rows, Execution execution) {
        super(ResultSet.class);
        this.statement = statement;
        this.rows = rows;
        this.execution = execution;
    }

    @Override
    ResultSet wrapped() {
        return rows;
    }

    @Override
    @Nullable
    Object call(Method method, Object[] arguments) throws SQLException {
        return switch (method.getName()) {
            case "next" -> execution.nextRow(rows);
            case "getStatement" -> statement.proxy();
            case "close" -> {
                rows.close();
                statement.resultClosed(proxy());
                yield null;
            }
            case "insertRow", "updateRow", "deleteRow" ->
                throw new StatementRefusedException(
                        Set.of(), "a write through a result would not be routed", "Use INSERT, UPDATE or DELETE");

            default -> pass(rows, method, arguments);
        };
    }
}
