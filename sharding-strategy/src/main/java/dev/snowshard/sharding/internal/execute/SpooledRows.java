package dev.snowshard.sharding.internal.execute;

import com.mysql.cj.exceptions.ExceptionFactory;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.ServerPreparedStatement;
import com.mysql.cj.jdbc.result.ResultSetImpl;
import com.mysql.cj.protocol.ColumnDefinition;
import com.mysql.cj.protocol.ValueDecoder;
import com.mysql.cj.protocol.a.MysqlBinaryValueDecoder;
import com.mysql.cj.protocol.a.MysqlTextValueDecoder;
import com.mysql.cj.protocol.a.result.AbstractResultsetRows;
import com.mysql.cj.protocol.a.result.ByteArrayRow;
import com.mysql.cj.result.Row;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A MySQL shard's whole answer, streamed into a {@link RowSpool} and read back through the driver's own result.
 *
 * <p>So the statement ends, with any error, when it is executed, and its connection is then free for lazy loads and
 * writes. That is how the driver behaves by default, but here the rows need not fit in memory.
 */
final class SpooledRows extends AbstractResultsetRows {

    private final RowSpool spool;
    private final ValueDecoder decoder;
    private boolean afterLast;

    private SpooledRows(ColumnDefinition columns, RowSpool spool, ValueDecoder decoder) {
        metadata = columns;
        wasEmpty = spool.isEmpty();
        this.spool = spool;
        this.decoder = decoder;
    }

    /** Runs the query. The caller closes the spool. */
    static ResultSet query(PreparedStatement statement, RowSpool spool) throws SQLException {
        statement.setFetchSize(Integer.MIN_VALUE);
        try (ResultSet live = statement.executeQuery()) {
            ColumnDefinition columns = live.unwrap(ResultSetImpl.class).getColumnDefinition();
            while (live.next()) {

                spool.add(live, columns.getFields().length);
            }
            ValueDecoder decoder = statement.isWrapperFor(ServerPreparedStatement.class)
                    ? new MysqlBinaryValueDecoder()
                    : new MysqlTextValueDecoder();
            return new ResultSetImpl(
                    new SpooledRows(columns, spool, decoder),
                    statement.getConnection().unwrap(JdbcConnection.class),
                    null);
        }
    }

    @Override
    public boolean hasNext() {
        return !spool.isEmpty();
    }

    @Override
    public @Nullable Row next() {
        afterLast = spool.isEmpty();
        if (afterLast) {
            return null;
        }
        currentPositionInFetchedRows = 0;
        try {
            return new ByteArrayRow(spool.remove(metadata.getFields().length), null, decoder).setMetadata(metadata);
        } catch (SQLException e) {
            throw ExceptionFactory.createException(e.getMessage(), e);
        }
    }

    @Override
    public boolean isBeforeFirst() {
        return !wasEmpty && currentPositionInFetchedRows == BEFORE_START_OF_ROWS;
    }

    @Override
    public boolean isAfterLast() {
        return afterLast || wasEmpty;
    }

    @Override
    public boolean isEmpty() {
        return wasEmpty;
    }
}
