package dev.snowshard.boot;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.mysql.cj.jdbc.exceptions.MySQLTimeoutException;
import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.JdbcTwins;
import dev.snowshard.boot.support.JdbcTwins.Failure;
import dev.snowshard.boot.support.JdbcTwins.Work;
import dev.snowshard.boot.support.Running;
import dev.snowshard.sharding.commit.CommitUnknownException;
import dev.snowshard.testing.Engine;
import dev.snowshard.testing.Relay;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.TransientDataAccessException;

/** A statement that fails, times out or is cancelled ends as on one MySQL, and leaves nothing for the next one. */
class FailuresTest {

    private static final String[] SCHEMA = {
        "create table account (id int primary key, balance int not null, check (balance >= 0))",
        "create table note (id int auto_increment primary key, name varchar(9) unique)",
        "create table colour (id int primary key)",
        "create table legacy (id int primary key) engine = MyISAM",
        """
        create trigger no_room before update on account for each row
          if new.balance = 1206 then signal sqlstate 'HY000' set mysql_errno = 1206; end if"""
    };

    private static final int ACCOUNTS = 40;

    /** The first rows fill the network buffer, so the wait comes in the middle of the result. */
    private static final String SLOW = "select id, repeat('x', 20000), sleep(if(id > 30, 1, 0)) from account";

    private static JdbcTwins twins;

    private static JdbcTwins twins(String urlOptions) {
        var made = new JdbcTwins(
                App.sharded(Engine.MYSQL, 3)
                        .rule("account", "modulo")
                        .rule("colour", "broadcast")
                        .set("spring.datasource.hikari.maximum-pool-size", 2),
                "?sslMode=REQUIRED" + urlOptions,
                SCHEMA);
        made.fill(IntStream.range(0, ACCOUNTS)
                .mapToObj(id -> "(" + id + ", 100)")
                .collect(joining(", ", "insert into account values ", "")));
        return made;
    }

    @BeforeAll
    static void start() {
        twins = twins("");
    }

    @AfterAll
    static void stop() {
        twins.close();
    }

    private static void assertPoolIsSound(JdbcTwins both) {
        for (int id = 0; id < 12; id++) {
            both.fill("select id, balance from account where id = ?", id);
        }
        assertThat(both.assertSame("insert into account values (1, 1)")).isInstanceOf(Failure.class);
        both.assertSame("a transfer", connection -> {
            connection.setAutoCommit(false);
            JdbcTwins.run(connection, "update account set balance = balance - 1 where id = 1");
            JdbcTwins.run(connection, "update account set balance = balance + 1 where id = 2");
            connection.commit();
            return JdbcTwins.run(connection, "select * from account order by id");
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select id from account where exp(id * 30) > 0",
                "select id, (select 1 union select id) from account order by id",
                "select balance, sum(exp(id * 30)) from account group by balance",
                "select /*+ MAX_EXECUTION_TIME(50) */ id from account where sleep(0.02) = 0",
                "select /*+ MAX_EXECUTION_TIME(50) */ max(id) from account where sleep(0.02) = 0"
            })
    void aQueryThatFailsOnTheServerFailsOnce(String sql) {
        assertThat(twins.assertSame(sql)).isInstanceOf(Failure.class);
        assertPoolIsSound(twins);
    }

    @Test
    void aTimeOutAlsoEndsAQueryWhoseFirstRowsHaveArrived() {
        assertThat(twins.assertSame("a time-out", connection -> {
                    Statement statement = connection.createStatement();
                    statement.setQueryTimeout(1);
                    return catchThrowable(() -> statement.executeQuery(SLOW)).getClass();
                }))
                .isEqualTo(MySQLTimeoutException.class);
        assertPoolIsSound(twins);
    }

    private static List<Long> slowQueries() {
        return twins.app()
                .shard("s0")
                .column(
                        Long.class,
                        "select id from information_schema.processlist where info like 'select id, repeat%'");
    }

    private static Work stoppedBy(int running, Consumer<Statement> stop) {
        return connection -> {
            Statement statement = connection.createStatement();
            var stopping = CompletableFuture.runAsync(() -> {
                await().until(() -> slowQueries().size() == running);
                stop.accept(statement);
            });
            Throwable failure = catchThrowable(() -> statement.executeQuery(SLOW));
            stopping.join();
            return failure.getClass();
        };
    }

    @Test
    void aCancelledOrKilledQueryFailsOnlyItself() {
        Consumer<Statement> cancel =
                statement -> assertThatCode(statement::cancel).doesNotThrowAnyException();
        Consumer<Statement> kill =
                _ -> slowQueries().forEach(id -> twins.app().shard("s0").execute("kill query " + id));
        for (Consumer<Statement> stop : List.of(cancel, kill)) {
            assertThat(twins.onShards(stoppedBy(3, stop))).isEqualTo(twins.onOne(stoppedBy(1, stop)));
            assertPoolIsSound(twins);
        }
    }

    @Test
    void aConnectionWhoseOwnCursorFailedIsNotUsedAgain() {
        try (JdbcTwins cursors = twins("&useCursorFetch=true")) {
            for (String where : List.of("id = 33 and", "")) {
                assertThat(cursors.onShards(connection -> {
                            PreparedStatement statement = connection.prepareStatement(
                                    "select id from account where " + where + " exp(id * 30 + balance) > 0");
                            statement.setFetchSize(2);
                            return JdbcTwins.run(statement);
                        }))
                        .isInstanceOf(Failure.class);
                assertPoolIsSound(cursors);
            }
        }
    }

    @Test
    void aStatementThatFailsOnOneShardIsTakenBackOnAllAndTheTransactionGoesOn() {
        twins.assertSame("a failure midway", connection -> {
            connection.setAutoCommit(false);
            JdbcTwins.run(connection, "update account set balance = 7 where id = 21");
            List<Object> outcomes = Stream.<Work>of(
                            _ -> JdbcTwins.run(
                                    connection,
                                    "update account set balance = balance - if(id = 23, 999, 1) where id > 20"),
                            _ -> JdbcTwins.run(connection, "insert into account values (60, 1), (61, 1), (2, 1)"),
                            _ -> JdbcTwins.run(connection, "select * from account order by id"))
                    .map(work -> JdbcTwins.attempt(connection, work))
                    .toList();
            connection.commit();
            return outcomes;
        });
        assertPoolIsSound(twins);
    }

    @Test
    void afterMySqlHasRolledOneShardBackNothingCommits() {
        assertThat(twins.onShards(connection -> {
                    connection.setAutoCommit(false);
                    JdbcTwins.run(connection, "update account set balance = 0 where id = 30");
                    JdbcTwins.attempt(
                            connection,
                            _ -> JdbcTwins.run(connection, "update account set balance = 1206 where id = 31"));
                    connection.commit();
                    return "committed";
                }))
                .extracting("state")
                .isEqualTo("40001");
        twins.fill("select * from account order by id");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void eachEntryOfABatchHasItsOwnOutcome(boolean autoCommit) {
        List<List<Integer>> withRepeats =
                Stream.of(71, 1, 72, 73, 71, 74).map(List::of).toList();
        List<List<Integer>> allNew =
                Stream.of(81, 82, 83, 84, 87, 90).map(List::of).toList();
        for (String sql : List.of(
                "insert ignore into account values (?, 1)",
                "insert into account values (?, 1)",
                "insert into account values (?, 1) on duplicate key update balance = 100",
                "insert ignore into note (name) values (?)",
                "insert into note (name) values (?)",
                "insert into colour values (?)",
                "insert into legacy values (?)",
                "update account set balance = 99 where id = ? - 70 -- a comment",
                "update account set balance = balance - 60 where id = ? - 70")) {
            for (List<List<Integer>> entries : List.of(withRepeats, allNew)) {
                twins.assertSame(sql, connection -> {
                    connection.setAutoCommit(autoCommit);
                    Object counts = JdbcTwins.attempt(connection, _ -> JdbcTwins.batch(connection, sql, entries));
                    connection.setAutoCommit(true);
                    return List.of(
                            counts,
                            JdbcTwins.run(connection, "select * from account order by id"),
                            JdbcTwins.run(connection, "select name from note order by 1"),
                            JdbcTwins.run(connection, "select * from colour order by 1"));
                });
            }
            Stream.of(
                            "delete from account where id > 70",
                            "delete from note",
                            "delete from colour",
                            "update account set balance = 100")
                    .forEach(twins::fill);
        }
    }

    @Test
    void aBatchGivesTheKeysThatWereGenerated() {
        twins.assertSame("generated keys", connection -> {
            PreparedStatement insert =
                    connection.prepareStatement("insert into note (id) values (?)", Statement.RETURN_GENERATED_KEYS);
            for (Integer id : Arrays.asList(5000, null, 7000, null)) {
                insert.setObject(1, id);
                insert.addBatch();
            }
            insert.executeBatch();
            return List.of(JdbcTwins.rows(insert.getGeneratedKeys()), JdbcTwins.run(connection, "delete from note"));
        });
    }

    @Test
    void aTruncateThatFailsOnOneShardEmptiesNone() throws SQLException {
        App app = App.sharded(Engine.MYSQL, 3)
                .rule("num", "modulo")
                .set(
                        "spring.datasource.hikari.connection-init-sql",
                        "set innodb_lock_wait_timeout = 1, lock_wait_timeout = 1")
                .onEveryShard("create table num (id int primary key)");
        try (Running running = app.start();
                Connection blocker = app.shard("s2").connect()) {
            running.jdbc().update("insert into num values (0), (1), (2)");
            blocker.setAutoCommit(false);
            JdbcTwins.run(blocker, "select * from num for update");
            assertThatThrownBy(() -> running.jdbc().execute("truncate table num"))
                    .hasMessageContaining("Lock wait timeout");
            assertThat(app.counts("num")).containsOnly(1L);
            blocker.rollback();
            assertThat(running.jdbc().update("truncate num")).isZero();
            assertThat(app.counts("num")).containsOnly(0L);
        }
    }

    @Test
    void aWriteInAutoCommitWhoseReplyIsLostHasAnUnknownOutcome() throws IOException {
        App app = App.sharded(Engine.MYSQL, 2)
                .rule("num", "modulo")
                .onEveryShard("create table num (id int primary key)");
        try (var relay = new Relay(app.shard("s1"));
                Running running =
                        app.set("snowshard.shards.s1.url", relay.url()).start()) {
            relay.at("insert into num", true, () -> false);
            assertThatThrownBy(() -> running.jdbc().update("insert into num values (1)"))
                    .isNotInstanceOf(TransientDataAccessException.class)
                    .hasCauseInstanceOf(CommitUnknownException.class);
            assertThat(app.counts("num")).containsExactly(0L, 1L);
            relay.at("from num", true, () -> false);
            assertThatThrownBy(() -> running.jdbc().queryForList("select * from num where id = 1 for update"))
                    .isInstanceOf(TransientDataAccessException.class);
        }
    }
}
