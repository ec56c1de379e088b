package dev.snowshard.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.boot.forum.Category;
import dev.snowshard.boot.forum.Forum;
import dev.snowshard.boot.forum.Post;
import dev.snowshard.boot.internal.actuator.ShardsEndpoint;
import dev.snowshard.boot.internal.command.Commands;
import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.Running;
import dev.snowshard.id.IdGenerator;
import dev.snowshard.id.SnowflakeId;
import dev.snowshard.sharding.Resharding;
import dev.snowshard.sharding.move.ClusterStatus;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.mock.env.MockEnvironment;

/** The runbook, as an operator follows it. */
class ReshardingTest {
    @Entity(name = "OldTicket")
    @Table(name = "ticket")
    static class OldTicket {
        @Id
        @GeneratedValue(strategy = GenerationType.IDENTITY)
        Long id;

        long queue;
    }

    @Entity(name = "Ticket")
    static class Ticket {
        @Id
        @SnowflakeId
        Long id;

        long queue;
    }

    /** Says so if a command starts any of the application. */
    @EnableAutoConfiguration
    static class Jar {
        Jar() {
            System.out.println("The application has started");
        }

        public static void main(String[] arguments) {
            SpringApplication.run(Jar.class, arguments);
        }
    }

    @Test
    void oneLiveDatabaseWithAutoIncrementIdsBecomesFourShards() throws Exception {
        Database original = Engine.MYSQL.newDatabase();
        Set<Long> ids = ConcurrentHashMap.newKeySet();
        App app = App.sharded(Engine.MYSQL, 4)
                .shard("s0", original)
                .entities(Ticket.class)
                .rule("ticket", "ring", "queue");
        try (Running old =
                App.unsharded(Engine.MYSQL, original).entities(OldTicket.class).start()) {
            IntConsumer saveOld = queue -> {
                var ticket = new OldTicket();
                ticket.queue = queue;
                assertThat(ids.add(old.save(ticket).id)).isTrue();
            };
            IntStream.range(0, 100).forEach(saveOld);
            original.execute(runbookSql("ALTER TABLE post").replace("post", "ticket"));
            try (Running both =
                    App.unsharded(Engine.MYSQL, original).entities(Ticket.class).start()) {
                for (int queue = 0; queue < 50; queue++) {
                    assertThat(ids.add(save(both, queue))).isTrue();
                    saveOld.accept(queue);
                }
                assertThat(original.count("ticket where id > "
                                + both.bean(IdGenerator.class).next()))
                        .isEqualTo(50);
            }
        }
        try (Running sharded = app.start()) {
            assertThat(app.counts("ticket")).containsExactly(200L, 0L, 0L, 0L);
            var moving = CompletableFuture.runAsync(
                    () -> sharded.bean(Resharding.class).rebalance(progress -> {}));
            for (int queue = 0; !moving.isDone(); queue++) {
                assertThat(ids.add(save(sharded, queue))).isTrue();
                assertThat(sharded.jdbc().queryForObject("select count(*) from ticket", Integer.class))
                        .isEqualTo(ids.size());
            }
            moving.get();

            assertThat(app.counts("ticket")).allMatch(count -> count > ids.size() / 8);
            assertThat(sharded.jdbc().queryForList("select id from ticket", Long.class))
                    .containsExactlyInAnyOrderElementsOf(ids);
            assertThat(LongStream.rangeClosed(1, 100))
                    .allMatch(id -> sharded.get(entities -> entities.find(Ticket.class, id)).queue == id - 1);
            assertThat(sharded.bean(Resharding.class).verify()).isEmpty();
        }
    }

    private static String runbookSql(String start) throws IOException {
        return Files.readAllLines(Path.of("../docs/resharding.md")).stream()
                .map(String::strip)
                .filter(line -> line.startsWith(start))
                .findFirst()
                .orElseThrow();
    }

    private static long save(Running app, int queue) {
        var ticket = new Ticket();
        ticket.queue = queue;
        return app.save(ticket).id;
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void aShardIsAddedAndAnotherRetiredByCommands(Engine engine) {
        App app = Forum.sharded(engine);
        List<Long> posts = new ArrayList<>();
        try (Running before = app.start()) {
            before.run(entities -> {
                entities.persist(new Category(1, "news"));
                for (int i = 0; i < 200; i++) {
                    var post = new Post((long) i, "post").comment("first");
                    entities.persist(post);
                    posts.add(post.id);
                }
            });
        }
        app.shard("s4", engine.newDatabase());
        assertThat(command(app, "rebalance", 1)).contains("Shard s4 has no schema");
        try (Running running = app.set("management.endpoints.web.exposure.include", "shards")
                .set("management.endpoints.jmx.exposure.include", "shards")
                .set("spring.jmx.enabled", "true")
                .start()) {
            assertThat(command(app, " Plan ", 0)).containsPattern("s3 +s4 +12 ").containsPattern("in all +48 ");
            assertThat(app.shard("s4").count("post")).isZero();

            assertThat(command(app, "REBALANCE", 0))
                    .contains("[####################]", "/s, 0:00 left", "Live instances: 1")
                    .containsPattern("s4 +1 +48 ");
            app.set("snowshard.shards.s1.weight", 0);
            assertThat(command(app, "rebalance", 0)).containsPattern("s1 +0 +0 +0 .* can be removed");

            assertThat(command(app, "verify", 0)).contains("Every row is on its slot's shard only");
            assertThat(running.bean(ShardsEndpoint.class).status().shards())
                    .extracting(ClusterStatus.ShardStatus::slots)
                    .containsExactly(60, 0, 60, 60, 60);
            assertThat(app.shard("s4").count("category")).isOne();
        }
        try (Running after = app.unset("snowshard.shards.s1").start()) {
            assertThat(posts)
                    .allMatch(id -> after.get(entities ->
                                    entities.find(Post.class, id).comments.size())
                            == 1);
        }
        assertThat(command(app, "rebalanse", 1)).contains("rebalance");
        assertThat(command(app.set("snowshard.shards.s0.weight", 0), "plan", 1))
                .contains("home shard and cannot be retired");
    }

    private static String command(App app, String command, int exitCode) {
        var environment = new MockEnvironment().withProperty("snowshard.command", command);
        app.settings().forEach(environment::setProperty);
        var printed = new ByteArrayOutputStream();
        int code = Commands.run(environment, new PrintStream(printed, true, StandardCharsets.UTF_8));
        assertThat(code).as(printed.toString(StandardCharsets.UTF_8)).isEqualTo(exitCode);
        return printed.toString(StandardCharsets.UTF_8);
    }

    @Test
    void aCommandStartsNoneOfTheApplicationAndExitsWithItsResult() throws Exception {
        App app = App.sharded(Engine.MYSQL, 2).entities(Ticket.class).rule("ticket", "modulo");
        app.start().close();
        app.shard("s0").execute("insert into ticket (id, queue) values (1, 0)");
        List<String> line = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Jar.class.getName(),
                "--snowshard.command=verify"));
        app.settings().forEach((name, value) -> line.add("--" + name + "=" + value));

        Process process = new ProcessBuilder(line).redirectErrorStream(true).start();

        assertThat(new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                .contains("Shard s0 has 1 rows of ticket")
                .doesNotContain("The application has started");
        assertThat(process.waitFor()).isOne();
    }
}
