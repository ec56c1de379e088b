package dev.snowshard.sharding.internal.jdbc;

import dev.snowshard.sharding.internal.connection.Failures;
import dev.snowshard.sharding.internal.execute.DataSourceContext;
import dev.snowshard.sharding.internal.execute.DriverQuestions;
import dev.snowshard.sharding.internal.execute.LogicalSession;
import dev.snowshard.sharding.internal.execute.RecordedStatement;
import dev.snowshard.sharding.internal.execute.RecordedStatement.Kind;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLWarning;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The connection that an application holds. It borrows no shard's connection until a statement needs one. */
public final class LogicalConnection extends ForwardingConnection {
    private final LogicalSession session;
    private final DriverQuestions questions;
    private final Set<Statement> statements = new HashSet<>();

    public LogicalConnection(DataSourceContext context, boolean autoCommit) {
        session = new LogicalSession(context, autoCommit);
        questions = new DriverQuestions(session);
    }

    private LogicalSession checkOpen() throws SQLException {
        if (session.closed()) {
            throw new SQLException("The connection is closed", "08003");
        }
        return session;
    }

    @Override
    Connection delegate() throws SQLException {
        checkOpen();
        return questions.keptOnAnyShard();
    }

    @Override
    Connection delegateOfSetter(String method) throws SQLException {
        checkOpen();
        throw new SQLFeatureNotSupportedException(
                "A sharded connection has no " + method + ": make the setting in each shard's URL or pool");
    }

    @Override
    Statement onCreateStatement(String sql, Factory<Statement> call, Object[] options) throws SQLException {
        return tracked(new LogicalStatement(origin(Kind.PLAIN, sql, call, options)));
    }

    @Override
    PreparedStatement onPrepareStatement(String sql, Factory<PreparedStatement> call, Object[] options)
            throws SQLException {
        return tracked(new LogicalPreparedStatement(origin(Kind.PREPARED, sql, call, options)));
    }

    @Override
    CallableStatement onPrepareCall(String sql, Factory<CallableStatement> call, Object[] options) throws SQLException {
        return tracked(new LogicalCallableStatement(origin(Kind.CALLABLE, sql, call, options)));
    }

    /** @param options the arguments after the SQL: one for generated keys, or the result's type and concurrency */
    private LogicalStatement.Origin origin(Kind kind, String sql, Factory<?> call, Object[] options)
            throws SQLException {
        boolean wantsKeys = options.length == 1 && !Objects.equals(options[0], Statement.NO_GENERATED_KEYS);
        return new LogicalStatement.Origin(
                this,
                checkOpen(),
                statements,
                new RecordedStatement(kind, sql, wantsKeys, call::on),
                options.length > 1 ? (int) options[0] : ResultSet.TYPE_FORWARD_ONLY,
                options.length > 1 ? (int) options[1] : ResultSet.CONCUR_READ_ONLY);
    }

    private <S extends Statement> S tracked(S statement) {
        statements.add(statement);
        return statement;
    }

    @Override
    public boolean getAutoCommit() throws SQLException {
        return checkOpen().autoCommit();
    }

    @Override
    public void setAutoCommit(boolean on) throws SQLException {
        checkOpen().setAutoCommit(on);
    }

    @Override
    public void commit() throws SQLException {
        checkOpen().commit();
    }

    @Override
    public void rollback() throws SQLException {
        checkOpen().rollback();
    }

    @Override
    public void rollback(Savepoint savepoint) throws SQLException {
        checkOpen().transaction().rollbackTo(savepoint);
    }

    @Override
    public Savepoint setSavepoint() throws SQLException {
        return setSavepoint("");
    }

    @Override
    public Savepoint setSavepoint(String name) throws SQLException {
        if (checkOpen().autoCommit()) {
            throw new SQLException("A savepoint needs a transaction: turn auto-commit off", "25000");
        }
        return session.transaction().setSavepoint(name);
    }

    @Override
    public void releaseSavepoint(Savepoint savepoint) throws SQLException {
        checkOpen().transaction().release(savepoint);
    }

    @Override
    public boolean isReadOnly() throws SQLException {
        return checkOpen().readOnly();
    }

    @Override
    public void setReadOnly(boolean on) throws SQLException {
        checkOpen().setReadOnly(on);
    }

    @Override
    public int getTransactionIsolation() throws SQLException {
        Integer level = checkOpen().isolation();
        return level != null ? level : constant("isolation", Connection::getTransactionIsolation);
    }

    @Override
    public void setTransactionIsolation(int level) throws SQLException {
        checkOpen().setIsolation(level);
    }

    @Override
    public String getCatalog() throws SQLException {
        return constant("catalog", Connection::getCatalog);
    }

    @Override
    public String getSchema() throws SQLException {
        return constant("schema", Connection::getSchema);
    }

    @Override
    public int getHoldability() throws SQLException {
        return constant("holdability", Connection::getHoldability);
    }

    @Override
    public int getNetworkTimeout() throws SQLException {
        return constant("networkTimeout", Connection::getNetworkTimeout);
    }

    private <T> T constant(String key, DriverQuestions.Question<Connection, T> question) throws SQLException {
        checkOpen();
        return questions.constant(key, question);
    }

    @Override
    public DatabaseMetaData getMetaData() throws SQLException {
        checkOpen();
        return new LogicalMetaData(this, questions);
    }

    @Override
    public @Nullable SQLWarning getWarnings() throws SQLException {
        checkOpen();
        return null;
    }

    @Override
    public void clearWarnings() throws SQLException {
        checkOpen();
    }

    @Override
    public void beginRequest() throws SQLException {
        checkOpen();
    }

    @Override
    public void endRequest() throws SQLException {
        checkOpen();
    }

    @Override
    public void setHoldability(int holdability) throws SQLException {
        checkOpen();
    }

    @Override
    public void setClientInfo(String name, String value) throws SQLClientInfoException {
        setClientInfo(new Properties());
    }

    @Override
    public void setClientInfo(Properties properties) throws SQLClientInfoException {
        if (session.closed()) {
            throw new SQLClientInfoException("The connection is closed", "08003", Map.of());
        }
    }

    @Override
    public boolean isValid(int seconds) {
        return !session.closed() && questions.everyShardAnswers();
    }

    @Override
    public boolean isClosed() {
        return session.closed();
    }

    @Override
    public void abort(Executor executor) throws SQLException {
        close();
    }

    @Override
    public void close() throws SQLException {
        var failures = new Failures();
        List.copyOf(statements).forEach(statement -> failures.attempt(statement::close));
        failures.attempt(session::close);
        failures.rethrow();
    }
}
