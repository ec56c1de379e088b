package dev.snowshard.sharding.internal.jdbc;

import dev.snowshard.sharding.internal.execute.RecordedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Keeps what the caller sets on a statement, so that a bad value fails and a getter answers without a shard. */
abstract class RecordingStatement extends ForwardingStatement {
    private final RecordedStatement recorded;
    private final Parameters parameters = new Parameters();
    private int queryTimeout;
    private int maxFieldSize;
    private int fetchDirection = ResultSet.FETCH_FORWARD;
    private boolean poolable;

    RecordingStatement(RecordedStatement recorded) {
        this.recorded = recorded;
    }

    final void checkOpen() throws SQLException {
        if (isClosed()) {
            throw new SQLException("The statement is closed", "HY010");
        }
    }

    final <T> T ifOpen(T answer) throws SQLException {
        checkOpen();
        return answer;
    }

    final RecordedStatement recorded() throws SQLException {
        return ifOpen(recorded);
    }

    final Parameters parameters() throws SQLException {
        return ifOpen(parameters);
    }

    private RecordedStatement checked(boolean valid, String setter, long value) throws SQLException {
        checkOpen();
        if (!valid) {
            throw new SQLException(setter + " does not take " + value, "S1009");
        }
        return recorded;
    }

    static int narrowed(long value) {
        return (int) Math.min(value, Integer.MAX_VALUE);
    }

    @Override
    public int getMaxRows() throws SQLException {
        return narrowed(getLargeMaxRows());
    }

    @Override
    public void setMaxRows(int rows) throws SQLException {
        checked(rows >= 0, "setMaxRows", rows).setMaxRows(rows, shard -> shard.setMaxRows(rows));
    }

    @Override
    public long getLargeMaxRows() throws SQLException {
        return recorded().maxRows();
    }

    @Override
    public void setLargeMaxRows(long rows) throws SQLException {
        checked(rows >= 0, "setLargeMaxRows", rows).setMaxRows(rows, shard -> shard.setLargeMaxRows(rows));
    }

    @Override
    public int getFetchSize() throws SQLException {
        return recorded().fetchSize();
    }

    @Override
    public void setFetchSize(int rows) throws SQLException {
        checked(rows >= 0 || rows == Integer.MIN_VALUE, "setFetchSize", rows).setFetchSize(rows);
    }

    @Override
    public int getQueryTimeout() throws SQLException {
        return ifOpen(queryTimeout);
    }

    @Override
    public void setQueryTimeout(int seconds) throws SQLException {
        checked(seconds >= 0, "setQueryTimeout", seconds).set("timeout", shard -> shard.setQueryTimeout(seconds));
        queryTimeout = seconds;
    }

    @Override
    public int getMaxFieldSize() throws SQLException {
        return ifOpen(maxFieldSize);
    }

    @Override
    public void setMaxFieldSize(int bytes) throws SQLException {
        checked(bytes >= 0, "setMaxFieldSize", bytes).set("fieldSize", shard -> shard.setMaxFieldSize(bytes));
        maxFieldSize = bytes;
    }

    @Override
    public int getFetchDirection() throws SQLException {
        return ifOpen(fetchDirection);
    }

    @Override
    public void setFetchDirection(int direction) throws SQLException {
        boolean valid = direction >= ResultSet.FETCH_FORWARD && direction <= ResultSet.FETCH_UNKNOWN;
        checked(valid, "setFetchDirection", direction).set("direction", shard -> shard.setFetchDirection(direction));
        fetchDirection = direction;
    }

    @Override
    public boolean isPoolable() throws SQLException {
        return ifOpen(poolable);
    }

    @Override
    public void setPoolable(boolean on) throws SQLException {
        recorded().set("poolable", shard -> shard.setPoolable(on));
        poolable = on;
    }

    @Override
    public void setEscapeProcessing(boolean on) throws SQLException {
        recorded().set("escapes", shard -> shard.setEscapeProcessing(on));
    }

    @Override
    public void setCursorName(String name) throws SQLException {
        recorded().set("cursor", shard -> shard.setCursorName(name));
    }
}
