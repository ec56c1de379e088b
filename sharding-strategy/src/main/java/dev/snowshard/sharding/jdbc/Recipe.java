package dev.snowshard.sharding.jdbc;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.route.Parameter;
import dev.snowshard.sharding.internal.route.Route;
import java.lang.reflect.Method;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** How the caller made and set up a statement, so that the same can be done on a shard. */
final class Recipe {

    private final Method factory;
    private final Object[] arguments;
    private final StatementOptions options = new StatementOptions();
    private final Map<Object, Setting> settings = new LinkedHashMap<>();

    @FunctionalInterface
    private interface Setting {
        void applyTo(Statement statement) throws SQLException;
    }

    /** @param factory {@code createStatement}, {@code prepareStatement} or {@code prepareCall} */
    Recipe(Method factory, Object[] arguments) {
        this.factory = factory;
        this.arguments = arguments;
    }

    boolean prepared() {
        return factory.getReturnType() != Statement.class;
    }

    boolean callable() {
        return factory.getReturnType() == CallableStatement.class;
    }

    /** Whether the caller asked for generated keys as it prepared the statement. */
    boolean wantsKeys() {
        return prepared() && arguments.length == 2 && !arguments[1].equals(Statement.NO_GENERATED_KEYS);
    }

    StatementOptions options() {
        return options;
    }

    String sql() {
        return (String) arguments[0];
    }

    /** One of the optional result type and concurrency, which follow the SQL. */
    int resultOption(int position, int otherwise) {
        int first = prepared() ? 1 : 0;
        return arguments.length >= first + 2 ? (Integer) arguments[first + position] : otherwise;
    }

    void set(Method setter, Object[] values) {
        // A routine's parameters are told apart by their first argument.
        Object name = values.length > 1 ? List.of(setter, values[0]) : setter;
        settings.put(name, statement -> Facade.pass(statement, setter, values));
    }

    /** The statement as the caller made it, ready to run the step. */
    Statement open(Connection connection, Route.Step step) throws SQLException {
        Object[] own = arguments.clone();
        if (prepared()) {
            own[0] = step.sql();
        }
        return setUp((Statement) requireNonNull(Facade.pass(connection, factory, own)), step);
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
            statement.setLargeMaxRows(maxRows > StatementOptions.MOST_ROWS ? 0 : maxRows);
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
