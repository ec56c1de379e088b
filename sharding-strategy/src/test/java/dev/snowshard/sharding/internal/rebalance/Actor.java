package dev.snowshard.sharding.internal.rebalance;

import dev.snowshard.sharding.Application;
import dev.snowshard.sharding.Resharding;
import dev.snowshard.sharding.commit.CommitUnknownException;
import dev.snowshard.sharding.internal.connection.ShardPool;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.testing.Database;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** The processes of the ledger test: a mover, or an application that runs the statements that it reads. */
final class Actor {
    static final List<TableRule> RULES =
            List.of(new TableRule("note", Strategy.RING, "box"), new TableRule("tally", Strategy.BROADCAST, null));

    private Actor() {}

    /** The arguments are the role, the weights with commas between them, and the shards' URLs. */
    public static void main(String[] arguments) throws IOException {
        List<DataSource> shards = Stream.of(arguments)
                .skip(2)
                .map(url -> new Database(url, "root", "").dataSource())
                .map(source -> arguments[0].equals("unfenced") ? withoutFence(DataSource.class, source) : source)
                .toList();
        try (var application = new Application(
                shards,
                Stream.of(arguments[1].split(",", -1)).map(Integer::valueOf).toList(),
                RULES)) {
            if (arguments[0].equals("mover")) {
                new Resharding(application.settings(), 0, Duration.ofSeconds(2)).rebalance(progress -> {});
                System.out.println("done");
                return;
            }
            application.source();
            System.out.println("ready");
            var orders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            for (String line = orders.readLine(); line != null; line = orders.readLine()) {
                System.out.println(run(application, line.split(";", -1)));
            }
        }
    }

    /** The first word says how: "auto", "read" for a read-only transaction, or "write". */
    private static String run(Application application, String[] order) {
        try (Connection connection = application.source().getConnection()) {
            connection.setAutoCommit(order[0].equals("auto"));
            connection.setReadOnly(order[0].equals("read"));
            List<String> answers = new ArrayList<>();
            for (String sql : List.of(order).subList(1, order.length)) {
                answers.addAll(
                        sql.startsWith("select")
                                ? Jdbc.list(connection, sql, row -> row.getString(1))
                                : List.of(String.valueOf(Jdbc.update(connection, sql))));
            }
            connection.setAutoCommit(true);
            return "ok " + String.join(",", answers);
        } catch (SQLException e) {
            return (e instanceof SQLTransactionRollbackException
                            ? "retry "
                            : e instanceof CommitUnknownException || ShardPool.isConnectionLoss(e)
                                    ? "unknown "
                                    : "error ")
                    + String.valueOf(e.getMessage()).replace('\n', ' ');
        }
    }

    /** Every look at the fence finds it down. */
    private static <T> T withoutFence(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (self, method, values) -> {
                    if (values != null
                            && values[0] instanceof String sql
                            && sql.startsWith("select version from snowshard_fence")) {
                        values[0] = "select 0";
                    }
                    try {
                        Object result = method.invoke(real, values);
                        return method.getName().equals("getConnection")
                                ? withoutFence(Connection.class, (Connection) result)
                                : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
