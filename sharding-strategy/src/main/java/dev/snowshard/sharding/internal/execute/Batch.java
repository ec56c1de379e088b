package dev.snowshard.sharding.internal.execute;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.commit.CommitUnknownException;
import dev.snowshard.sharding.internal.connection.BorrowedConnection;
import dev.snowshard.sharding.internal.connection.ShardPool;
import dev.snowshard.sharding.internal.placement.NaturalOrder;
import dev.snowshard.sharding.internal.plan.Spread;
import dev.snowshard.sharding.internal.plan.Traits;
import dev.snowshard.sharding.internal.route.Route;
import dev.snowshard.sharding.internal.route.Route.Step;
import dev.snowshard.sharding.internal.transaction.Transaction;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.sql.BatchUpdateException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/**
 * Runs a batch with the outcome that the driver gives by default: each entry has its own count, and one that fails does
 * not stop the others.
 *
 * <p>Where that cannot differ, each shard gets its entries together, which the driver then rewrites into a few
 * statements. If that fails it is taken back, and the entries run one by one.
 */
public record Batch(
        LogicalSession session, RecordedStatement recorded, Execution execution, List<BoundStatement> entries) {

    private static final int LOCK_TIMEOUT = 1205;

    /** One entry's step on one shard. */
    private record Share(int entry, Step step, boolean counts) {}

    public long[] run() throws SQLException {
        Optional<long[]> counts = session.fenceGuard().routed(() -> {
            // All are routed first, so that a refusal comes before any write.
            List<Route> routes = new ArrayList<>(entries.size());
            for (BoundStatement entry : entries) {
                Route route = session.route(entry.sql(), entry.parameters());
                execution.checkWritable(route);
                if (route.merge() != null) {
                    throw new BatchUpdateException("A batch cannot hold a query", new int[0]);
                }
                routes.add(route);
            }
            return canGoTogether(routes) ? together(routes) : Optional.empty();
        });
        return counts.isPresent() ? counts.get() : oneByOne();
    }

    private boolean canGoTogether(List<Route> routes) {
        return routes.size() > 1
                && recorded.prepared()
                && !recorded.wantsKeys()
                && routes.stream().allMatch(route -> {
                    Traits traits = route.traits();
                    return (traits.kind() == Traits.Kind.INSERT_ONE || traits.kind() == Traits.Kind.CHANGE)
                            && !traits.changesSession()
                            && (route.steps().size() == 1 || route.spread() == Spread.ANY || !traits.readsClock());
                });
    }

    /** Empty if it failed, was taken back, and the entries may do better one by one. */
    private Optional<long[]> together(List<Route> routes) throws SQLException {
        Map<String, List<Share>> byShard = split(routes);
        try {
            return Optional.of(session.asOne(byShard.keySet(), () -> send(routes, byShard)));
        } catch (BatchUpdateException e) {
            if (!stopsBatch(e) && e.getErrorCode() != LOCK_TIMEOUT) {
                execution.statements().close();
                return Optional.empty();
            }
            long[] none = new long[routes.size()];
            Arrays.fill(none, Statement.EXECUTE_FAILED);
            throw failure(
                    e.getCause() instanceof SQLException cause && e.getErrorCode() != LOCK_TIMEOUT ? cause : e, none);
        }
    }

    private static Map<String, List<Share>> split(List<Route> routes) {
        // The copies of a broadcast table are listed in the order in which they are written, the home shard's first.
        Map<String, List<Share>> byShard =
                routes.getFirst().spread() == Spread.COPIES ? new LinkedHashMap<>() : new TreeMap<>(NaturalOrder.NAMES);
        for (int i = 0; i < routes.size(); i++) {
            Route route = routes.get(i);
            List<Step> steps = route.spread() == Spread.ANY ? route.steps().subList(0, 1) : route.steps();
            for (int j = 0; j < steps.size(); j++) {
                byShard.computeIfAbsent(steps.get(j).shard(), _ -> new ArrayList<>())
                        .add(new Share(i, steps.get(j), j == 0 || route.spread() != Spread.COPIES));
            }
        }
        return byShard;
    }

    private long[] send(List<Route> routes, Map<String, List<Share>> byShard) throws SQLException {
        List<List<Share>> shares = List.copyOf(byShard.values());
        Spread spread = routes.getFirst().spread();
        List<BorrowedConnection> connections = session.join(List.copyOf(byShard.keySet()), true);
        session.context().sent(connections, entries.getFirst().sql());
        if (spread == Spread.SESSION) {
            connections.forEach(BorrowedConnection::keep);
        }
        var counts = new AtomicLongArray(routes.size());
        execution.writeAll(spread, connections, i -> send(connections.get(i), shares.get(i), counts));
        long[] totals = IntStream.range(0, routes.size()).mapToLong(counts::get).toArray();
        for (int i = 0; i < totals.length; i++) {
            execution.checkGuard(routes.get(i), totals[i]);
        }
        return totals;
    }

    private void send(BorrowedConnection connection, List<Share> shares, AtomicLongArray counts) throws SQLException {
        for (int from = 0; from < shares.size(); ) {
            Step lead = shares.get(from).step();
            OpenStatements.Open open =
                    execution.statements().open(connection, () -> recorded.open(connection.pooled(), lead));
            var statement = (PreparedStatement) open.statement();
            for (int to = from;
                    to < shares.size() && shares.get(to).step().sql().equals(lead.sql());
                    to++) {
                RecordedStatement.bind(statement, shares.get(to).step().parameters());
                statement.addBatch();
            }
            for (long count : execution.statements().use(open, Statement::executeLargeBatch)) {
                Share share = shares.get(from++);
                // The driver gives no count for the rows of an insert that it rewrote. Each was one row, and was
                // stored.
                counts.addAndGet(share.entry(), !share.counts() ? 0 : count == Statement.SUCCESS_NO_INFO ? 1 : count);
            }
        }
    }

    private long[] oneByOne() throws SQLException {
        long[] counts = new long[entries.size()];
        SQLException last = null;
        for (int i = 0; i < counts.length; i++) {
            try {
                counts[i] = runAlone(entries.get(i));
            } catch (StatementRefusedException | CommitUnknownException e) {
                throw e;
            } catch (SQLException e) {
                if (stopsBatch(e)) {
                    throw ShardPool.isConnectionLoss(e) && (i == 0 || !session.autoCommit())
                            ? e
                            : failure(e, Arrays.copyOf(counts, i));
                }
                counts[i] = Statement.EXECUTE_FAILED;
                last = last != null && session.onH2() ? last : e;
            }
        }
        if (last != null) {
            throw failure(last, counts);
        }
        return counts;
    }

    private long runAlone(BoundStatement entry) throws SQLException {
        if (!recorded.wantsKeys()) {
            execution.statements().close();
        }
        session.fenceGuard().routed(() -> {
            execution.run(
                    session.route(entry.sql(), entry.parameters()),
                    (statement, sql) -> recorded.prepared()
                            ? ((PreparedStatement) statement).executeLargeUpdate()
                            : statement.executeLargeUpdate(sql));
            return entry;
        });
        if (recorded.wantsKeys()) {
            execution.keysOfEntries().add(requireNonNull(execution.first()).getGeneratedKeys());
        }
        return execution.count();
    }

    private boolean stopsBatch(SQLException e) {
        return session.transaction().doomed()
                || execution.statements().cancelled()
                || ShardPool.isConnectionLoss(e)
                || Transaction.rollsBack(e)
                || e instanceof SQLTimeoutException
                || e.getCause() instanceof SQLTimeoutException;
    }

    private static BatchUpdateException failure(SQLException cause, long[] counts) {
        return new BatchUpdateException(cause.getMessage(), cause.getSQLState(), cause.getErrorCode(), counts, cause);
    }
}
