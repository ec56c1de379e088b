package dev.snowshard.sharding.internal.jdbc;

import dev.snowshard.sharding.internal.merge.MergedRows;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows of several shards as one result that moves forward only. */
final class MergedResult extends ForwardingResultSet {
    private final Statement statement;
    private final CloseListener listener;
    private final MergedRows rows;
    private final long maxRows;
    private boolean started;
    private boolean ended;
    private boolean closed;

    /** @param maxRows 0 for all */
    MergedResult(Statement statement, CloseListener listener, MergedRows rows, long maxRows) {
        this.statement = statement;
        this.listener = listener;
        this.rows = rows;
        this.maxRows = maxRows == 0 ? Long.MAX_VALUE : maxRows;
    }

    @Override
    ResultSet delegate(String method) throws SQLException {
        throw new StatementRefusedException(
                Set.of(),
                "a result from several shards only moves forward, and has no " + method,
                "Read it with next, or page with a limit");
    }

    @Override
    ResultSet holding(int column) throws SQLException {
        ResultSet row = currentRow();
        if (column > rows.columns()) {
            throw new SQLException("The result has no column " + column, "S1009");
        }
        return row;
    }

    @Override
    ResultSet holding(String label) throws SQLException {
        ResultSet row = currentRow();
        findColumn(label);
        return row;
    }

    private ResultSet currentRow() throws SQLException {
        if (!started || ended) {
            throw new SQLException("The result is not on a row", "24000");
        }
        return rows.current();
    }

    @Override
    public boolean next() throws SQLException {
        started = true;
        ended = ended || rows.returned() >= maxRows || !rows.next();
        return !ended;
    }

    @Override
    public int findColumn(String label) throws SQLException {
        int column = rows.current().findColumn(label);
        if (column > rows.columns()) {
            throw new SQLException("The result has no column " + label, "42S22");
        }
        return column;
    }

    @Override
    public boolean wasNull() throws SQLException {
        return rows.current().wasNull();
    }

    @Override
    public int getFetchSize() throws SQLException {
        return rows.current().getFetchSize();
    }

    @Override
    public int getHoldability() throws SQLException {
        return rows.current().getHoldability();
    }

    @Override
    public ResultSetMetaData getMetaData() throws SQLException {
        return new ShownColumns(rows.current().getMetaData(), rows.columns());
    }

    @Override
    public Statement getStatement() {
        return statement;
    }

    @Override
    public int getRow() {
        return ended ? 0 : (int) rows.returned();
    }

    @Override
    public boolean isBeforeFirst() {
        return !started;
    }

    @Override
    public boolean isFirst() {
        return !ended && rows.returned() == 1;
    }

    @Override
    public boolean isAfterLast() {
        return ended && rows.returned() > 0;
    }

    @Override
    public int getType() {
        return TYPE_FORWARD_ONLY;
    }

    @Override
    public int getConcurrency() {
        return CONCUR_READ_ONLY;
    }

    @Override
    public int getFetchDirection() {
        return FETCH_FORWARD;
    }

    @Override
    public @Nullable SQLWarning getWarnings() {
        return null;
    }

    @Override
    public void clearWarnings() {}

    @Override
    public void setFetchSize(int size) {}

    @Override
    public boolean isClosed() throws SQLException {
        return closed || rows.current().isClosed();
    }

    @Override
    public void close() throws SQLException {
        closed = true;
        ended = true;
        listener.closed(this);
    }

    /** Hides the sort keys. */
    private static final class ShownColumns extends ForwardingResultSetMetaData {
        private final ResultSetMetaData all;
        private final int columns;

        ShownColumns(ResultSetMetaData all, int columns) {
            this.all = all;
            this.columns = columns;
        }

        @Override
        ResultSetMetaData holding(int column) throws SQLException {
            if (column > columns) {
                throw new SQLException("The result has no column " + column, "S1002");
            }
            return all;
        }

        @Override
        public int getColumnCount() {
            return columns;
        }
    }
}
