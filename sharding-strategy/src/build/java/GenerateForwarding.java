import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes the hundreds of JDBC methods that only hand a call on: to another object, or as a function to one hand-written
 * method that serves all its overloads. Every decision is made in those hand-written methods.
 */
final class GenerateForwarding {
    private static final String PACKAGE = "dev.snowshard.sharding.internal.jdbc";

    /** One class, which implements the methods that the interface itself declares. */
    private record Generated(String name, String parent, Class<?> type, Function<Call, String> body, String hooks) {}

    private static final List<Generated> CLASSES = List.of(
            new Generated("ForwardingConnection", "JdbcWrapper", Connection.class, Call::onConnection, """
                    interface Factory<S extends Statement> { S on(Connection connection, String sql) throws SQLException; }
                    abstract Connection delegate() throws SQLException;
                    abstract Connection delegateOfSetter(String method) throws SQLException;
                    abstract Statement onCreateStatement(String sql, Factory<Statement> call, Object[] options) throws SQLException;
                    abstract PreparedStatement onPrepareStatement(String sql, Factory<PreparedStatement> call, Object[] options) throws SQLException;
                    abstract CallableStatement onPrepareCall(String sql, Factory<CallableStatement> call, Object[] options) throws SQLException;
                    """),
            new Generated("ForwardingStatement", "JdbcWrapper", Statement.class, Call::onStatement, """
                    interface Call<T> { T on(Statement statement, String sql) throws SQLException; }
                    abstract Statement delegate() throws SQLException;
                    // The SQL is null where a prepared statement runs its own.
                    abstract boolean onExecute(String sql, Call<Boolean> call) throws SQLException;
                    abstract ResultSet onExecuteQuery(String sql, Call<ResultSet> call) throws SQLException;
                    abstract int onExecuteUpdate(String sql, Call<Integer> call) throws SQLException;
                    abstract long onExecuteLargeUpdate(String sql, Call<Long> call) throws SQLException;
                    abstract void onAddBatch(String sql, Call<?> call) throws SQLException;
                    """),
            new Generated("JudgedPreparedStatement", "JudgedStatement", PreparedStatement.class, Call::onStatement, ""),
            new Generated(
                    "JudgedCallableStatement",
                    "JudgedPreparedStatement",
                    CallableStatement.class,
                    Call::onStatement,
                    ""),
            new Generated("LogicalPreparedStatement", "LogicalStatement", PreparedStatement.class, Call::recorded, ""),
            new Generated(
                    "LogicalCallableStatement",
                    "LogicalPreparedStatement",
                    CallableStatement.class,
                    Call::recorded,
                    ""),
            new Generated("ForwardingResultSet", "JdbcWrapper", ResultSet.class, Call::onResult, """
                    abstract ResultSet delegate(String method) throws SQLException;
                    abstract ResultSet holding(int column) throws SQLException;
                    abstract ResultSet holding(String label) throws SQLException;
                    """),
            new Generated("ForwardingResultSetMetaData", "JdbcWrapper", ResultSetMetaData.class, Call::onColumn, """
                    abstract ResultSetMetaData holding(int column) throws SQLException;
                    """),
            new Generated("ForwardingDatabaseMetaData", "JdbcWrapper", DatabaseMetaData.class, Call::onMetaData, """
                    abstract DatabaseMetaData delegate() throws SQLException;
                    abstract <T> T constant(String key, DriverQuestions.Question<DatabaseMetaData, T> question) throws SQLException;
                    """));

    /** The ways to hand one method on, each as an expression. The arguments are named a0, a1 and so on. */
    private record Call(Method method, String name, String owner, int count) {
        String onConnection() {
            if (Statement.class.isAssignableFrom(method.getReturnType())) {
                boolean sql = takes(0, String.class);
                return "%s(%s, (c, sql) -> c.%s(%s), new Object[] {%s})"
                        .formatted(
                                hook(), sql ? "a0" : "\"\"", name, sql ? "sql" + more(1) : from(0), from(sql ? 1 : 0));
            }
            return on(isVoid() ? "delegateOfSetter(\"" + name + "\")" : "delegate()");
        }

        String onStatement() {
            if (!name.equals("addBatch") && !name.matches("execute(Query|(Large)?Update)?")) {
                return on(cast("delegate()"));
            }
            String call = "%s.%s(%s)".formatted(cast("s"), name, count == 0 ? "" : "sql" + more(1));
            return "%s(%s, (s, sql) -> %s)"
                    .formatted(
                            hook(),
                            count == 0 ? "null" : "Objects.requireNonNull(a0)",
                            isVoid() ? "{ " + call + "; return null; }" : call);
        }

        String recorded() {
            if (name.equals("clearParameters")) {
                return "parameters().clear()";
            } else if (!isVoid() || count < 2) {
                return onStatement();
            } else if (!name.startsWith("set") || takes(0, String.class)) {
                // A routine's parameters are told apart by their first argument.
                return "recorded().set(List.of(\"%s\", a0), s -> %s)".formatted(method, on(cast("s")));
            } else if (name.equals("setNull")) {
                return "parameters().set(a0, null, (s, i, _) -> s.setNull(i%s))".formatted(more(1));
            }
            String setter = "(s, i, value) -> s.%s(i, value%s)".formatted(name, more(2));
            if (name.equals("setObject") && count > 2) {
                return "parameters().setAsType(a0, a1, a2, %s)".formatted(setter);
            }
            boolean sized = takes(2, int.class) || takes(2, long.class);
            return "parameters().%s, %s)".formatted(sized ? "setStream(a0, a1, a2" : "set(a0, a1", setter);
        }

        String onResult() {
            return on(name.startsWith("get") && count > 0 ? "holding(a0)" : "delegate(\"" + name + "\")");
        }

        String onColumn() {
            return on(count > 0 ? "holding(a0)" : "holding(1)");
        }

        String onMetaData() {
            return count > 0 || method.getReturnType() == ResultSet.class
                    ? on("delegate()")
                    : "constant(\"%1$s.%2$s\", %1$s::%2$s)".formatted(owner, name);
        }

        String on(String target) {
            return "%s.%s(%s)".formatted(target, name, from(0));
        }

        String cast(String statement) {
            return "((%s) %s)".formatted(owner, statement);
        }

        String hook() {
            return "on" + Character.toUpperCase(name.charAt(0)) + name.substring(1);
        }

        String from(int first) {
            return IntStream.range(first, count).mapToObj(i -> "a" + i).collect(joining(", "));
        }

        String more(int first) {
            return first < count ? ", " + from(first) : "";
        }

        boolean takes(int position, Class<?> type) {
            return position < count && method.getParameterTypes()[position] == type;
        }

        boolean isVoid() {
            return method.getReturnType() == void.class;
        }
    }

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createDirectories(Path.of(arguments[0], PACKAGE.split("\\.")));
        for (Generated generated : CLASSES) {
            Path file = folder.resolve(generated.name() + ".java");
            String source = source(generated);
            // A new date on the file would have the whole module compiled again.
            if (!Files.exists(file) || !Files.readString(file).equals(source)) {
                Files.writeString(file, source);
            }
        }
    }

    private static String source(Generated generated) {
        String constructor = generated.name().startsWith("Judged")
                ? "(Statement s, Connection c, JudgedStatement.Check check, boolean runs) { super(s, c, check, runs); }\n"
                : "(LogicalStatement.Origin origin) { super(origin); }\n";
        boolean concrete = generated.hooks().isEmpty();
        return """
                package %s;

                import dev.snowshard.sharding.internal.execute.DriverQuestions;
                import java.sql.*;
                import java.util.List;
                import java.util.Objects;

                @javax.annotation.processing.Generated("GenerateForwarding")
                @org.jspecify.annotations.NullUnmarked
                @SuppressWarnings({"all", "deprecation"})
                %sclass %s extends %s implements %s {
                %s%s}
                """.formatted(
                        PACKAGE,
                        concrete ? "" : "abstract ",
                        generated.name(),
                        generated.parent(),
                        generated.type().getSimpleName(),
                        (concrete ? generated.name() + constructor : generated.hooks()).indent(4),
                        Stream.of(generated.type().getDeclaredMethods())
                                .filter(method -> Modifier.isPublic(method.getModifiers())
                                        && !Modifier.isStatic(method.getModifiers()))
                                .sorted(Comparator.comparing(Method::toString))
                                .map(method -> source(method, generated.body()).indent(4))
                                .collect(joining()));
    }

    private static String source(Method method, Function<Call, String> body) {
        var call = new Call(
                method, method.getName(), method.getDeclaringClass().getSimpleName(), method.getParameterCount());
        String code = (call.isVoid() ? "" : "return ") + body.apply(call) + ";";
        List<Class<?>> thrown = List.of(method.getExceptionTypes());
        if (!thrown.contains(SQLException.class)) {
            code = "try { %s }%s catch (SQLException e) { throw new IllegalStateException(e); }"
                    .formatted(
                            code,
                            thrown.isEmpty()
                                    ? ""
                                    : " catch (" + thrown.getFirst().getName() + " e) { throw e; }");
        }
        Type[] types = method.getGenericParameterTypes();
        return "\n@Override\npublic %s%s %s(%s)%s {\n    %s\n}"
                .formatted(
                        method.getTypeParameters().length > 0 ? "<T> " : "",
                        method.getGenericReturnType().getTypeName(),
                        call.name(),
                        IntStream.range(0, types.length)
                                .mapToObj(i -> types[i].getTypeName() + " a" + i)
                                .collect(joining(", ")),
                        thrown.isEmpty() ? "" : " throws " + thrown.getFirst().getName(),
                        code);
    }
}
