package dev.snowshard.sharding.internal.connection;

import dev.snowshard.sharding.internal.dialect.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A connection outside the pool, opened when it is needed and dropped at any error. */
public final class StandingConnection implements AutoCloseable {
    private final Opener opener;
    private final ReentrantLock lock = new ReentrantLock();
    private @Nullable Connection connection;
    private boolean closed;

    /** Gives a connection that is ready for use. */
    @FunctionalInterface
    public interface Opener {
        Connection open() throws SQLException;
    }

    /** Work that has the connection to itself. */
    @FunctionalInterface
    public interface Work<T extends @Nullable Object> {
        T on(Connection connection) throws SQLException;
    }

    public StandingConnection(Opener opener) {
        this.opener = opener;
    }

    public <T extends @Nullable Object> T use(Work<T> work) throws SQLException {
        lock.lock();
        try {
            if (closed) {
                throw new SQLException("Snowshard has stopped");
            }
            if (connection == null) {
                connection = opener.open();
            }
            return work.on(connection);
        } catch (SQLException | RuntimeException e) {
            disconnect();
            throw e;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void close() {
        lock.lock();
        try {
            closed = true;
            disconnect();
        } finally {
            lock.unlock();
        }
    }

    private void disconnect() {
        Jdbc.closeQuietly(connection);
        connection = null;
    }
}
