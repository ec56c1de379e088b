package dev.snowshard.sharding.jdbc;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Savepoint;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The connection that an application holds. It borrows no shard's connection until a statement needs one. */
final class LogicalConnection extends Facade<Connection> {
    private final Cluster cluster;
    private final Session session;
    private final Set<LogicalStatement> statements = new HashSet<>();

    LogicalConnection(Cluster cluster, boolean autoCommit) {
        super(Connection.class);
        this.cluster = cluster;
        session = new Session(cluster, autoCommit);
    }

    Session session() {
        return session;
    }

    void forget(LogicalStatement statement) {
        statements.remove(statement);
    }

    @Override
    @Nullable
    Object call(Method method, Object[] arguments) throws SQLException {
        return switch (method.getName()) {
            case "isClosed" -> session.closed();
            case "isValid" -> !session.closed() && everyShardAnswers();
            case "close", "abort" -> {
                close();
                yield null;
            }
            default -> {
                if (session.closed()) {
                    throw new SQLException("The connection is closed", "08003");
                }
                yield method.getReturnType() == void.class ? set(method, arguments) : get(method, arguments);
            }
        };
    }

    private @Nullable Object get(Method method, Object[] arguments) throws SQLException {
        return switch (method.getName()) {
            case "createStatement", "prepareStatement", "prepareCall" -> {
                var statement = new LogicalStatement(this, method, arguments);
                statements.add(statement);
                yield statement.proxy();
            }
            case "getAutoCommit" -> session.autoCommit();
            case "isReadOnly" -> session.readOnly();
            case "getTransactionIsolation" -> session.isolation() != null ? session.isolation() : constant(method);
            case "getCatalog", "getSchema", "getHoldability", "getNetworkTimeout" -> constant(method);
            case "getMetaData" -> new LogicalMetaData(this).proxy();
            case "getWarnings" -> null;
            case "setSavepoint" -> {
                if (session.autoCommit()) {
                    throw new SQLException("A savepoint needs a transaction: turn auto-commit off", "25000");
                }
                yield session.transaction().setSavepoint(arguments.length == 0 ? "" : (String) arguments[0]);
            }
            default -> pass(kept(anyShard()), method, arguments);
        };
    }

    private @Nullable Object set(Method method, Object[] arguments) throws SQLException {
        switch (method.getName()) {
            case "commit" -> session.commit();
            case "rollback" -> {
                if (arguments.length == 0) {
                    session.rollback();
                } else {
                    session.transaction().rollbackTo((Savepoint) arguments[0]);
                }
            }
            case "releaseSavepoint" -> session.transaction().release((Savepoint) arguments[0]);
            case "setAutoCommit" -> session.setAutoCommit((Boolean) arguments[0]);
            case "setReadOnly" -> session.setReadOnly((Boolean) arguments[0]);
            case "setTransactionIsolation" -> session.setIsolation((Integer) arguments[0]);
            case "clearWarnings", "beginRequest", "endRequest", "setClientInfo", "setHoldability" -> {}
            default ->
                throw new SQLFeatureNotSupportedException("A sharded connection has no " + method.getName()
                        + ": make the setting in each shard's URL or pool");
        }
        return null;
    }

    private @Nullable Object constant(Method method) throws SQLException {
        return constant(method, connection -> connection);
    }

    /** Reaches the driver's object that answers a question. */
    @FunctionalInterface
    interface Source {
        Object of(Connection connection) throws SQLException;
    }

    /** An answer that never changes. The home shard gives it once, or another shard while that one is down. */
    @Nullable
    Object constant(Method method, Source source) throws SQLException {
        Object known = cluster.constants().get(method);
        if (known == null) {
            String home = cluster.routing().home();
            String shard = homeOrAnyShard();
            try {
                known = pass(source.of(session.linkForQuestions(shard).connection()), method);
            } finally {
                session.releaseIdle();
            }
            if (known != null && shard.equals(home)) {
                cluster.constants().put(method, known);
            }
        }
        return known;
    }

    String homeOrAnyShard() {
        String home = cluster.routing().home();
        return cluster.pool(home).seemsDown() ? anyShard() : home;
    }

    private String anyShard() {
        return session.preferred(cluster.routing().serving().stream()
                        .filter(cluster::knows)
                        .toList())
                .get(0);
    }

    /** A shard's connection, for making something that the caller may use until this connection closes. */
    Connection kept(String shard) throws SQLException {
        Link link = session.linkForQuestions(shard);
        link.keep();
        return link.connection();
    }

    private boolean everyShardAnswers() {
        List<String> shards = cluster.routing().serving();
        if (!shards.stream().allMatch(cluster::knows)) {
            return false;
        }
        try {
            cluster.fanout()
                    .run(0, shards.size(), i -> cluster.pool(shards.get(i)).ping());
            return true;
        } catch (SQLException e) {
            return false;
        }
    }

    private void close() throws SQLException {
        var failures = new Failures();
        List.copyOf(statements).forEach(statement -> failures.attempt(statement::close));
        failures.attempt(session::close);
        failures.rethrow();
    }
}
