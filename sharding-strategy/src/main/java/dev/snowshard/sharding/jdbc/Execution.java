package dev.snowshard.sharding.jdbc;

import dev.snowshard.sharding.commit.CommitUnknownException;
import dev.snowshard.sharding.jdbc.OpenStatements.Open;
import dev.snowshard.sharding.merge.GroupParts;
import dev.snowshard.sharding.merge.MergedRows;
import dev.snowshard.sharding.shard.Fanout;
import dev.snowshard.sharding.shard.ShardPool;
import dev.snowshard.sharding.internal.route.Merge;
import dev.snowshard.sharding.internal.route.Route;
import dev.snowshard.sharding.internal.plan.Spread;
import dev.snowshard.sharding.internal.route.Route.Step;
import dev.snowshard.sharding.internal.planner.StatementClock;
import dev.snowshard.sharding.internal.plan.Traits;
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
final class Execution {

    private final Session session;
    private final Recipe recipe;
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
    interface Call {
        Object on(Statement statement, String sql) throws SQLException;
    }

    Execution(Session session, Recipe recipe) {
        this.session = session;
        this.recipe = recipe;
        statements = new OpenStatements(session);
    }

    /** The shard's result where one shard gave it all, else null. */
    @Nullable
    ResultSet rows() {
        return rows;
    }

    @Nullable
    MergedRows merged() {
        return merged;
    }

    long count() {
        return count;
    }

    OpenStatements statements() {
        return statements;
    }

    Warnings warnings() {
        return warnings;
    }

    /** The generated keys of a batch that ran entry by entry. */
    List<ResultSet> keysOfEntries() {
        return keysOfEntries;
    }

    /** The physical statement that stands for this one when the caller asks for more than rows and counts. */
    @Nullable
    Statement first() {
        return first == null ? null : first.statement();
    }

    /** Whether different rows went to different shards. */
    boolean spread() {
        return spread;
    }

    void run(Route route, Call call) throws SQLException {
        checkWritable(route);
        UnaryOperator<Step> timed = atOneTime(route);
        if (route.spread() == Spread.SCHEMA || route.traits().kind() == Traits.Kind.TRUNCATE) {
            session.outsideTransaction(() -> runAlone(route, call));
        } else {
            send(
                    route.traits().readsClock()
                            ? route.withSteps(route.steps().stream().map(timed).toList())
                            : route,
                    timed,
                    call);
        }
        // What ran in a session may have had effects, and must not be run again. Tables with no rule never move.
        if ((rows != null || merged != null)
                && (route.spread() != Spread.SESSION || (session.cluster().onOneShard() && !route.writes()))) {
            checkFences();
        }
        checkGuard(route, count);
    }

    private UnaryOperator<Step> atOneTime(Route route) throws SQLException {
        boolean once =
                route.spread() == Spread.ANY || (route.steps().size() == 1 && !(route.merge() instanceof Merge.Groups));
        if (!route.traits().readsClock() || once) {
            return UnaryOperator.identity();
        }
        Link link = session.linkForQuestions(route.steps().getFirst().shard());
        try {
            return StatementClock.read(
                    link.driver(), session.cluster().routing().dialect())::applyTo;
        } catch (SQLException e) {
            throw statements.noted(link, e);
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
                && (route.spread() != Spread.SESSION || session.cluster().onOneShard())) {
            session.fenced(step.shard(), () -> runOn(step, route, call));
        } else {
            runOn(step, route, call);
        }
    }

    private long runAlone(Route route, Call call) throws SQLException {
        if (route.spread() != Spread.SCHEMA) {
            send(route, UnaryOperator.identity(), call);
            count = session.h2() ? count : 0;
            return count;
        }
        Step step = route.steps().getFirst();
        // First, as it cannot be taken back.
        session.fencing().checkAlone(session.join(List.of(step.shard()), true).getFirst(), false);
        runOn(step, route, call);
        session.cluster().routing().views().schemaChanged();
        return count;
    }

    private void checkFences() throws SQLException {
        for (Link link : session.autoCommit() ? statements.links() : List.<Link>of()) {
            if (!link.discarded()) {
                session.fencing()
                        .checkAlone(link, rows != null && recipe.options().streams());
            }
        }
    }

    void checkWritable(Route route) throws SQLException {
        // MySQL would refuse it. Telling it that the connection is read-only costs two round trips a transaction.
        if (route.writes() && session.readOnly() && !session.h2()) {
            throw new SQLException("Connection is read-only. It cannot change or lock rows.", "25006");
        }
    }

    void checkGuard(Route route, long changed) throws SQLException {
        Route.Guard guard = route.guard();
        if (guard != null && changed == 0 && session.fencing().routed(() -> finds(guard))) {
            throw guard.refusal();
        }
    }

    private boolean finds(Route.Guard guard) throws SQLException {
        var probe = new Execution(session, recipe);
        try {
            Route route = session.fencing().route(guard.probe(), guard.parameters());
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
        List<Link> links = session.join(List.of(step.shard()), route.writes());
        Link link = links.getFirst();
        if (route.spread() == Spread.SESSION || route.spread() == Spread.SCHEMA) {
            link.keep();
        }
        if (route.traits().changesSession()) {
            link.retire();
        }
        session.cluster().sent(links, step.sql());
        Open open = statements.open(link, () -> recipe.open(link.connection(), step));
        // Before it runs: a statement can change rows and still end in an error.
        boolean changedBefore = route.writes() && session.transaction().setChanged(link, true);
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
            session.transaction().setChanged(link, changedBefore);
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
        List<Link> links = session.join(steps.stream().map(Step::shard).toList(), true);
        session.cluster().sent(links, steps.getFirst().sql());
        List<Open> opened = new ArrayList<>();
        for (int i = 0; i < steps.size(); i++) {
            Link link = links.get(i);
            Step step = steps.get(i);
            opened.add(statements.open(link, () -> recipe.open(link.connection(), step)));
        }
        long[] counts = new long[steps.size()];
        boolean copies = route.spread() == Spread.COPIES;
        writeAll(route.spread(), links, i -> {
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
     * Runs a write on each link. Statements that can wait for row locks go from shard to shard in one order, as two of
     * them would otherwise deadlock where one database has none.
     */
    void writeAll(Spread how, List<Link> links, Fanout.Task task) throws SQLException {
        links.forEach(link -> session.transaction().setChanged(link, true));
        int inTurn = how == Spread.NEW_ROWS ? 0 : how == Spread.COPIES ? 1 : links.size();
        for (int i = 0; i < inTurn; i++) {
            task.run(i);
        }
        session.cluster().fanout().run(inTurn, links.size(), task);
    }

    private void finishGroups(Route route, Merge.Groups groups, UnaryOperator<Step> timed) throws SQLException {
        var parts =
                new GroupParts(query().ask(route.steps(), route.writes(), groups.streams(), 0), groups, session.h2());
        Step finish = timed.apply(parts.finishOn(route.steps().getFirst().shard()));
        Link link = session.linkForQuestions(finish.shard());
        link.pool().statements().increment();
        Open open = statements.open(
                link,
                () -> recipe.openPart(
                        link.connection(), finish, recipe.options().maxRows()));
        rows = statements.use(open, statement -> parts.result((PreparedStatement) statement));
        warnings.gather(open.statement());
    }

    private MergedQuery query() {
        return new MergedQuery(session, recipe, statements, warnings);
    }

    /** Moves in the shard's result. A streamed one is still being made, and so can fail or deadlock. */
    boolean nextRow(ResultSet result) throws SQLException {
        return first == null ? result.next() : statements.use(first, _ -> result.next());
    }

    private static long countOf(Object outcome, Statement statement) throws SQLException {
        return outcome instanceof Number changed ? changed.longValue() : statement.getLargeUpdateCount();
    }

    void close() throws SQLException {
        first = null;
        try {
            statements.close();
        } finally {
            session.releaseIdle();
        }
    }
}
