package dev.snowshard.boot.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import dev.snowshard.testing.Database;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** One schema on one MySQL, behind a pool with the driver's defaults, and on four shards with Snowshard's. */
public final class JdbcTwins implements AutoCloseable {

    private final App app;
    private final HikariDataSource one = new HikariDataSource();
    private final Running running;

    /** Calls on a connection. */
    @FunctionalInterface
    public interface Work {
        Object on(Connection connection) throws Exception;
    }

    /** A statement that ended in an error, as far as a caller can tell errors apart. */
    public record Failure(int code, String state, List<Long> counts) {}

    /** A statement that Snowshard refused. */
    public record Refused(String message) {}

    /** The rows of a query, with each value's class. */
    public record Rows(List<String> labels, List<List<Object>> values) {}

    /** An update count, with the codes of the warnings. */
    public record Changed(long count, Set<Integer> warnings) {}

    /** Starts the application, which has its rules and settings. */
    public JdbcTwins(App app, String... schema) {
        this(app, "", schema);
    }

    /** The same with driver options for both sides, as {@code ?name=value}. */
    public JdbcTwins(App app, String urlOptions, String[] schema) {
        this.app = app;
        Database database = app.engine().newDatabase();
        database.execute(schema);
        one.setJdbcUrl(database.url() + urlOptions);
        one.setUsername(database.username());
        one.setPassword(database.password());
        one.setMinimumIdle(1);
        app.shards().forEach((name, shard) -> app.set("snowshard.shards." + name + ".url", shard.url() + urlOptions));
        running = app.onEveryShard(schema).start();
    }

    public App app() {
        return app;
    }

    public Running running() {
        return running;
    }

    public Object onOne(Work work) {
        return outcome(one, work);
    }

    public Object onShards(Work work) {
        return outcome(running.bean(DataSource.class), work);
    }

    /** Gives the outcome that both had. */
    public Object assertSame(String what, Work work) {
        Object expected = onOne(work);
        assertThat(onShards(work)).as(what).isEqualTo(expected);
        return expected;
    }

    public Object assertSame(String sql, Object... values) {
        return assertSame(sql, connection -> run(connection, sql, values));
    }

    /** Runs it on both, where it has to succeed. */
    public void fill(String sql, Object... values) {
        assertThat(assertSame(sql, values)).as(sql).isNotInstanceOf(Failure.class);
    }

    public String refusal(String sql, Object... values) {
        Object outcome = onShards(connection -> run(connection, sql, values));
        assertThat(outcome).as(sql).isInstanceOf(Refused.class);
        return ((Refused) outcome).message();
    }

    private static Object outcome(DataSource source, Work work) {
        try (Connection connection = source.getConnection()) {
            return attempt(connection, work);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The work's result, or its error as a value. */
    public static Object attempt(Connection connection, Work work) {
        try {
            return work.on(connection);
        } catch (StatementRefusedException e) {
            return new Refused(e.getMessage());
        } catch (SQLException e) {
            long[] counts = e instanceof BatchUpdateException batch ? batch.getLargeUpdateCounts() : new long[0];
            return new Failure(
                    e.getErrorCode(),
                    e.getSQLState(),
                    LongStream.of(counts).boxed().toList());
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    public static Object run(Connection connection, String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, Arrays.asList(values));
            return run(statement);
        }
    }

    public static Object run(PreparedStatement statement) throws SQLException {
        if (statement.execute()) {
            return rows(statement.getResultSet());
        }
        long count = statement.getLargeUpdateCount();
        return new Changed(
                count,
                Stream.iterate(statement.getWarnings(), Objects::nonNull, SQLWarning::getNextWarning)
                        .map(SQLWarning::getErrorCode)
                        .collect(Collectors.toSet()));
    }

    public static List<Long> batch(Connection connection, String sql, List<? extends List<?>> entries)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (List<?> values : entries) {
                bind(statement, values);
                statement.addBatch();
            }
            return LongStream.of(statement.executeLargeBatch()).boxed().toList();
        }
    }

    private static void bind(PreparedStatement statement, List<?> values) throws SQLException {
        for (int i = 0; i < values.size(); i++) {
            statement.setObject(i + 1, values.get(i));
        }
    }

    public static Rows rows(ResultSet result) throws SQLException {
        ResultSetMetaData shape = result.getMetaData();
        List<String> labels = new ArrayList<>();
        for (int i = 1; i <= shape.getColumnCount(); i++) {
            labels.add(shape.getColumnLabel(i));
        }
        List<List<Object>> values = new ArrayList<>();
        while (result.next()) {
            List<Object> row = new ArrayList<>();
            for (int i = 1; i <= labels.size(); i++) {
                Object value = result.getObject(i);
                row.add(
                        value instanceof byte[] bytes
                                ? List.of("bytes", HexFormat.of().formatHex(bytes))
                                : value);
            }
            values.add(row);
        }
        return new Rows(labels, values);
    }

    @Override
    public void close() {
        running.close();
        one.close();
    }
}
