package dev.snowshard.sharding.internal.execute;

import dev.snowshard.sharding.commit.CommitUnknownException;
import dev.snowshard.sharding.internal.connection.BorrowedConnection;
import dev.snowshard.sharding.internal.connection.Fanout;
import dev.snowshard.sharding.internal.connection.ShardPool;
import dev.snowshard.sharding.internal.execute.OpenStatements.Open;
import dev.snowshard.sharding.internal.merge.GroupParts;
import dev.snowshard.sharding.internal.merge.MergedRows;
import dev.snowshard.sharding.internal.plan.Spread;
import dev.snowshard.sharding.internal.plan.Traits;
import dev.snowshard.sharding.internal.planner.StatementClock;
import dev.snowshard.sharding.internal.route.Merge;
import dev.snowshard.sharding.internal.route.Route;
import dev.snowshard.sharding.internal.route.Route.Step;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One run of a statement on its shards, and what it gave. */
public final class Execution {

    private final LogicalSession session;
    private final RecordedStatement recorded;
    private final OpenStatements statements;
    private final Warnings warnings = new Warnings();
    private final List<ResultSet> keysOfEntries = new ArrayList<>();
    private @Nullable Open first;
    private boolean spread;
    private @Nullable ResultSet rows;
    private @Nullable MergedRows merged;

    private long count = -1;

    /** The caller's way of running a statement. It gives a result, a count, or whether there is a result. */
    @FunctionalInterface
    public interface Call {
        Object on(Statement statement, String sql) throws SQLException;
    }

    public Execution(LogicalSession session, RecordedStatement recorded) {
        this.session = session;
        this.recorded = recorded;
        statements = new OpenStatements(session);
    }

    /** The shard's result where one shard gave it all, else null. */
    public @Nullable ResultSet rows() {
        return rows;
    }

    public @Nullable MergedRows merged() {
        return merged;
    }

    public long count() {
        return count;
    }

    OpenStatements statements() {
        return statements;
    }

    public Warnings warnings() {
        return warnings;
    }

    /** The generated keys of a batch that ran entry by entry. */
    public List<ResultSet> keysOfEntries() {
        return keysOfEntries;
    }

    /** The physical statement that stands for this one when the caller asks for more than rows and counts. */
    public @Nullable Statement first() {
        return first == null ? null : first.statement();
    }

    /** Whether different rows went to different shards. */
    public boolean spread() {
        return spread;
    }

    /** A shard's statement that does not run, but answers questions about the SQL text, as every shard would. */
    public Statement openUnexecuted() throws SQLException {
        // Only the home shard is sure to have a table with no rule.
        BorrowedConnection connection = session.connectionForQuestions(new DriverQuestions(session).homeOrAnyShard());
        var step = new Step(connection.pool().name(), recorded.sql(), List.of());
        return statements
                .open(connection, () -> recorded.open(connection.pooled(), step))
                .statement();
    }

    /**
     * Routes the statement and runs it.
     *
     * @param countOnly whether the caller can take no rows
     */
    public void run(BoundStatement bound, boolean countOnly, Call call) throws SQLException {
        Route route = session.route(bound.sql(), bound.parameters());
        if (countOnly && route.merge() != null) {
            throw new SQLException("The statement returns rows: run it with executeQuery", "HY000");
        }
        run(route, call);
    }

    /** May be called from another thread. */
    public void cancel() throws SQLException {
        statements.cancel();
    }

    void run(Route route, Call call) throws SQLException {
        checkWritable(route);
        if (route.spread() == Spread.SCHEMA || route.traits().kind() == Traits.Kind.TRUNCATE) {
            session.outsideTransaction(() -> runAlone(route, call));
        } else if (needsOneTime(route)) {
            sendAtOneTime(route, call);
        } else {
            send(route, UnaryOperator.identity(), call);
        }
        // What ran in a session may have had effects, and must not be run again. Tables with no rule never move.
        if ((rows != null || merged != null)
                && (route.spread() != Spread.SESSION || (session.context().onOneShard() && !route.writes()))) {
            checkFences();
        }
        checkGuard(route, count);
    }

    private static boolean needsOneTime(Route route) {
        return route.traits().readsClock()
                && route.spread() != Spread.ANY
                && (route.steps().size() > 1 || route.merge() instanceof Merge.Groups);
    }

    private void sendAtOneTime(Route route, Call call) throws SQLException {
        BorrowedConnection asked =
                session.connectionForQuestions(route.steps().getFirst().shard());
        StatementClock clock;
        try {
            clock = StatementClock.read(
                    asked.driver(), session.context().state().dialect());
        } catch (SQLException e) {
            throw statements.noted(asked, e);
        }
        try {
            send(route.withSteps(route.steps().stream().map(clock::applyTo).toList()), clock::applyTo, call);
        } finally {
            List<BorrowedConnection> used =
                    statements.connections().stream().distinct().toList();
            session.context().fanout().run(0, used.size(), i -> restart(clock, used.get(i)));
        }
    }

    /** Never fails, as the statement's outcome stands. */
    private void restart(StatementClock clock, BorrowedConnection connection) {
        try {
            clock.restart(connection.driver());
        } catch (SQLException e) {
            connection.discard();
            session.transaction().failed(connection, e);
        }
    }

    private void send(Route route, UnaryOperator<Step> timed, Call call) throws SQLException {
        Step step = route.steps().getFirst();
        if (route.spread() == Spread.ANY) {
            runOnAny(route, call);
        } else if (route.merge() instanceof Merge.Rows order) {
            merged = query().rows(route, order);
        } else if (route.merge() instanceof Merge.Groups groups) {
            finishGroups(route, groups, timed);
        } else if (route.steps().size() > 1) {
            count = session.asOne(route.steps().stream().map(Step::shard).toList(), () -> write(route, call));
        } else if (route.writes()
                && (route.spread() != Spread.SESSION || session.context().onOneShard())) {
            session.fenced(step.shard(), () -> runOn(step, route, call));
        } else {
            runOn(step, route, call);
        }
    }

    private long runAlone(Route route, Call call) throws SQLException {
        if (route.spread() != Spread.SCHEMA) {
            send(route, UnaryOperator.identity(), call);
            count = session.onH2() ? count : 0;
            return count;
        }
        Step step = route.steps().getFirst();
        // First, as it cannot be taken back.
        session.fenceGuard()
                .checkAlone(session.join(List.of(step.shard()), true).getFirst(), false);
        runOn(step, route, call);
        session.context().state().views().schemaChanged();
        return count;
    }

    private void checkFences() throws SQLException {
        for (BorrowedConnection connection :
                session.autoCommit() ? statements.connections() : List.<BorrowedConnection>of()) {
            if (!connection.discarded()) {
                session.fenceGuard().checkAlone(connection, rows != null && recorded.streams());
            }
        }
    }

    void checkWritable(Route route) throws SQLException {
        // MySQL would refuse it. Telling it that the connection is read-only costs two round trips a transaction.
        if (route.writes() && session.readOnly() && !session.onH2()) {
            throw new SQLException("Connection is read-only. It cannot change or lock rows.", "25006");
        }
    }

    void checkGuard(Route route, long changed) throws SQLException {
        Route.Guard guard = route.guard();
        if (guard != null && changed == 0 && session.fenceGuard().routed(() -> finds(guard))) {
            throw guard.refusal();
        }
    }

    private boolean finds(Route.Guard guard) throws SQLException {
        var probe = new Execution(session, recorded);
        try {
            Route route = session.route(guard.probe(), guard.parameters());
            boolean any = false;
            for (ResultSet found :
                    probe.query().ask(route.spread() == Spread.ANY ? List.of() : route.steps(), false, false, 0)) {
                any |= found.next();
            }
            probe.checkFences();
            return any;
        } finally {
            probe.close();
        }
    }

    private long runOn(Step step, Route route, Call call) throws SQLException {
        List<BorrowedConnection> connections = session.join(List.of(step.shard()), route.writes());
        BorrowedConnection connection = connections.getFirst();
        if (route.spread() == Spread.SESSION || route.spread() == Spread.SCHEMA) {
            connection.keep();
        }
        if (route.traits().changesSession()) {
            connection.retire();
        }
        session.context().sent(connections, step.sql());
        Open open = statements.open(connection, () -> recorded.open(connection.pooled(), step));
        // Before it runs: a statement can change rows and still end in an error.
        boolean changedBefore = route.writes() && session.transaction().setChanged(connection, true);
        boolean onlyLocks = route.traits().kind() == Traits.Kind.QUERY && route.spread() != Spread.SESSION;
        Object outcome;
        try {
            outcome = statements.use(open, statement -> call.on(statement, step.sql()));
        } catch (SQLException e) {
            // In auto-commit, the statement was its own commit.
            boolean mayHaveCommitted =
                    session.autoCommit() && route.writes() && !onlyLocks && ShardPool.isConnectionLoss(e);
            throw mayHaveCommitted ? new CommitUnknownException(step.shard(), e) : e;
        }
        first = open;
        rows = outcome instanceof ResultSet result
                ? result
                : Boolean.TRUE.equals(outcome) ? open.statement().getResultSet() : null;
        count = rows != null ? -1 : countOf(outcome, open.statement());
        if (route.writes() && onlyLocks) {
            session.transaction().setChanged(connection, changedBefore);
        } else if (route.writes() && rows == null && !session.autoCommit()) {
            warnings.gather(open.statement());
        }
        return count;
    }

    private void runOnAny(Route route, Call call) throws SQLException {
        Iterator<String> shards = session.preferred(
                        route.steps().stream().map(Step::shard).toList())
                .iterator();
        Step step = route.steps().getFirst();
        while (true) {
            String shard = shards.next();
            boolean joined = session.transaction().shards().contains(shard);
            try {
                runOn(new Step(shard, step.sql(), step.parameters()), route, call);
                return;
            } catch (SQLException e) {
                if (joined || !shards.hasNext() || !ShardPool.isConnectionLoss(e)) {
                    throw e;
                }
                session.transaction().abandon(shard);
            }
        }
    }

    private long write(Route route, Call call) throws SQLException {
        List<Step> steps = route.steps();
        List<BorrowedConnection> connections =
                session.join(steps.stream().map(Step::shard).toList(), true);
        session.context().sent(connections, steps.getFirst().sql());
        List<Open> opened = new ArrayList<>();
        for (int i = 0; i < steps.size(); i++) {
            BorrowedConnection connection = connections.get(i);
            Step step = steps.get(i);
            opened.add(statements.open(connection, () -> recorded.open(connection.pooled(), step)));
        }
        long[] counts = new long[steps.size()];
        boolean copies = route.spread() == Spread.COPIES;
        writeAll(route.spread(), connections, i -> {
            counts[i] = statements.use(
                    opened.get(i),
                    statement -> countOf(call.on(statement, steps.get(i).sql()), statement));
            if (i == 0 || !copies) {
                warnings.gather(opened.get(i).statement());
            }
        });
        wrote(opened.getFirst(), !copies);
        return copies ? counts[0] : LongStream.of(counts).sum();
    }

    void wrote(Open open, boolean onSeveral) {
        first = open;
        spread = onSeveral;
    }

    /**
     * Runs a write on each connection. Statements that can wait for row locks go from shard to shard in one order,
     * as two of them would otherwise deadlock where one database has none.
     */
    void writeAll(Spread how, List<BorrowedConnection> connections, Fanout.Task task) throws SQLException {
        connections.forEach(connection -> session.transaction().setChanged(connection, true));
        int inTurn = how == Spread.NEW_ROWS ? 0 : how == Spread.COPIES ? 1 : connections.size();
        for (int i = 0; i < inTurn; i++) {
            task.run(i);
        }
        session.context().fanout().run(inTurn, connections.size(), task);
    }

    private void finishGroups(Route route, Merge.Groups groups, UnaryOperator<Step> timed) throws SQLException {
        var parts =
                new GroupParts(query().ask(route.steps(), route.writes(), groups.streams(), 0), groups, session.onH2());
        Step finish = timed.apply(parts.finishOn(route.steps().getFirst().shard()));
        BorrowedConnection connection = session.connectionForQuestions(finish.shard());
        connection.pool().statements().increment();
        Open open =
                statements.open(connection, () -> recorded.openPart(connection.pooled(), finish, recorded.maxRows()));
        rows = statements.use(open, statement -> parts.result((PreparedStatement) statement));
        warnings.gather(open.statement());
    }

    private MergedQuery query() {
        return new MergedQuery(session, recorded, statements, warnings);
    }

    /** Moves in the shard's result. A streamed one is still being made, and so can fail or deadlock. */
    public boolean nextRow(ResultSet result) throws SQLException {
        return first == null ? result.next() : statements.use(first, _ -> result.next());
    }

    private static long countOf(Object outcome, Statement statement) throws SQLException {
        return outcome instanceof Number changed ? changed.longValue() : statement.getLargeUpdateCount();
    }

    public void close() throws SQLException {
        first = null;
        try {
            statements.close();
        } finally {
            session.releaseIdle();
        }
    }
}
