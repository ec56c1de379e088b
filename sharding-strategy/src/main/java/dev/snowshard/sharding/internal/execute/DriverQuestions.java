package dev.snowshard.sharding.internal.execute;

import dev.snowshard.sharding.internal.connection.BorrowedConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a shard to answer the JDBC calls that are not statements. */
public record DriverQuestions(LogicalSession session) {

    /** One call to the driver. */
    @FunctionalInterface
    public interface Question<D, T extends @Nullable Object> {
        T ask(D driver) throws SQLException;
    }

    /** An answer that never changes. The home shard gives it once, or another shard while that one is down. */
    @SuppressWarnings("unchecked") // A key stands for one question.
    public <T extends @Nullable Object> T constant(String key, Question<Connection, T> question) throws SQLException {
        DataSourceContext context = session.context();
        Object known = context.constants().get(key);
        if (known != null) {
            return (T) known;
        }
        String home = context.state().home();
        String shard = homeOrAnyShard();
        try {
            T answer = question.ask(session.connectionForQuestions(shard).pooled());
            if (answer != null && shard.equals(home)) {
                context.constants().put(key, answer);
            }
            return answer;
        } finally {
            session.releaseIdle();
        }
    }

    public Connection keptOnHome() throws SQLException {
        return kept(session.context().state().home());
    }

    public Connection keptOnAnyShard() throws SQLException {
        return kept(anyShard());
    }

    /** A shard's connection, for making something that the caller may use until the session closes. */
    private Connection kept(String shard) throws SQLException {
        BorrowedConnection connection = session.connectionForQuestions(shard);
        connection.keep();
        return connection.pooled();
    }

    String homeOrAnyShard() {
        String home = session.context().state().home();
        return session.context().pool(home).seemsDown() ? anyShard() : home;
    }

    private String anyShard() {
        DataSourceContext context = session.context();
        return session.preferred(context.state().serving().stream()
                        .filter(context::knows)
                        .toList())
                .get(0);
    }

    public boolean everyShardAnswers() {
        DataSourceContext context = session.context();
        List<String> shards = context.state().serving();
        if (!shards.stream().allMatch(context::knows)) {
            return false;
        }
        try {
            context.fanout()
                    .run(0, shards.size(), i -> context.pool(shards.get(i)).ping());
            return true;
        } catch (SQLException e) {
            return false;
        }
    }
}
