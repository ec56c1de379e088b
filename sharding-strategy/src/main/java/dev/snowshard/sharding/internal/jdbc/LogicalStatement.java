package dev.snowshard.sharding.internal.jdbc;

import dev.snowshard.sharding.internal.connection.Failures;
import dev.snowshard.sharding.internal.connection.ShardPool;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.execute.Batch;
import dev.snowshard.sharding.internal.execute.BoundStatement;
import dev.snowshard.sharding.internal.execute.DriverQuestions;
import dev.snowshard.sharding.internal.execute.Execution;
import dev.snowshard.sharding.internal.execute.LogicalSession;
import dev.snowshard.sharding.internal.execute.RecordedStatement;
import dev.snowshard.sharding.internal.merge.MergedRows;
import dev.snowshard.sharding.internal.transaction.Commit;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A statement on a sharded connection. Its generated subclasses add the methods of prepared and callable ones. */
class LogicalStatement extends RecordingStatement {
    private final Origin origin;
    private final LogicalSession session;
    private final RecordedStatement recorded;
    private final List<BoundStatement> batch = new ArrayList<>();

    private volatile @Nullable Execution execution;
    private @Nullable ResultSet result;
    private @Nullable Statement unexecuted;
    private long count = -1;
    private boolean closesOnCompletion;
    private boolean closed;

    /**
     * Where and how the caller made a statement.
     *
     * @param open the connection's statements, which this one leaves as it closes
     */
    record Origin(
            Connection connection,
            LogicalSession session,
            Set<Statement> open,
            RecordedStatement recorded,
            int resultType,
            int concurrency) {}

    LogicalStatement(Origin origin) {
        super(origin.recorded());
        this.origin = origin;
        session = origin.session();
        recorded = origin.recorded();
    }

    /** The shard's statement that ran, or else one that is made to answer questions. */
    @Override
    Statement delegate() throws SQLException {
        checkOpen();
        Execution last = execution;
        Statement physical = last == null ? null : last.first();
        if (physical != null) {
            return physical;
        }
        if (unexecuted == null) {
            unexecuted = (last != null ? last : start()).openUnexecuted();
        }
        return unexecuted;
    }

    @Override
    boolean onExecute(@Nullable String sql, Call<Boolean> call) throws SQLException {
        run(sql, false, call);
        return result != null;
    }

    @Override
    @Nullable
    ResultSet onExecuteQuery(@Nullable String sql, Call<ResultSet> call) throws SQLException {
        run(sql, false, call);
        return result;
    }

    @Override
    int onExecuteUpdate(@Nullable String sql, Call<Integer> call) throws SQLException {
        return narrowed(run(sql, true, call));
    }

    @Override
    long onExecuteLargeUpdate(@Nullable String sql, Call<Long> call) throws SQLException {
        return run(sql, true, call);
    }

    private long run(@Nullable String sql, boolean countOnly, Call<?> call) throws SQLException {
        return executing(() -> {
            BoundStatement bound = bound(sql);
            Execution run = session.fenceGuard().routed(() -> {
                Execution attempt = start();
                attempt.run(bound, countOnly, call::on);
                return attempt;
            });
            count = run.count();
            ResultSet rows = run.rows();
            MergedRows merged = run.merged();
            if (merged != null) {
                result = new MergedResult(this, this::resultClosed, merged, recorded.maxRows());
            } else if (rows != null) {
                result = new ShardResult(this, this::resultClosed, rows, run);
            }
            return count;
        });
    }

    @Override
    void onAddBatch(@Nullable String sql, Call<?> call) throws SQLException {
        checkOpen();
        batch.add(bound(sql));
    }

    @Override
    public void clearBatch() throws SQLException {
        ifOpen(batch).clear();
    }

    @Override
    public int[] executeBatch() throws SQLException {
        return LongStream.of(executeLargeBatch())
                .mapToInt(RecordingStatement::narrowed)
                .toArray();
    }

    @Override
    public long[] executeLargeBatch() throws SQLException {
        return executing(() -> {
            List<BoundStatement> entries = List.copyOf(batch);
            batch.clear();
            return new Batch(session, recorded, start(), entries).run();
        });
    }

    private BoundStatement bound(@Nullable String sql) throws SQLException {
        if (sql == null) {
            return new BoundStatement(recorded.sql(), parameters().snapshot(!recorded.callable()));
        }
        if (recorded.prepared()) {
            throw new SQLException("A prepared statement runs its own SQL only", "HY000");
        }
        return new BoundStatement(sql, List.of());
    }

    private <T> T executing(Jdbc.Work<T> work) throws SQLException {
        checkOpen();
        try {
            return work.run();
        } catch (SQLException | RuntimeException e) {
            if (e instanceof StatementRefusedException) {
                session.context().refused();
            }
            new Failures().attempt(this::finish);
            // Running the transaction again is safe, and Spring says so only of this kind of error.
            if (e instanceof SQLException lost
                    && ShardPool.isConnectionLoss(lost)
                    && session.transaction().doomed()) {
                throw Commit.rolledBack(lost);
            }
            throw e;
        }
    }

    @Override
    public @Nullable ResultSet getResultSet() throws SQLException {
        checkOpen();
        return result;
    }

    @Override
    public int getUpdateCount() throws SQLException {
        return narrowed(getLargeUpdateCount());
    }

    @Override
    public long getLargeUpdateCount() throws SQLException {
        return ifOpen(count);
    }

    @Override
    public boolean getMoreResults() throws SQLException {
        return nextResult(Statement::getMoreResults);
    }

    @Override
    public boolean getMoreResults(int current) throws SQLException {
        return nextResult(physical -> physical.getMoreResults(current));
    }

    private boolean nextResult(DriverQuestions.Question<Statement, Boolean> move) throws SQLException {
        checkOpen();
        Execution last = execution;
        Statement physical = last == null ? null : last.first();
        if (last == null || physical == null) {
            result = null;
            count = -1;
            return false;
        }
        boolean more = move.ask(physical);
        result = more ? physical.getResultSet() : null;
        count = more || last.spread() ? -1 : physical.getLargeUpdateCount();
        return more;
    }

    @Override
    public ResultSet getGeneratedKeys() throws SQLException {
        checkOpen();
        Execution last = execution;
        if (last != null && last.spread()) {
            throw new SQLFeatureNotSupportedException(
                    "Rows on several shards have no generated keys: choose their ids before the insert");
        }
        return last == null || last.keysOfEntries().isEmpty()
                ? super.getGeneratedKeys()
                : new MergedResult(this, this::resultClosed, MergedRows.inTurn(last.keysOfEntries()), 0);
    }

    @Override
    public @Nullable SQLWarning getWarnings() throws SQLException {
        checkOpen();
        Execution last = execution;
        return last == null ? null : last.warnings().chained(last.first());
    }

    @Override
    public void clearWarnings() throws SQLException {
        checkOpen();
        Execution last = execution;
        if (last != null) {
            last.warnings().clear();
        }
    }

    @Override
    public void cancel() throws SQLException {
        checkOpen();
        Execution running = execution;
        if (running != null) {
            running.cancel();
        }
    }

    @Override
    public Connection getConnection() throws SQLException {
        return ifOpen(origin.connection());
    }

    @Override
    public int getResultSetType() throws SQLException {
        return ifOpen(origin.resultType());
    }

    @Override
    public int getResultSetConcurrency() throws SQLException {
        return ifOpen(origin.concurrency());
    }

    private Execution start() throws SQLException {
        finish();
        var run = new Execution(session, recorded);
        execution = run;
        return run;
    }

    private void finish() throws SQLException {
        Execution last = execution;
        execution = null;
        unexecuted = null;
        result = null;
        count = -1;
        if (last != null) {
            last.close();
        }
    }

    /** Lets go of the shards, unless the statement may have more to give. */
    private void resultClosed(ResultSet closedResult) throws SQLException {
        if (closesOnCompletion) {
            close();
        } else if (closedResult.equals(result) && !recorded.callable()) {
            finish();
        }
    }

    @Override
    public void closeOnCompletion() throws SQLException {
        checkOpen();
        closesOnCompletion = true;
    }

    @Override
    public boolean isCloseOnCompletion() throws SQLException {
        return ifOpen(closesOnCompletion);
    }

    @Override
    public boolean isClosed() {
        return closed;
    }

    @Override
    public void close() throws SQLException {
        closed = true;
        origin.open().remove(this);
        finish();
    }
}
