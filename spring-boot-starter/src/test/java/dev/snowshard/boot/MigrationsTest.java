package dev.snowshard.boot;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.JdbcTwins;
import dev.snowshard.boot.support.Running;
import dev.snowshard.sharding.Resharding;
import dev.snowshard.sharding.internal.ShardedDataSource;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import dev.snowshard.testing.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A migration runs on each shard only where that does what it would do on one database. */
class MigrationsTest {

    private static final String CLEAN_UP = "delete from post where author_id not in (select id from member)";
    private static final List<String> TABLES = List.of("member", "post", "reply", "colour", "shade", "setting");

    private static JdbcTwins twins;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        twins = new JdbcTwins(StoredProgramsTest.forum(Engine.MYSQL), StoredProgramsTest.TABLES);
        fill(twins::fill);
    }

    @AfterAll
    static void stop() {
        twins.close();
    }

    private static void fill(Consumer<String> sql) {
        sql.accept("insert into member (id) values (1), (2), (3)");
        sql.accept(IntStream.range(0, 60)
                .mapToObj(id -> "(" + id + ", " + (1 + id / 20) + ")")
                .collect(joining(", ", "insert into post (id, author_id) values ", "")));
        sql.accept("insert into reply values (1, 1), (1, 2), (2, 1), (70, 1)");
        sql.accept("insert into colour values (1, 'red')");
        sql.accept("insert into setting values ('home')");
    }

    /** As a tool does: on each shard in turn, with statements between the marks. */
    private static void migrate(String script) throws SQLException {
        ShardedDataSource source = ShardedDataSource.behind(twins.running().bean(DataSource.class));
        for (String shard : source.migrationOrder()) {
            try (var _ = source.migrate(shard);
                    Connection connection = source.getConnection()) {
                run(connection, script);
            }
        }
    }

    private static Object run(Connection connection, String script) throws SQLException {
        for (String sql : script.split(" // ", -1)) {
            connection.createStatement().execute(sql);
        }
        return script;
    }

    private static void assertSameRows() {
        TABLES.forEach(
                table -> twins.fill("select * from " + table + " order by 1" + (table.equals("reply") ? ", 2" : "")));
        assertThat(twins.running().bean(Resharding.class).verify()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "update post set title = concat('post ', id)",
                "update post p set replies = (select count(*) from reply r where r.post_id = p.id)",
                "delete from reply where post_id not in (select id from post)",
                "update post p join colour c on c.id = 1 set p.title = c.name where p.id = 7",
                "insert into shade select id + 10 from colour",
                "insert into setting select name from colour",
                "/*!40101 set @old = 1 */ // /*!40000 update member set posts = 2 */",
                "set @sql = 'update member set posts = posts + 1' // prepare step from @sql // execute step",
                "select * from post where 0 = 1",
                "create table empty_copy as select * from post where 1 = 0 // drop table empty_copy",
                "create table names as select name as member from colour // drop table names",
                """
        create procedure step() begin
          if not exists (select 1 from information_schema.columns where table_schema = database() and column_name = 'body') then
            alter table post add body text;
            update post set body = title;
          end if;
        end // call step() // drop procedure step // alter table post drop body"""
            })
    void whatEachShardCanDoByItselfRuns(String script) throws SQLException {
        migrate(script);
        assertThat(twins.onOne(connection -> run(connection, script))).isEqualTo(script);
        assertSameRows();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            delete from post where author_id not in (select id from member) | can be on another shard
            update member m join post p on p.author_id = m.id set m.posts = 9 | can be on another shard
            update post join setting set title = name | setting has no rule
            insert into colour select 5, name from setting | setting has no rule
            insert into colour values (5, now()) | each copy
            insert into shade select count(*) from post | not sharded
            delete from post order by id limit 5 | LIMIT
            update post set id = 99 where id = 1 | decides the shard
            select count(*) from post | one shard's rows
            set @most = (select max(id) from post) | one shard's rows
            create table archive select * from (post) | one shard's rows only
            create temporary table scratch as table post | one shard's rows only
            alter table colour add made datetime default now() | each copy
            alter table reply drop column post_id | decides the shard
            alter table post add seq serial | number the rows by itself
            alter table member modify posts int not null auto_increment unique | number the rows by itself
            set @q = (select if(count(*) = 0, 'delete from post', 'do 0') from setting) // prepare step from @q // execute step | another way on each shard
            select count(*) from setting // delete from reply | another way on each shard
            set @t = uuid() // prepare step from 'update post set title = ?' // execute step using @t | EXECUTE ... USING
            create procedure hide(post_id bigint) delete from reply where post_id in (select id from post) // call hide(1) | named like the key
            create table tmp like shade // insert into tmp values (1) // rename table shade to gone, tmp to shade | its own rows of tmp
            /*!50003 delete from post where author_id not in (select id from member) */ | can be on another shard
            set @sql = 'delete from post limit 1' // prepare step from @sql | LIMIT
            create view named as select * from member // delete from post where author_id not in (select id from named) | view named uses member
            create procedure tidy() delete from post where author_id not in (select id from member) // call tidy() | can be on another shard
            create procedure guess() if (select count(*) from setting) > 0 then delete from reply; end if // call guess() | can differ between the shards
            create event sweep on schedule every 1 day do delete from post | @Scheduled
            create trigger counted after insert on post for each row update member set posts = 1 where id = new.author_id | can be on another shard
            """)
    void whatCannotBeProvedIsRefusedBeforeAnyShardRunsIt(String script, String reason) {
        assertThatThrownBy(() -> migrate(script))
                .isInstanceOf(StatementRefusedException.class)
                .hasMessageContaining(reason);
        assertSameRows();
    }

    private App withFlyway(Engine engine, String... migrations) throws IOException {
        Files.writeString(folder.resolve("V1__tables.sql"), String.join(";\n", StoredProgramsTest.TABLES));
        for (int i = 0; i < migrations.length; i++) {
            Files.writeString(folder.resolve("V" + (i + 2) + "__step.sql"), migrations[i]);
        }
        return flyway(StoredProgramsTest.forum(engine));
    }

    private App flyway(App app) {
        return app.set("spring.flyway.enabled", "true").set("spring.flyway.locations", "filesystem:" + folder);
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void aCleanUpThatWouldDeleteValidPostsRefusesTheStart(Engine engine) throws IOException {
        App app = withFlyway(engine);
        try (Running running = app.start()) {
            fill(running.jdbc()::update);
        }
        String harmless =
                "update post set replies = replies + 1; alter table post add made timestamp(6) default current_timestamp(6);";
        Files.writeString(folder.resolve("V2__clean_up.sql"), harmless + CLEAN_UP);
        assertThat(app.refusal())
                .contains("a migration runs on each shard", "can be on another shard", "from the application");
        assertThat(app.counts("post where replies = 0")).containsOnly(20L);

        // Nothing of it has run, so it needs no repair.
        Files.writeString(folder.resolve("V2__clean_up.sql"), harmless);
        try (Running running = app.start()) {
            assertThat(app.counts("post where replies = 1")).containsOnly(20L);
            assertThat(running.jdbc().queryForList("select distinct made from post"))
                    .hasSizeBetween(1, engine == Engine.MYSQL ? 1 : 3);
        }
    }

    @Test
    void liquibasesOwnDataChangesRun() throws IOException {
        Path log = Files.writeString(folder.resolve("log.yaml"), """
        databaseChangeLog:
          - changeSet:
              id: rows
              author: test
              preConditions: [ { tableExists: { tableName: post } } ]
              changes:
                - update: { tableName: post, columns: [ { column: { name: title, value: changed } } ], where: id < 30 }
                - insert: { tableName: colour, columns: [ { column: { name: id, valueNumeric: 2 } } ] }
                - delete: { tableName: reply, where: post_id = 70 }
        """);
        App app = StoredProgramsTest.forum(Engine.MYSQL).onEveryShard(StoredProgramsTest.TABLES);
        try (Running running = app.start()) {
            fill(running.jdbc()::update);
        }
        app.set("spring.liquibase.enabled", "true")
                .set("spring.liquibase.change-log", log.toUri())
                .start()
                .close();
        assertThat(List.of(app.counts("post where title = 'changed'"), app.counts("colour"), app.counts("reply")))
                .containsExactly(List.of(10L, 10L, 10L), List.of(2L, 2L, 2L), List.of(0L, 2L, 1L));
    }

    @Test
    void anAppliedMigrationBlocksNeitherAnEmptyClusterNorANewShard() throws IOException {
        App app = withFlyway(Engine.MYSQL, CLEAN_UP, "create table archive select * from post");
        try (Running running = app.start()) {
            fill(running.jdbc()::update);
        }
        try (Running running = app.shard("s3", Engine.MYSQL.newDatabase()).start()) {
            running.bean(Resharding.class).rebalance(_ -> {});
            assertThat(app.counts("post")).hasSize(4).allMatch(count -> count > 0);
            assertThat(running.bean(Resharding.class).verify()).isEmpty();
        }
    }

    @Test
    void newShardsReplayTheSeedsOfAnAdoptedDatabaseAndKeepNone() throws IOException {
        App app = withFlyway(
                Engine.MYSQL,
                "insert into colour values (1, uuid())",
                "create procedure seed() insert into post (id) values (1), (2)",
                "call seed()",
                CLEAN_UP + " and author_id > 0");
        flyway(App.unsharded(Engine.MYSQL, app.shard("s0"))).start().close();
        try (Running running = app.start()) {
            assertThat(app.counts("post")).containsExactly(2L, 0L, 0L);
            running.bean(Resharding.class).rebalance(_ -> {});
            assertThat(running.jdbc().queryForList("select id from post order by id", Long.class))
                    .containsExactly(1L, 2L);
            assertThat(running.bean(Resharding.class).verify()).isEmpty();
        }
    }

    @Test
    void noMoveBeginsWhileAMigrationChangesRows() throws IOException {
        App app = withFlyway(Engine.MYSQL);
        try (Running running = app.start()) {
            fill(running.jdbc()::update);
            Files.writeString(folder.resolve("V2__count.sql"), "update post set replies = replies + 1; do sleep(0.7)");
            var deploy = CompletableFuture.supplyAsync(app::start);
            await().until(() -> app.counts("post where replies = 1").getFirst() > 0);
            running.bean(Resharding.class)
                    .withWeight("s2", 0)
                    .rebalance(progress -> assertThat(app.shard("s2").count("flyway_schema_history where success"))
                            .isEqualTo(2));
            deploy.join().close();
            assertThat(running.jdbc().queryForList("select replies from post", Integer.class))
                    .hasSize(60)
                    .containsOnly(1);
        }
    }
}
