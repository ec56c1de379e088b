package dev.snowshard.sharding.internal.dialect;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Runs Snowshard's own statements on one physical connection. */
public final class Jdbc {

    private Jdbc() {}

    /** Work on a database that gives a result. */
    @FunctionalInterface
    public interface Work<T extends @Nullable Object> {
        T run() throws SQLException;
    }

    /** Work on a database that gives none. */
    @FunctionalInterface
    public interface Step {
        void run() throws SQLException;
    }

    /** Reads the current row. */
    @FunctionalInterface
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    /** Takes the current row. */
    @FunctionalInterface
    public interface RowTaker {
        void take(ResultSet row) throws SQLException;
    }

    /** Gives null to go on to the next row. */
    @FunctionalInterface
    public interface RowFinder {
        @Nullable
        String read(ResultSet row) throws SQLException;
    }

    public static <T> List<T> list(Connection connection, String sql, RowReader<T> reader, Object... values)
            throws SQLException {
        try (PreparedStatement statement = prepare(connection, sql, values);
                ResultSet rows = statement.executeQuery()) {
            List<T> result = new ArrayList<>();
            while (rows.next()) {
                result.add(reader.read(rows));
            }
            return result;
        }
    }

    /** The first column of the first row, or the empty text where there is none. */
    public static String text(Connection connection, String sql, Object... values) throws SQLException {
        return list(connection, sql, row -> Objects.toString(row.getString(1), ""), values).stream()
                .findFirst()
                .orElse("");
    }

    public static int update(Connection connection, String sql, @Nullable Object... values) throws SQLException {
        try (PreparedStatement statement = prepare(connection, sql, values)) {
            return statement.executeUpdate();
        }
    }

    private static PreparedStatement prepare(Connection connection, String sql, @Nullable Object[] values)
            throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }

    /** Runs a statement that the server cannot prepare, or that runs only once. Gives its update count. */
    public static int execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
            return statement.getUpdateCount();
        }
    }

    /** Takes rows as they arrive, and says whether there were any. */
    public static boolean stream(Connection connection, Dialect dialect, String sql, RowTaker taker)
            throws SQLException {
        var any = new AtomicBoolean();
        first(connection, dialect, sql, row -> {
            any.set(true);
            taker.take(row);
            return null;
        });
        return any.get();
    }

    /** Reads rows as they arrive, up to the first for which the reader has an answer. */
    public static @Nullable String first(Connection connection, Dialect dialect, String sql, RowFinder reader)
            throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setFetchSize(dialect.sessions().streamingFetchSize());
            try (ResultSet rows = statement.executeQuery(sql)) {
                String answer = null;
                while (answer == null && rows.next()) {
                    answer = reader.read(rows);
                }
                return answer;
            }
        }
    }

    public static void closeQuietly(@Nullable Connection connection) {
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (SQLException e) {
            LoggerFactory.getLogger(Jdbc.class).debug("Could not close a connection", e);
        }
    }

    /** An error's message without the driver's further lines of advice. */
    public static String firstLine(Throwable error) {
        return String.valueOf(error.getMessage()).lines().findFirst().orElse("");
    }
}
