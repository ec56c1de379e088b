package dev.snowshard.sharding.internal.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.snowshard.sharding.internal.connection.Dialects;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.transaction.Bank.Outcome;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import dev.snowshard.testing.MySqlServer;
import dev.snowshard.testing.Relay;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The protocol on three shards of one server. Account {@code n} is on shard {@code n % 3}. */
class CommitTest {
    private static final Duration RECOVERY = Duration.ofSeconds(15);

    private static List<Database> shards(Engine engine) {
        return Bank.create(Stream.generate(engine::newDatabase).limit(3).toList());
    }

    private static long ran(List<Database> shards, String statements) {
        return shards.stream()
                .mapToLong(shard -> shard.column(
                                Long.class,
                                "select coalesce(sum(count_star), 0) from performance_schema.events_statements_summary_by_digest where schema_name = database() and digest_text regexp '^("
                                        + statements + ")'")
                        .get(0))
                .sum();
    }

    @Test
    void onlyATransactionThatWritesSeveralShardsPrepares() throws SQLException {
        List<Database> shards = shards(Engine.MYSQL);
        try (var bank = new Bank(shards);
                Connection connection = bank.source().getConnection()) {
            assertThat(bank.transfer(1, 0, 3)).isEqualTo(Outcome.COMMITTED);
            connection.setReadOnly(true);
            Jdbc.text(connection, "select sum(balance) from account");
            connection.commit();
            assertThat(ran(shards, "XA START|SET @")).isZero();

            connection.setReadOnly(false);
            Jdbc.text(connection, "select id from account for update");
            Bank.book(connection, 2, 1, -1);
            Bank.book(connection, 2, 4, 1);
            connection.commit();
            assertThat(ran(shards, "XA PREPARE|INSERT INTO `snowshard_decision"))
                    .isZero();

            assertThat(bank.transfer(3, 0, 1, 2)).isEqualTo(Outcome.COMMITTED);
            assertThat(ran(shards, "XA PREPARE")).isEqualTo(2);
            assertThat(Bank.audit(shards, Map.of())).containsExactlyInAnyOrder(1L, 2L, 3L);
            assertThat(Jdbc.text(connection, "select @@innodb_lock_wait_timeout"))
                    .isEqualTo("50");
            await().atMost(RECOVERY).until(() -> Bank.decisions(shards) == 0);
        }
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void losingAnyShardBeforeTheCommitLeavesNoRow(Engine engine) throws SQLException {
        List<Database> shards = shards(engine);
        for (int lost = 0; lost < 3; lost++) {
            try (var bank = new Bank(shards);
                    Connection connection = bank.source().getConnection()) {
                for (int account = 0; account < 3; account++) {
                    Bank.book(connection, 1, account, account - 1);
                }
                Database shard = shards.get(lost);
                if (engine == Engine.H2) {
                    shard.execute(
                            "select abort_session(session_id) from information_schema.sessions where contains_uncommitted");
                } else {
                    shard.column(
                                    Long.class,
                                    "select id from performance_schema.processlist where db = database() and id <> connection_id()")
                            .forEach(id -> shard.execute("kill " + id));
                }

                assertThatThrownBy(connection::commit)
                        .isInstanceOf(SQLTransactionRollbackException.class)
                        .hasMessageContaining("rolled back on every shard");
                assertThat(Bank.prepared(shards)).isZero();
                assertThat(Bank.audit(shards, Map.of())).isEmpty();
            }
        }
    }

    @Test
    void aStatementOutsideATransactionIsAtomicToo() throws Exception {
        List<Database> shards = shards(Engine.MYSQL);
        try (var relay = new Relay(shards.get(2));
                var bank = new Bank(List.of(
                        shards.get(0),
                        shards.get(1),
                        new Database(relay.url(), "root", shards.get(2).password())));
                Connection connection = bank.source().getConnection()) {
            connection.setAutoCommit(true);
            relay.at("xa prepare", true, () -> false);

            assertThatThrownBy(() -> Jdbc.update(connection, "update account set balance = 7"))
                    .hasMessageContainingAll("rolled back on every shard", "Shard s2");
            await().atMost(RECOVERY).until(() -> Bank.prepared(shards) == 0);
            assertThat(Bank.audit(shards, Map.of())).isEmpty();
        }
    }

    @Test
    void aBranchWhoseDeciderIsDownStaysInDoubtAndTheNextStartSettlesIt() throws Exception {
        List<Database> shards = shards(Engine.MYSQL);
        Database other = Engine.MYSQL.newDatabase();
        other.execute(
                "create table theirs (id int)",
                "xa start 'theirs'",
                "insert into theirs values (1)",
                "xa end 'theirs'",
                "xa prepare 'theirs'");
        try (var relay = new Relay(shards.get(0))) {
            try (var bank = new Bank(List.of(
                    new Database(relay.url(), "root", shards.get(0).password()), shards.get(1), shards.get(2)))) {
                relay.at("(?i)commit$", true, () -> {
                    relay.cut();
                    return false;
                });

                assertThat(bank.transfer(1, 0, 1)).isEqualTo(Outcome.UNKNOWN);
                await().atMost(RECOVERY)
                        .until(() -> bank.source().cluster().recovery().inDoubt("s1") == 1);
            }
            new Bank(shards).close();

            assertThat(Bank.audit(shards, Map.of())).containsExactly(1L);
            assertThat(other.column(Long.class, "xa recover"))
                    .as("another application's branch")
                    .containsExactly(1L);
        } finally {
            other.execute("xa rollback 'theirs'");
        }
    }

    @Test
    void aProcessThatWakesAfterTheCleanUpIsNotToldThatItRolledBack() throws Exception {
        List<Database> shards = shards(Engine.MYSQL);
        try (var relay = new Relay(shards.get(0));
                var bank = new Bank(List.of(
                        new Database(relay.url(), "root", shards.get(0).password()), shards.get(1), shards.get(2)))) {
            relay.at("(?i)commit$", true, () -> {
                await().atMost(RECOVERY).until(() -> Bank.prepared(shards) + Bank.decisions(shards) == 0);
                return false;
            });

            assertThat(bank.transfer(1, 0, 1, 2)).isEqualTo(Outcome.UNKNOWN);
            assertThat(Bank.audit(shards, Map.of())).containsExactly(1L);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void h2SettlesABranchThatACrashLeftInItsFile(boolean decided, @TempDir Path folder) throws SQLException {
        List<Database> shards = Bank.create(Stream.of("a", "b")
                .map(name -> new Database("jdbc:h2:file:" + folder.resolve(name), "sa", ""))
                .toList());
        new Bank(shards).close();
        String transaction = shards.get(0)
                        .column(String.class, "select cluster_id from snowshard_shard")
                        .get(0) + ":crashed";
        var h2 = Dialects.H2;
        try (Connection first = shards.get(0).connect();
                Connection second = shards.get(1).connect()) {
            if (decided) {
                Bank.book(first, 1, 0, -1);
                Decisions.propose(first, h2, transaction);
            }
            second.setAutoCommit(false);
            Bank.book(second, 1, 1, 1);
            Branch.on(second, "s1", transaction, "s0").prepare(second, h2);
            second.createStatement().execute("shutdown immediately");
        }
        assertThat(Bank.prepared(shards)).isEqualTo(1);

        new Bank(shards).close();

        assertThat(Bank.prepared(shards)).isZero();
        assertThat(Bank.audit(shards, Map.of())).hasSize(decided ? 1 : 0);
    }

    @Test
    void anAccountThatCannotRecoverWritesOneShardOnlyUntilItIsGranted() throws SQLException {
        List<Database> shards = shards(Engine.MYSQL);
        Database root = MySqlServer.shared().root();
        root.execute("create user clerk identified by 'x'");
        shards.forEach(shard -> shard.execute("grant select, insert, update, delete, create on * to clerk"));
        try (var bank = new Bank(shards.stream()
                        .map(shard -> new Database(shard.url(), "clerk", "x"))
                        .toList());
                Connection connection = bank.source().getConnection()) {
            Bank.book(connection, 1, 0, -1);
            Bank.book(connection, 1, 1, 1);

            assertThatThrownBy(connection::commit)
                    .isInstanceOf(StatementRefusedException.class)
                    .hasMessageContaining("GRANT XA_RECOVER_ADMIN ON *.* TO 'clerk'@'%'");
            assertThat(bank.transfer(2, 1, 4)).isEqualTo(Outcome.COMMITTED);
            assertThat(Bank.audit(shards, Map.of())).containsExactly(2L);

            root.execute("grant xa_recover_admin on *.* to clerk");
            await().atMost(RECOVERY).until(() -> bank.transfer(3, 0, 1) == Outcome.COMMITTED);
        }
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void aLockOnOneShardOutlastsTheWriteOnAnother(Engine engine) {
        List<Database> shards = shards(engine);
        try (var bank = new Bank(shards)) {
            Runnable countUp = () -> assertThatCode(() -> {
                        for (int i = 0; i < 40; i++) {
                            try (Connection connection = bank.source().getConnection()) {
                                Jdbc.text(connection, "select id from account where id = 0 for update");
                                int seen = Integer.parseInt(
                                        Jdbc.text(connection, "select balance from account where id = 1"));
                                Jdbc.update(connection, "update account set balance = ? where id = 1", seen + 1);
                                connection.commit();
                            }
                        }
                    })
                    .doesNotThrowAnyException();

            Stream.generate(() -> CompletableFuture.runAsync(countUp, task -> new Thread(task).start()))
                    .limit(4)
                    .toList()
                    .forEach(CompletableFuture::join);

            assertThat(shards.get(1).column(Integer.class, "select balance from account where id = 1"))
                    .containsExactly(160);
        }
    }

    @Test
    void aFunctionThatWritesIsPartOfTheCommit() throws SQLException {
        List<Database> shards = shards(Engine.MYSQL);
        shards.get(0)
                .execute(
                        "create table hits (n int)",
                        "create function hit() returns int deterministic begin insert into hits values (1); return 1; end");
        try (var bank = new Bank(shards);
                Connection connection = bank.source().getConnection()) {
            Bank.book(connection, 1, 1, 0);
            Jdbc.text(connection, "select hit()");
            connection.commit();

            assertThat(shards.get(0).count("hits")).isEqualTo(1);
            assertThat(ran(shards, "XA PREPARE")).isEqualTo(1);
        }
    }

    @Test
    void aDeadlockWhileRowsStreamRollsBackEveryShard() throws SQLException {
        List<Database> shards = shards(Engine.MYSQL);
        try (var bank = new Bank(shards);
                Connection connection = bank.source().getConnection();
                Connection rival = shards.get(0).connect();
                Statement streamed = connection.createStatement()) {
            Bank.book(connection, 1, 0, -1);
            Bank.book(connection, 1, 1, 1);
            rival.setAutoCommit(false);
            // InnoDB picks the transaction that has changed fewer rows.
            Jdbc.update(rival, "update account set balance = 1 where id >= 6");
            var waiting = CompletableFuture.supplyAsync(
                    () -> catchThrowable(() -> Jdbc.update(rival, "update account set balance = 1 where id = 0")));
            await().until(() -> shards.get(0).count("performance_schema.data_lock_waits") > 0);
            streamed.setFetchSize(Integer.MIN_VALUE);

            assertThatThrownBy(() -> {
                        ResultSet rows =
                                streamed.executeQuery("select id from account where id in (0, 3, 6) for update");
                        while (rows.next()) {
                            assertThat(rows.getInt(1)).isLessThan(6);
                        }
                    })
                    .hasMessageContaining("Deadlock");
            assertThatThrownBy(connection::commit).isInstanceOf(SQLTransactionRollbackException.class);
            assertThat(waiting.join()).isNull();
            rival.rollback();
            assertThat(Bank.audit(shards, Map.of())).isEmpty();
        }
    }

    @Test
    void aCommitUnderWayFinishesThoughNoThreadCanBeHad() throws SQLException {
        List<Database> shards = shards(Engine.MYSQL);
        try (var bank = new Bank(shards)) {
            bank.source().cluster().close();

            assertThat(bank.transfer(1, 0, 1, 2)).isEqualTo(Outcome.COMMITTED);
            assertThat(Bank.audit(shards, Map.of())).containsExactly(1L);
        }
    }
}
