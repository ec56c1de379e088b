package dev.snowshard.sharding.internal.execute;

import static java.util.Objects.requireNonNullElse;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.exceptions.MySQLStatementCancelledException;
import com.mysql.cj.jdbc.exceptions.MySQLTimeoutException;
import dev.snowshard.sharding.internal.connection.BorrowedConnection;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stops a streamed query on its server. The driver's own time-out and {@code cancel} do nothing once the first row is there. */
final class StreamStopper {

    private static final Logger LOG = LoggerFactory.getLogger(StreamStopper.class);

    private final BorrowedConnection connection;
    private final ReentrantLock lock = new ReentrantLock();
    private final CompletableFuture<Boolean> timeOut = new CompletableFuture<>();
    private boolean ended;
    private volatile @Nullable SQLException reason;

    StreamStopper(BorrowedConnection connection) {
        this.connection = connection;
    }

    /** @param seconds 0 for no limit */
    @SuppressWarnings("FutureReturnValueIgnored") // The action catches its own error.
    <T> T run(int seconds, Jdbc.Work<T> query) throws SQLException {
        if (seconds > 0) {
            timeOut.completeOnTimeout(true, seconds, TimeUnit.SECONDS)
                    .thenRunAsync(() -> stop(new MySQLTimeoutException()), Thread::startVirtualThread);
        }
        try {
            return query.run();
        } catch (SQLException e) {
            throw e.getErrorCode() == MysqlErrorNumbers.ER_QUERY_INTERRUPTED ? requireNonNullElse(reason, e) : e;
        } finally {
            timeOut.cancel(false);
            // Waits for a KILL that is on its way, which would otherwise meet the connection's next statement.
            lock.lock();
            try {
                ended = true;
            } finally {
                lock.unlock();
            }
        }
    }

    void cancel() {
        stop(new MySQLStatementCancelledException());
    }

    private void stop(SQLException why) {
        lock.lock();
        try {
            if (!ended) {
                reason = why;
                try (Connection other = connection.pool().shard().direct().getConnection()) {
                    Jdbc.execute(
                            other,
                            "kill query "
                                    + connection
                                            .driver()
                                            .unwrap(JdbcConnection.class)
                                            .getSession()
                                            .getThreadId());
                }
            }
        } catch (SQLException e) {
            LOG.debug(
                    "A query on shard {} could not be stopped",
                    connection.pool().name(),
                    e);
        } finally {
            lock.unlock();
        }
    }
}
