package dev.snowshard.sharding.internal.execute;

import dev.snowshard.sharding.internal.connection.BorrowedConnection;
import dev.snowshard.sharding.internal.connection.Fanout;
import dev.snowshard.sharding.internal.merge.MergedRows;
import dev.snowshard.sharding.internal.route.Merge;
import dev.snowshard.sharding.internal.route.Route;
import dev.snowshard.sharding.internal.route.Route.Step;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** Asks several shards for their parts of a query's answer. */
record MergedQuery(LogicalSession session, RecordedStatement recorded, OpenStatements statements, Warnings warnings) {

    /** How much of all the shards' rows is kept in memory, where they may be many. */
    private static final int MEMORY_BYTES = 4 << 20;

    MergedRows rows(Route route, Merge.Rows merge) throws SQLException {
        long wanted = recorded.maxRows();
        long enough = wanted == 0 || merge.offset() > Long.MAX_VALUE - wanted ? 0 : merge.offset() + wanted;
        return new MergedRows(
                ask(route.steps(), route.writes(), merge.streams() || recorded.streams(), enough),
                merge,
                session.onH2());
    }

    /**
     * @param spools whether an answer may be too large for memory
     * @param maxRows for each shard, or 0 for all
     */
    List<ResultSet> ask(List<Step> steps, boolean locks, boolean spools, long maxRows) throws SQLException {
        List<BorrowedConnection> connections =
                session.join(steps.stream().map(Step::shard).toList(), locks);
        session.context()
                .sent(connections, steps.isEmpty() ? "" : steps.getFirst().sql());
        ResultSet[] answers = new ResultSet[steps.size()];
        boolean spooled = spools && !session.onH2();
        Fanout.Task task = i -> {
            BorrowedConnection connection = connections.get(i);
            OpenStatements.Open open =
                    statements.open(connection, () -> recorded.openPart(connection.pooled(), steps.get(i), maxRows));
            answers[i] = spooled
                    ? statements.spool(open, MEMORY_BYTES / steps.size())
                    : statements.use(open, statement -> ((PreparedStatement) statement).executeQuery());
            warnings.gather(open.statement());
        };
        // Locks are taken shard by shard, in one order.
        for (int i = 0; locks && i < steps.size(); i++) {
            task.run(i);
        }
        session.context().fanout().run(0, locks ? 0 : steps.size(), task);
        return List.of(answers);
    }
}
