package dev.snowshard.id.internal.lease;

import java.sql.Connection;
import java.sql.SQLException;

/** Lends connections. Unlike a DataSource it has a say in their return, which Hibernate's providers need. */
public record ConnectionLender(Borrow borrow, GiveBack giveBack) {
    public interface Borrow {
        Connection get() throws SQLException;
    }

    public interface GiveBack {
        void accept(Connection connection) throws SQLException;
    }

    interface Work<T> {
        T on(Connection connection) throws SQLException;
    }

    /** Runs the work with each statement committed at once, and leaves the connection as it was. */
    <T> T autoCommitting(Work<T> work) {
        try {
            Connection connection = borrow.get();
            try (Undo unusedLoan = () -> giveBack.accept(connection)) {
                boolean autoCommit = connection.getAutoCommit();
                // Even if it reports true: a routing connection passes on only what it was told.
                connection.setAutoCommit(true);
                try (Undo unusedMode = () -> connection.setAutoCommit(autoCommit)) {
                    return work.on(connection);
                }
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    private interface Undo extends AutoCloseable {
        @Override
        void close() throws SQLException;
    }
}
