package dev.snowshard.samples.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.connection.Dialects;
import dev.snowshard.sharding.internal.placement.KeyRouter;
import dev.snowshard.sharding.internal.placement.KeyType;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.placement.SlotMap;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.planner.Planner;
import dev.snowshard.sharding.internal.route.Parameter;
import dev.snowshard.sharding.internal.route.Route;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** What checking and routing cost for a statement that has been seen before, on 8 shards. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
@SuppressWarnings("NullAway.Init") // JMH fills the fields.
public class CheckSpeed {
    private static final Map<String, String> STATEMENTS = Map.of(
            "find", "select p.id, p.board_id, p.title from post p where p.id = ?",
            "update", "update post set board_id = ?, title = ? where id = ?",
            "insert", "insert into post (board_id, title, id) values (?, ?, ?)",
            "join",
                    "select c.id from comment c join post p on p.id = c.post_id where p.board_id = ? order by c.id limit 20",
            "everywhere", "select p.id from post p order by p.title, p.id limit ?");
    private static final int KEYS = 1024;

    @Param({"find", "update", "insert", "join", "everywhere"})
    public String statement;

    private final List<List<Parameter>> values = new ArrayList<>();
    private Planner planner;
    private KeyRouter router;
    private SlotColumn column;
    private String sql;
    private int turn;

    public static void main(String[] arguments) throws RunnerException {
        new Runner(new OptionsBuilder().include(CheckSpeed.class.getName()).build()).run();
    }

    @Setup
    public void plan() throws SQLException {
        Database database = Engine.H2.newDatabase();
        database.execute(
                "create table post (id bigint primary key, board_id bigint, title varchar(99))",
                "create table comment (id bigint primary key, post_id bigint)");
        Map<String, Integer> weights = IntStream.range(0, 8).boxed().collect(Collectors.toMap(i -> "s" + i, i -> 1));
        Map<String, TableRule> rules = Map.of(
                "post", new TableRule("post", Strategy.RING, "board_id", "id", null),
                "comment", new TableRule("comment", Strategy.MODULO, "post_id", "id", null));
        try (Connection connection = database.connect()) {
            var topology = new Topology("s0", SlotMap.deal(weights, 240), rules);
            router = new KeyRouter(topology);
            planner = new Planner(topology, Schema.read(connection, Dialects.of("s0", connection)));
        }
        sql = requireNonNull(STATEMENTS.get(statement));
        column = statement.equals("join")
                ? new SlotColumn("post", "board_id", Strategy.RING, KeyType.INTEGER)
                : new SlotColumn("post", "id", Strategy.MODULO, KeyType.INTEGER);
        for (long key = 1L << 56; values.size() < KEYS; key += 4099) {
            long id = key / 240 * 240 + Strategy.RING.slotOf(key, 240);
            values.add(
                    sql.contains("title = ?") || statement.equals("insert")
                            ? List.of(Parameter.of(key), Parameter.of("title"), Parameter.of(id))
                            : List.of(Parameter.of(key)));
        }
    }

    @Benchmark
    public Route checkAndRoute() throws SQLException {
        return planner.plan(sql).route(values.get(turn++ & (KEYS - 1)));
    }

    /** The part of the above that ShardingSphere's route engine takes. */
    @Benchmark
    public List<String> routeAlone() {
        return statement.equals("everywhere") ? List.of() : router.shardsOf(column, List.of((1L << 56) + turn++));
    }
}
