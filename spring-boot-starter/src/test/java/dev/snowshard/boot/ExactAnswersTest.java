package dev.snowshard.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.JdbcTwins;
import dev.snowshard.boot.support.Running;
import dev.snowshard.sharding.Resharding;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.testing.Engine;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements whose answers depend on MySQL's own types, parameters and clock, on one MySQL and on four shards. */
class ExactAnswersTest {

    private static final String[] SCHEMA = {
        "create table kind (id int primary key, name varchar(40))",
        """
        create table thing (id tinyint primary key, n int, u int unsigned, price decimal(5, 2), f float, e enum('lo', 'hi'),
          bits bit(8), flag tinyint(1), yr year, kind_id int, foreign key (kind_id) references kind (id))""",
        "create table word (name varchar(4) collate utf8mb4_bin primary key)",
        "create table latin (name varchar(4) collate latin1_bin primary key)",
        "create table masked (id int primary key, hidden int invisible, shown int)",
        "create table doc (id int primary key, body text, fulltext (body))",
        "create table stamped (id int primary key, n int, at timestamp(6) default current_timestamp(6) on update current_timestamp(6))",
        "create function twice(n int) returns int deterministic return n * 2",
        "create function port() returns int no sql return @@port"
    };

    private static JdbcTwins twins;

    @BeforeAll
    static void start() {
        App app = App.sharded(Engine.MYSQL, 4)
                .rule("kind", "broadcast")
                .rule("word", "ring")
                .rule("latin", "ring");
        Stream.of("thing", "masked", "doc", "stamped").forEach(table -> app.rule(table, "modulo"));
        twins = new JdbcTwins(app, SCHEMA);
        twins.fill("insert into kind values (1, 'x')");
        twins.fill(
                "insert into thing values (1, 1, 1, 1.50, 1234566, 'lo', 3, 1, 1999, 1), (2, 1, 2, 2.50, 1234568, 'hi', 200, 2, null, null), (3, 2, 0, 0.10, 1234567, 'hi', 49, 0, 2001, null)");
        twins.fill("insert into masked (id, hidden, shown) values (1, 2, 1), (2, 1, 2), (3, 3, 0)");
        twins.fill("insert into doc values (1, 'apple apple'), (2, 'apple'), (6, 'melon')");
    }

    @AfterAll
    static void stop() {
        twins.close();
    }

    @Test
    void parametersKeepTheirOwnTypes() {
        twins.fill("select id from thing where u > ? order by id", -1);
        twins.fill("select id from thing where yr = ?", 99);
        twins.fill("select id, coalesce(kind_id, ?) x from thing order by id", "none");
        twins.fill("select id, price * ? x from thing order by id", 2);
        twins.fill(
                "select n, sum(case when id = 1 then ? else ? end) x from thing group by n order by n",
                9007199254740993L,
                0);
        twins.fill("select 'total', null, ?, count(*) + ? from thing", "x", 1);
    }

    @Test
    void aKeyIsLookedForAsTheDriverConvertsIt() {
        twins.fill("insert into word values ('7')");
        twins.assertSame("text sent as a number", connection -> {
            try (PreparedStatement query = connection.prepareStatement("select name from word where name = ?")) {
                query.setObject(1, "007", Types.BIGINT);
                return JdbcTwins.run(query);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select f from thing order by id",
                "select 2 + 0x9 from thing",
                "select id from thing order by f desc limit 2",
                "select id from thing order by coalesce(f, f)",
                "select count(distinct f) from thing",
                "select sum(x) from (select n / 3 x from thing) d",
                "select max(n / 3) * 3, sum(n / 3) * 3 from thing",
                "select max(bits), max(flag), min(yr), max(f) from thing",
                "select bits, flag, yr from thing group by bits, flag, yr order by 1",
                "select sum(distinct e) from thing",
                "select count(distinct now(6)) from thing",
                "select count(*) from thing where now(6) = (select now(6)) group by current_timestamp(6)",
                "select * from masked order by 2",
                "select distinct * from (select * from masked) d order by 2",
                "select id, -id from thing order by +2",
                "select id, -id from thing order by + (2)",
                "select id, -id x from thing order by +x",
                "select twice(n) from thing order by id",
                "select sql_no_cache (id) from thing order by 1",
                "select 1 from thing where rand() < 2",
                "select id from doc where match (body) against ('apple' in boolean mode) order by id",
                "select id from doc where id < 9 and match (body) against ('+apple -melon' in boolean mode) > 0 order by id",
                "select count(*) from doc where not match (body) against ('apple')",
                "select t.id from thing t join kind k on k.id = t.kind_id where t.id = 1 for update of t"
            })
    void theAnswerIsTheSame(String sql) {
        twins.fill(sql);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            select distinct r from thing, (select rand() r) x | in a subquery
            select rand(3) from thing | rand() is not known
            select port() from thing | port() is not known
            update thing set n = ps_current_thread_id() | is not known to have the same value
            select /*+ SET_VAR(div_precision_increment = 8) */ avg(n) from thing | SET_VAR
            select /*+ SET_VAR(sql_select_limit = 1) */ id from thing order by id | SET_VAR
            select id from doc order by match (body) against ('apple') desc limit 1 | relevance
            select id from doc where match (body) against ('apple') > 0.1 order by id | relevance
            select match (body) against ('apple' in boolean mode) from doc where id = 1 | relevance
            select id from doc where match (body) against ('apple') | relevance
            select id from doc where match (body) against ('apple' with query expansion) order by id | relevance
            delete ignore from kind where id = 1 | IGNORE
            update ignore kind set id = 9 where id = 1 | IGNORE
            update kind set name = `uuid`() | uuid() is not known to give each copy
            update kind set name = ps_current_thread_id() | is not known to give each copy
            update kind set name = port() | port() is not known to give each copy
            insert ignore into word values ('abcdefg') | may not fit varchar(4)
            insert ignore into latin values ('日本') | may not fit
            insert ignore into thing (id) values (1000) | may not fit tinyint
            insert /*+ SET_VAR(sql_mode = '') */ into thing (id) values (-129) | may not fit tinyint
            insert into thing (id, n) values (1, 6) as new (n, id) on duplicate key update id = new.id | can change id
            update thing set _rowid = 6 where id = 1 | within one shard only
            select t.id from thing t join kind k on k.id = t.kind_id where t.id = 1 for update | in one copy only
            select t.id from thing t join kind k on k.id = t.kind_id for share of t, k | in one copy only
            truncate table kind | Use DELETE
            """)
    void whatCouldDifferIsRefusedAndChangesNothing(String sql, String reason) {
        assertThat(twins.refusal(sql)).contains(reason);
        Stream.of("thing", "kind", "latin").forEach(table -> twins.fill("select * from " + table + " order by 1"));
    }

    @Test
    void aKeyThatFitsCanBeInsertedWithIgnoreAndOneThatDoesNotGetsMySqlsOwnError() {
        twins.fill("insert ignore into word values ('abcd'), ('😀😀😀😀'), ('abcd')");
        assertThat(twins.assertSame("insert into word values ('abcdefg')")).isInstanceOf(JdbcTwins.Failure.class);
        assertThat(twins.assertSame("insert into thing (id) values (1000)")).isInstanceOf(JdbcTwins.Failure.class);
        twins.fill("update kind set name = concat(left(name, 1), twice(0) - 0)");
    }

    @Test
    void aWriteToSeveralShardsHasOneTime() {
        for (String write : List.of(
                "insert into stamped (id) values (1), (2), (3), (4)",
                "update stamped set n = 1",
                "update /*+ NO_INDEX(stamped) */ stamped set at = now(6)")) {
            twins.fill(write);
            assertThat(twins.assertSame("select count(distinct at) from stamped"))
                    .extracting("values")
                    .isEqualTo(List.of(List.of(1L)));
        }
    }

    @Test
    void theClocksRunOnAfterAStatementHasHadOneTime() {
        Supplier<Map<String, String>> times = () -> twins.running()
                .shards()
                .onEach(_ -> twins.running().jdbc().queryForObject("select now(6)", String.class));
        for (String sql : List.of(
                "select count(*) from thing where now(6) > 0",
                "select id from thing where now(6) > exp(1000)",
                "update thing set n = n where now() > 0")) {
            twins.assertSame(sql);
            Map<String, String> before = times.get();
            times.get().forEach((shard, time) -> assertThat(time).isGreaterThan(before.get(shard)));
        }
    }

    @Test
    void aShardedTableThatCannotRollBackRefusesTheStart() {
        App app = App.sharded(Engine.MYSQL, 2)
                .rule("old", "modulo")
                .onEveryShard("create table old (id int primary key) engine = MyISAM");
        assertThat(app.refusal()).contains("cannot roll back", "engine = InnoDB");
    }

    @Test
    void aMergedResultHidesItsSortKeys() {
        twins.assertSame("hidden columns", connection -> {
            ResultSet rows = connection.createStatement().executeQuery("select id from thing order by n, id");
            rows.next();
            return Stream.<JdbcTwins.Work>of(
                            _ -> rows.getObject("snowshard_0"),
                            _ -> rows.findColumn("snowshard_0"),
                            _ -> rows.getObject(2),
                            _ -> rows.getMetaData().getColumnLabel(2))
                    .map(work -> JdbcTwins.attempt(connection, work))
                    .toList();
        });
    }

    @Test
    void aBadOptionFailsWhereItIsSet() {
        assertThat(twins.assertSame("options", connection -> {
                            Statement statement = connection.createStatement();
                            return Stream.<Jdbc.Step>of(
                                            () -> statement.setMaxRows(-5),
                                            () -> statement.setQueryTimeout(-1),
                                            () -> statement.setFetchSize(-2),
                                            () -> statement.setFetchDirection(7))
                                    .map(step -> JdbcTwins.attempt(connection, _ -> {
                                        step.run();
                                        return "accepted";
                                    }))
                                    .toList();
                        })
                        .toString())
                .doesNotContain("accepted");
    }

    @Test
    void askingForAStatementsColumnsLeavesNoTransactionOnThePool() {
        twins.onShards(connection -> {
            connection.setAutoCommit(false);
            JdbcTwins.run(connection, "select * from thing where id = 0");
            connection.commit();
            return connection
                    .prepareStatement("select * from masked")
                    .getMetaData()
                    .getColumnCount();
        });
        twins.app().shard("s0").execute("insert into masked (id) values (0)");
        try {
            assertThat(twins.running()
                            .<List<Integer>>get(_ -> twins.running()
                                    .jdbc()
                                    .queryForList("select id from masked where id = 0", Integer.class)))
                    .containsExactly(0);
        } finally {
            twins.app().shard("s0").execute("delete from masked where id = 0");
        }
    }

    @Test
    void aTableWithMySqlsGeneratedKeyTakesRowsAndMoves() {
        App app = App.sharded(Engine.MYSQL, 2)
                .rule("event", "modulo", "owner")
                .onEveryShard(
                        "set sql_generate_invisible_primary_key = on",
                        "create table event (owner int not null, name varchar(9))");
        try (Running running = app.start()) {
            IntStream.range(0, 8)
                    .forEach(i -> running.jdbc().update("insert into event values (?, 'a'), (?, 'a')", i, i));
            assertThat(Running.refusal(() -> running.jdbc().update("delete from event where my_row_id = 1")))
                    .contains("within one shard only");
            running.bean(Resharding.class).withWeight("s1", 0).rebalance(_ -> {});
            assertThat(app.counts("event")).containsExactly(16L, 0L);
        }
    }

    @Test
    void shardsThatWouldComputeDifferentlyRefuseTheStart() {
        App app = App.sharded(Engine.MYSQL, 2)
                .set("snowshard.shards.s1.hikari.connection-init-sql", "set time_zone = '+05:30'");
        assertThat(app.refusal()).contains("read SQL differently", "2026-01-01 05:30:00");
    }
}
