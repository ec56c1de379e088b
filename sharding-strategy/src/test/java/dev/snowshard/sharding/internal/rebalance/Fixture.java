package dev.snowshard.sharding.internal.rebalance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.sharding.Application;
import dev.snowshard.sharding.Resharding;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Shards with one schema, of which the last starts with no slot, and an application on them. */
final class Fixture implements AutoCloseable {
    /** The step that follows the comparison. From here on, only the log brings a change to the target. */
    static final String BEFORE_SWITCH = "Switching \\d+ slots";

    private final List<Database> databases;
    private final List<TableRule> rules;
    private final Application application;

    /** Ends a rebalance from its listener, as a crash would. */
    static final class Stop extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    Fixture(Engine engine, int shards, List<TableRule> rules, String... ddl) {
        this(Stream.generate(engine::newDatabase).limit(shards).toList(), rules, ddl);
    }

    Fixture(List<Database> databases, List<TableRule> rules, String... ddl) {
        this.rules = rules;
        this.databases = databases;
        databases.forEach(database -> database.execute(ddl));
        application = start(databases);
    }

    /** Another instance, on these databases. */
    Application start(List<Database> known) {
        var other = new Application(
                known.stream().map(Database::dataSource).toList(),
                IntStream.range(0, known.size())
                        .mapToObj(i -> i == databases.size() - 1 ? 0 : 1)
                        .toList(),
                rules);
        other.source();
        return other;
    }

    List<Database> databases() {
        return databases;
    }

    Application application() {
        return application;
    }

    /** Onto the last shard too. */
    Resharding resharding() {
        return new Resharding(application.settings(), 0, Duration.ofSeconds(1))
                .withWeight("s" + (databases.size() - 1), 1);
    }

    void rebalance() {
        resharding().rebalance(progress -> {});
    }

    /** Runs a rebalance, and the action when the first step that begins with these words does. */
    void rebalance(String step, Runnable action) {
        var done = new AtomicBoolean();
        resharding().rebalance(progress -> {
            if (progress.step().matches(step + ".*") && !done.getAndSet(true)) {
                action.run();
            }
        });
        assertThat(done).isTrue();
    }

    void stopAt(String step) {
        assertThatThrownBy(() -> rebalance(step, () -> {
                    throw new Stop();
                }))
                .isInstanceOf(Stop.class);
    }

    void update(String sql, Object... values) {
        try (Connection connection = application.source().getConnection()) {
            connection.setAutoCommit(true);
            Jdbc.update(connection, sql, values);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    String text(String sql) {
        return text(application, sql);
    }

    static String text(Application instance, String sql) {
        try (Connection connection = instance.source().getConnection()) {
            connection.setAutoCommit(true);
            return Jdbc.text(connection, sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The first column of a raw query, from all shards together. */
    List<String> raw(String sql) {
        return databases.stream()
                .flatMap(shard -> shard.column(String.class, sql).stream())
                .map(String::valueOf)
                .sorted()
                .toList();
    }

    @Override
    public void close() {
        application.close();
    }
}
