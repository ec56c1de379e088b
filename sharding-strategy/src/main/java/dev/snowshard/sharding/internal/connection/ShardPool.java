package dev.snowshard.sharding.internal.connection;

import dev.snowshard.sharding.internal.dialect.Jdbc;
import java.io.EOFException;
import java.net.SocketException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A shard's pool. Once the shard is found down, callers fail at once, and one a second looks whether it is back. */
public final class ShardPool {
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long PROBE_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final int PING_SECONDS = 2;

    private final Shard shard;
    private final int index;
    private final LongAdder statements = new LongAdder();
    private final AtomicLong retryAt = new AtomicLong();
    private volatile @Nullable SQLException failure;
    private volatile int isolation = -1;

    public ShardPool(Shard shard, int index) {
        this.shard = shard;
        this.index = index;
    }

    public Shard shard() {
        return shard;
    }

    public String name() {
        return shard.name();
    }

    int index() {
        return index;
    }

    /** The statements sent to this shard so far. A batch counts once. */
    public LongAdder statements() {
        return statements;
    }

    /** The level at which its connections start. */
    public int isolation() {
        return isolation;
    }

    public boolean seemsDown() {
        return failure != null;
    }

    /** Throws if the shard is down. It takes no pooled connection, so a busy shard passes. */
    public void ping() throws SQLException {
        try (Connection connection = shard.direct().getConnection()) {
            if (!connection.isValid(PING_SECONDS)) {
                throw new SQLTransientConnectionException("It does not answer");
            }
            failure = null;
        } catch (SQLException e) {
            throw unreachable(e);
        }
    }

    void checkUp() throws SQLException {
        SQLException last = failure;
        if (last != null) {
            long at = retryAt.get();
            if (System.nanoTime() - at < 0 || !retryAt.compareAndSet(at, System.nanoTime() + PROBE_NANOS)) {
                throw unreachable(last);
            }
            try {
                ping();
            } finally {
                retryAt.set(System.nanoTime() + RETRY_NANOS);
            }
        }
    }

    Connection borrow() throws SQLException {
        checkUp();
        try {
            Connection connection = shard.pool().getConnection();
            try {
                isolation = isolation < 0 ? connection.getTransactionIsolation() : isolation;
            } catch (SQLException e) {
                connection.close();
                throw e;
            }
            return connection;
        } catch (SQLException e) {
            if (!Thread.currentThread().isInterrupted()) {
                markDown(e);
            }
            throw unreachable(e);
        }
    }

    /** Puts the shard's name on the error of a lost connection. */
    public SQLException lost(SQLException e) {
        // The next caller looks whether it was the shard, or only this connection.
        markDown(e);
        retryAt.set(System.nanoTime());
        return unreachable(e);
    }

    public static boolean isConnectionLoss(SQLException e) {
        return e instanceof java.sql.SQLNonTransientConnectionException
                || e instanceof SQLTransientConnectionException
                || (e.getSQLState() != null && e.getSQLState().startsWith("08"))
                // Connector/J reports a connection that ends in the middle of a result as a general error.
                || Stream.iterate(e.getCause(), Objects::nonNull, Throwable::getCause)
                        .anyMatch(cause -> cause instanceof EOFException || cause instanceof SocketException);
    }

    private void markDown(SQLException e) {
        retryAt.set(System.nanoTime() + RETRY_NANOS);
        failure = e;
    }

    private SQLException unreachable(SQLException e) {
        Throwable reason = e.getCause() instanceof SQLException cause ? cause : e;

        return new SQLTransientConnectionException(
                "Shard " + name() + " cannot be reached: " + Jdbc.firstLine(reason), "08S01", e);
    }
}
