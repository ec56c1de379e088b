package dev.snowshard.sharding.internal.execute;

import dev.snowshard.sharding.internal.connection.BorrowedConnection;
import dev.snowshard.sharding.internal.connection.Failures;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The physical statements of one execution. Each stays open, with its connection, until it is closed here. */
final class OpenStatements {

    private final LogicalSession session;
    private final Queue<Open> opened = new ConcurrentLinkedQueue<>();
    private final Queue<RowSpool> spools = new ConcurrentLinkedQueue<>();
    private final Queue<StreamStopper> stoppers = new ConcurrentLinkedQueue<>();
    private volatile boolean cancelled;

    /** A shard's statement. */
    record Open(BorrowedConnection connection, Statement statement) {}

    /** A call to the driver that talks to the server. */
    @FunctionalInterface
    interface Use<T> {
        T of(Statement statement) throws SQLException;
    }

    OpenStatements(LogicalSession session) {
        this.session = session;
    }

    Open open(BorrowedConnection connection, Jdbc.Work<? extends Statement> opening) throws SQLException {
        Statement statement;
        try {
            statement = opening.run();
        } catch (SQLException e) {
            throw noted(connection, e);
        }
        var open = new Open(connection, statement);
        connection.statementOpened();
        opened.add(open);
        return open;
    }

    /** Every call that sends a statement or reads its rows goes through here, so that no failure goes unnoticed. */
    <T> T use(Open open, Use<T> use) throws SQLException {
        BorrowedConnection connection = open.connection();
        try {
            return use.of(open.statement());
        } catch (SQLException e) {
            boolean outOfStep = !session.onH2() && connection.mayBeOutOfStep(open.statement());
            SQLException named = connection.named(e);
            if (outOfStep) {
                connection.discard();
            }
            session.transaction().failed(connection, named);
            throw session.transaction().explained(connection, named);
        } catch (RuntimeException | Error e) {
            // The driver stopped at no known point of the reply, as it does when memory runs out.
            connection.discard();
            session.transaction().failed(connection, new SQLException(e));
            throw e;
        }
    }

    /** Names the shard in the error of a lost connection, and tells the transaction. */
    SQLException noted(BorrowedConnection connection, SQLException e) {
        SQLException named = connection.named(e);
        session.transaction().failed(connection, named);
        return named;
    }

    /** Runs a query whose rows need not fit in memory. */
    ResultSet spool(Open open, long memoryBytes) throws SQLException {
        var spool = new RowSpool(memoryBytes);
        spools.add(spool);
        var stopper = new StreamStopper(open.connection());
        stoppers.add(stopper);
        try {
            return use(
                    open,
                    statement -> stopper.run(
                            statement.getQueryTimeout(),
                            () -> SpooledRows.query((PreparedStatement) statement, spool)));
        } finally {
            stoppers.remove(stopper);
        }
    }

    List<BorrowedConnection> connections() {
        return opened.stream().map(Open::connection).toList();
    }

    /** May be called from another thread. */
    void cancel() throws SQLException {
        cancelled = true;
        for (StreamStopper stopper : stoppers) {
            stopper.cancel();
        }
        var failures = new Failures();
        opened.forEach(open -> failures.attempt(() -> open.connection().cancel(open.statement())));
        failures.rethrow();
    }

    boolean cancelled() {
        return cancelled;
    }

    void close() throws SQLException {
        var failures = new Failures();
        for (RowSpool spool = spools.poll(); spool != null; spool = spools.poll()) {
            failures.attempt(spool::close);
        }
        for (Open open = opened.poll(); open != null; open = opened.poll()) {
            Open closing = open;
            closing.connection().statementClosed();
            // Closing a streamed result reads the rest of it.
            failures.attempt(() -> close(closing));
        }
        failures.rethrow();
    }

    private static void close(Open open) throws SQLException {
        try {
            open.statement().close();
        } catch (SQLException e) {
            open.connection().retire();
            throw e;
        }
    }
}
