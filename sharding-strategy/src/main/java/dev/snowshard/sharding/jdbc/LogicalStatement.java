package dev.snowshard.sharding.jdbc;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.commit.Commit;
import dev.snowshard.sharding.merge.MergedRows;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import dev.snowshard.sharding.shard.ShardPool;
import dev.snowshard.sharding.internal.route.Route;
import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A plain, prepared or callable statement on a sharded connection. */
final class LogicalStatement extends Facade<Statement> {
    private final LogicalConnection connection;
    private final Session session;
    private final Recipe recipe;
    private final Parameters parameters = new Parameters();
    private final List<Pending> batch = new ArrayList<>();

    private volatile @Nullable Execution execution;
    private @Nullable ResultSet result;
    private @Nullable Statement unexecuted;
    private long count = -1;
    private boolean closesOnCompletion;
    private boolean closed;

    LogicalStatement(LogicalConnection connection, Method factory, Object[] arguments) {
        super(factory.getReturnType().asSubclass(Statement.class));
        this.connection = connection;
        session = connection.session();
        recipe = new Recipe(factory, arguments);
    }

    @Override
    @Nullable
    Object call(Method method, Object[] arguments) throws SQLException {
        String name = method.getName();
        if (name.equals("isClosed")) {
            return closed;
        }
        if (closed && !name.equals("close")) {
            throw new SQLException("The statement is closed", "HY010");
        }
        if (method.getReturnType() == void.class) {
            set(method, arguments);
            return null;
        }
        if (!name.startsWith("execute")) {
            return get(method, arguments);
        }

        try {
            return name.endsWith("Batch") ? executeBatch(method) : execute(method, arguments);
        } catch (SQLException | RuntimeException e) {
            if (e instanceof StatementRefusedException) {
                session.cluster().refused();
            }
            var failures = new Failures();
            failures.attempt(this::finish);
            // Running the transaction again is safe, and Spring says so only of this kind of error.
            if (e instanceof SQLException lost
                    && ShardPool.isConnectionLoss(lost)
                    && session.transaction().doomed()) {
                throw Commit.rolledBack(lost);
            }
            throw e;
        }
    }

    private void set(Method method, Object[] arguments) throws SQLException {
        if (arguments.length > 1
                && arguments[0] instanceof Integer
                && method.getName().startsWith("set")) {
            parameters.set(method, arguments);
            return;
        }
        switch (method.getName()) {
            case "close" -> close();
            case "addBatch" -> batch.add(pending(arguments));
            case "clearBatch" -> batch.clear();
            case "clearParameters" -> parameters.clear();
            case "clearWarnings" -> {
                Execution last = execution;
                if (last != null) {
                    last.warnings().clear();
                }
            }
            case "cancel" -> {
                Execution running = execution;
                if (running != null) {
                    running.statements().cancel();
                }
            }
            case "closeOnCompletion" -> closesOnCompletion = true;
            default -> {
                recipe.options().set(method, arguments[0]);
                recipe.set(method, arguments);
            }
        }
    }

    private @Nullable Object get(Method method, Object[] arguments) throws SQLException {
        Execution last = execution;
        Statement physical = last == null ? null : last.first();
        return switch (method.getName()) {
            case "getConnection" -> connection.proxy();
            case "getResultSet" -> result;
            case "getUpdateCount", "getLargeUpdateCount" -> number(method, count);
            case "getMoreResults" -> {
                boolean more = physical != null && (Boolean) requireNonNull(pass(physical, method, arguments));
                result = more ? requireNonNull(physical).getResultSet() : null;
                count = more || physical == null || requireNonNull(last).spread() ? -1 : physical.getLargeUpdateCount();
                yield more;
            }
            case "getWarnings" -> last == null ? null : last.warnings().chained(physical);
            case "getMaxRows", "getLargeMaxRows", "getQueryTimeout", "getFetchSize", "getMaxFieldSize" ->
                number(method, ((Number) recipe.options().get(method, 0)).longValue());
            case "isCloseOnCompletion" -> closesOnCompletion;
            case "isPoolable" -> recipe.options().get(method, false);
            case "getFetchDirection" -> recipe.options().get(method, ResultSet.FETCH_FORWARD);
            case "getResultSetType" -> recipe.resultOption(0, ResultSet.TYPE_FORWARD_ONLY);
            case "getResultSetConcurrency" -> recipe.resultOption(1, ResultSet.CONCUR_READ_ONLY);
            default -> {
                if (last != null && last.spread() && method.getName().equals("getGeneratedKeys")) {
                    throw new SQLFeatureNotSupportedException(
                            "Rows on several shards have no generated keys: choose their ids before the insert");
                }
                if (last != null
                        && method.getName().equals("getGeneratedKeys")
                        && !last.keysOfEntries().isEmpty()) {
                    yield new MergedResult(this, MergedRows.inTurn(last.keysOfEntries()), 0).proxy();
                }
                yield pass(physical != null ? physical : unexecuted(), method, arguments);
            }
        };
    }

    /** A physical statement to answer questions about the SQL text, which every shard answers alike. */
    private Statement unexecuted() throws SQLException {
        if (unexecuted != null) {
            return unexecuted;
        }
        Execution current = execution;
        Execution holder = current != null ? current : start();
        // Only the home shard is sure to have a table with no rule.
        Link link = session.linkForQuestions(connection.homeOrAnyShard());
        var step = new Route.Step(link.pool().name(), recipe.prepared() ? recipe.sql() : "", List.of());
        unexecuted = holder.statements()
                .open(link, () -> recipe.open(link.connection(), step))
                .statement();
        return unexecuted;
    }

    private @Nullable Object execute(Method method, Object[] arguments) throws SQLException {
        Pending pending = pending(arguments);
        Execution run = session.fencing().routed(() -> run(pending, method, arguments));
        count = run.count();
        ResultSet rows = run.rows();
        MergedRows merged = run.merged();
        if (merged != null) {
            result = new MergedResult(this, merged, recipe.options().maxRows()).proxy();
        } else if (rows != null) {
            result = new ShardResult(this, rows, run).proxy();
        }
        if (method.getReturnType() == ResultSet.class) {
            return result;
        }
        return method.getReturnType() == boolean.class ? result != null : number(method, count);
    }

    private Execution run(Pending pending, Method method, Object[] arguments) throws SQLException {
        Execution run = start();
        Route route = session.fencing().route(pending.sql(), pending.parameters());
        if (route.merge() != null && method.getName().endsWith("Update")) {
            throw new SQLException("The statement returns rows: run it with executeQuery", "HY000");
        }
        run.run(route, (statement, sql) -> {
            Object[] own = arguments.clone();
            if (own.length > 0) {
                own[0] = sql;
            }
            return requireNonNull(pass(statement, method, own));
        });
        return run;
    }

    private Object executeBatch(Method method) throws SQLException {
        List<Pending> entries = List.copyOf(batch);
        batch.clear();
        long[] counts = new Batch(session, recipe, start(), entries).run();
        return method.getReturnType() == long[].class
                ? counts
                : LongStream.of(counts).mapToInt(LogicalStatement::narrowed).toArray();
    }

    private Pending pending(Object[] arguments) throws SQLException {
        if (recipe.prepared() && arguments.length > 0) {
            throw new SQLException("A prepared statement runs its own SQL only", "HY000");
        }
        return recipe.prepared()
                ? new Pending(recipe.sql(), parameters.snapshot(!recipe.callable()))
                : new Pending((String) arguments[0], List.of());
    }

    private Execution start() throws SQLException {
        finish();
        var run = new Execution(session, recipe);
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
    void resultClosed(ResultSet closedResult) throws SQLException {
        if (closesOnCompletion) {
            close();
        } else if (closedResult.equals(result) && !recipe.callable()) {
            finish();
        }
    }

    void close() throws SQLException {
        closed = true;
        connection.forget(this);
        finish();
    }

    private static Object number(Method method, long value) {
        if (method.getReturnType() == long.class) {
            return value;
        }
        return narrowed(value);
    }

    private static int narrowed(long value) {
        return (int) Math.min(value, Integer.MAX_VALUE);
    }
}
