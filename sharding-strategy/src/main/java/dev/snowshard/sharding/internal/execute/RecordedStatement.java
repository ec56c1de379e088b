package dev.snowshard.sharding.internal.execute;

import dev.snowshard.sharding.internal.route.Parameter;
import dev.snowshard.sharding.internal.route.Route;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** How the caller made and set up a statement, so that the same can be done on a shard. */
public final class RecordedStatement {

    /** The most that MySQL's driver takes as a statement's maximum of rows. */
    private static final int MOST_ROWS = 50_000_000;

    private final Kind kind;
    private final String sql;
    private final Factory factory;
    private final boolean wantsKeys;
    private final Map<Object, Setting> settings = new LinkedHashMap<>();
    private long maxRows;
    private int fetchSize;

    /** Which of JDBC's three statements it is. */
    public enum Kind {
        PLAIN,
        PREPARED,
        CALLABLE
    }

    /** Makes the statement on a shard with the caller's own call. */
    @FunctionalInterface
    public interface Factory {
        Statement on(Connection connection, String sql) throws SQLException;
    }

    /** Repeats one of the caller's setters on a shard. */
    @FunctionalInterface
    public interface Setting {
        void applyTo(Statement statement) throws SQLException;
    }

    /**
     * Starts with no settings.
     *
     * @param sql empty for a plain statement
     * @param wantsKeys whether the caller asked for generated keys as it prepared the statement
     */
    public RecordedStatement(Kind kind, String sql, boolean wantsKeys, Factory factory) {
        this.kind = kind;
        this.sql = sql;
        this.wantsKeys = wantsKeys;
        this.factory = factory;
    }

    public boolean prepared() {
        return kind != Kind.PLAIN;
    }

    public boolean callable() {
        return kind == Kind.CALLABLE;
    }

    boolean wantsKeys() {
        return wantsKeys;
    }

    public String sql() {
        return sql;
    }

    /** 0 for all. */
    public long maxRows() {
        return maxRows;
    }

    public void setMaxRows(long rows, Setting setting) {
        maxRows = rows;
        set("maxRows", setting);
    }

    public int fetchSize() {
        return fetchSize;
    }

    public void setFetchSize(int rows) {
        fetchSize = rows;
        set("fetchSize", statement -> statement.setFetchSize(rows));
    }

    /** Whether the caller has asked MySQL's driver for one row at a time. */
    boolean streams() {
        return fetchSize == Integer.MIN_VALUE;
    }

    /** Replaces an earlier setting with the same key. */
    public void set(Object key, Setting setting) {
        settings.put(key, setting);
    }

    /** The statement as the caller made it, ready to run the step. */
    Statement open(Connection connection, Route.Step step) throws SQLException {
        return setUp(factory.on(connection, step.sql()), step);
    }

    /**
     * A statement for SQL that Snowshard wrote, with no cursor.
     *
     * @param maxRows 0 for all
     */
    PreparedStatement openPart(Connection connection, Route.Step step, long maxRows) throws SQLException {
        PreparedStatement statement = setUp(connection.prepareStatement(step.sql()), step);
        if (!settings.isEmpty()) {
            statement.setFetchSize(0);
            statement.setLargeMaxRows(maxRows > MOST_ROWS ? 0 : maxRows);
        }
        return statement;
    }

    private <S extends Statement> S setUp(S statement, Route.Step step) throws SQLException {
        try {
            for (Setting setting : settings.values()) {
                setting.applyTo(statement);
            }
            if (statement instanceof PreparedStatement prepared) {
                bind(prepared, step.parameters());
            }
            return statement;
        } catch (SQLException | RuntimeException e) {
            statement.close();
            throw e;
        }
    }

    static void bind(PreparedStatement statement, List<Parameter> parameters) throws SQLException {
        for (int i = 0; i < parameters.size(); i++) {
            parameters.get(i).binder().bind(statement, i + 1);
        }
    }
}
