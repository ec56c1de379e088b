package dev.snowshard.sharding.jdbc;

import dev.snowshard.sharding.merge.MergedRows;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows of several shards as one result that moves forward only. */
final class MergedResult extends Facade<ResultSet> {
    private final LogicalStatement statement;
    private final MergedRows rows;
    private final long maxRows;
    private boolean started;
    private boolean ended;
    private boolean closed;

    /** @param maxRows 0 for all */
    MergedResult(LogicalStatement statement, MergedRows rows, long maxRows) {
        super(ResultSet.class);
        this.statement = statement;
        this.rows = rows;
        this.maxRows = maxRows == 0 ? Long.MAX_VALUE : maxRows;
    }

    @Override
    @Nullable
    Object call(Method method, Object[] arguments) throws SQLException {
        String name = method.getName();
        if (arguments.length > 0 && name.startsWith("get")) {
            if (!started || ended) {
                throw new SQLException("The result is not on a row", "24000");
            }
            checkShown(
                    arguments[0] instanceof String label ? rows.current().findColumn(label) : (Integer) arguments[0],
                    rows.columns(),
                    arguments[0]);
            return pass(rows.current(), method, arguments);
        }
        return switch (name) {
            case "next" -> {
                started = true;
                ended = ended || rows.returned() >= maxRows || !rows.next();
                yield !ended;
            }
            case "findColumn" ->
                checkShown(rows.current().findColumn((String) arguments[0]), rows.columns(), arguments[0]);
            case "wasNull", "getFetchSize", "getHoldability" -> pass(rows.current(), method, arguments);
            case "getMetaData" -> new Shape(rows.current().getMetaData(), rows.columns()).proxy();
            case "getStatement" -> statement.proxy();
            case "getRow" -> ended ? 0 : (int) rows.returned();
            case "isBeforeFirst" -> !started;
            case "isFirst" -> !ended && rows.returned() == 1;
            case "isAfterLast" -> ended && rows.returned() > 0;
            case "getType" -> ResultSet.TYPE_FORWARD_ONLY;
            case "getConcurrency" -> ResultSet.CONCUR_READ_ONLY;
            case "getFetchDirection" -> ResultSet.FETCH_FORWARD;
            case "getWarnings", "clearWarnings", "setFetchSize" -> null;
            case "isClosed" -> closed || rows.current().isClosed();
            case "close" -> {
                closed = true;
                ended = true;
                statement.resultClosed(proxy());
                yield null;
            }
            default ->
                throw new StatementRefusedException(
                        Set.of(),
                        "a result from several shards only moves forward, and has no " + name,
                        "Read it with next, or page with a limit");
        };
    }

    private static int checkShown(int column, int columns, Object asked) throws SQLException {
        if (column > columns) {
            throw new SQLException("The result has no column " + asked, asked instanceof String ? "42S22" : "S1009");
        }
        return column;
    }

    /** Hides the sort keys. */
    private static final class Shape extends Facade<ResultSetMetaData> {
        private final ResultSetMetaData all;
        private final int columns;

        Shape(ResultSetMetaData all, int columns) {
            super(ResultSetMetaData.class);
            this.all = all;
            this.columns = columns;
        }

        @Override
        @Nullable
        Object call(Method method, Object[] arguments) throws SQLException {
            if (arguments.length > 0 && (Integer) arguments[0] > columns) {
                throw new SQLException("The result has no column " + arguments[0], "S1002");
            }
            return method.getName().equals("getColumnCount") ? columns : pass(all, method, arguments);
        }
    }
}
