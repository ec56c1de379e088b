package dev.snowshard.sharding.internal.rebalance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.sharding.Application;
import dev.snowshard.sharding.Resharding;
import dev.snowshard.sharding.Shards;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.move.ClusterStatus;
import dev.snowshard.sharding.refusal.StartRefusedException;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Instances and transactions that are behind the map. */
class FenceTest {
    private static final String ROWS =
            IntStream.range(0, 12).mapToObj(id -> "(" + id + ", 0)").collect(joining(", "));

    private static Fixture cluster(Engine engine, int shards) {
        var cluster = new Fixture(
                engine,
                shards,
                List.of(new TableRule("note", Strategy.MODULO, null), new TableRule("tag", Strategy.BROADCAST, null)),
                "create table note (id int primary key, score int not null)",
                "create table tag (id int primary key)");
        cluster.update("insert into note values " + ROWS);
        cluster.update("insert into tag values (1)");
        return cluster;
    }

    @Test
    void withNoMoveUnderWayTheFenceCostsNoRoundTrip() {
        try (var cluster = cluster(Engine.MYSQL, 2)) {
            String fenceReads =
                    "select coalesce(sum(count_star), 0) from performance_schema.events_statements_summary_by_digest"
                            + " where schema_name = database() and digest_text like '%snowshard_fence%'";
            cluster.databases().get(0).execute("truncate performance_schema.events_statements_summary_by_digest");
            long before =
                    cluster.databases().get(0).column(Long.class, fenceReads).get(0);

            for (int i = 0; i < 50; i++) {
                cluster.update("update note set score = score + 1 where id = 2");
                assertThat(cluster.text("select score from note where id = 2")).isEqualTo(String.valueOf(i + 1));
            }

            // At most one for each connection that the pool has opened meanwhile.
            assertThat(cluster.databases().get(0).column(Long.class, fenceReads).get(0) - before)
                    .isLessThan(6);
        }
    }

    @Test
    void aTransactionThatOutlastsThePatienceIsCutOffAndCannotCommit() throws SQLException {
        try (var cluster = cluster(Engine.MYSQL, 2);
                Connection late = cluster.application().source().getConnection()) {
            Jdbc.update(late, "update note set score = 1 where id = 2");

            cluster.rebalance();

            assertThatThrownBy(() -> Jdbc.text(late, "select score from note where id = 1"))
                    .isInstanceOf(SQLTransactionRollbackException.class);
            assertThatThrownBy(late::commit).isInstanceOf(SQLException.class);
            assertThat(cluster.raw("select score from note where id = 2")).containsExactly("0");
        }
    }

    @Test
    void theFenceIsStillHeldAfterARollbackToASavepoint() throws SQLException {
        try (var cluster = cluster(Engine.MYSQL, 2)) {
            cluster.stopAt("Switching \\d");
            try (Connection writer = cluster.application().source().getConnection()) {
                Savepoint first = writer.setSavepoint();
                Jdbc.update(writer, "update note set score = 1 where id = 2");
                writer.rollback(first);
                Jdbc.text(writer, "select score from note where id = 2");
                Savepoint second = writer.setSavepoint();
                Jdbc.update(writer, "update note set score = 2 where id = 2");
                writer.rollback(second);

                assertThatThrownBy(() -> cluster.databases()
                                .get(0)
                                .execute("select * from snowshard_fence where name = 'map' for update nowait"))
                        .hasMessageContaining("NOWAIT");
            }
        }
    }

    @Test
    void anInstanceFinishesASwitchThatTheMoverDecidedAndDidNotPublish() {
        try (var cluster = cluster(Engine.MYSQL, 2)) {
            cluster.stopAt("Switching \\d");
            cluster.databases().get(0).execute("update snowshard_fence set version = version + 1 where name = 'map'");

            cluster.update("update note set score = 5 where id = 2");

            assertThat(cluster.databases().get(1).count("note where score = 5")).isOne();
            assertThat(cluster.text("select concat(count(*), ' ', sum(score)) from note"))
                    .isEqualTo("12 5");
            assertThat(cluster.resharding().cancel()).isFalse();
            assertThat(cluster.raw("select score from note where id = 2")).containsExactly("5");
        }
    }

    @Test
    void aSnapshotOfTheTargetFromBeforeTheSwitchIsNotUsedForTheMovedRows() throws SQLException {
        try (var cluster = cluster(Engine.MYSQL, 2)) {
            cluster.rebalance();
            Resharding back = cluster.resharding().withWeight("s1", 0);
            try (Connection reader = cluster.application().source().getConnection()) {
                reader.setReadOnly(true);
                assertThatThrownBy(() -> back.rebalance(progress -> {
                            if (progress.step().startsWith("Switching")) {
                                throw new Fixture.Stop();
                            }
                        }))
                        .isInstanceOf(Fixture.Stop.class);
                assertThat(Jdbc.text(reader, "select score from note where id = 1"))
                        .isEqualTo("0");
                cluster.databases()
                        .get(1)
                        .execute("update snowshard_fence set version = version + 1 where name = 'map'");

                assertThatThrownBy(() -> Jdbc.text(reader, "select score from note where id = 2"))
                        .isInstanceOf(SQLTransactionRollbackException.class)
                        .hasMessageContaining("Run the transaction again");
                reader.rollback();
                assertThat(Jdbc.text(reader, "select count(*) from note")).isEqualTo("12");
            }
        }
    }

    @Test
    void anInstanceWithTheOldSettingsStopsARebalanceUntilItFallsSilentAndThenSaysWhatItLacks() {
        try (var cluster = cluster(Engine.MYSQL, 2);
                Application old = cluster.start(cluster.databases().subList(0, 1))) {
            assertThatThrownBy(cluster::rebalance).hasMessageContainingAll("does not know shard s1", "Restart it");

            for (String event : List.of("insert", "update")) {
                cluster.databases()
                        .get(0)
                        .execute(
                                "create trigger mute_%1$s before %1$s on snowshard_instance for each row set new.seen = 0"
                                        .formatted(event));
            }
            cluster.databases().get(0).execute("update snowshard_instance set seen = 0");
            cluster.rebalance();

            assertThat(Fixture.text(old, "select score from note where id = 1")).isEqualTo("0");
            assertThat(Fixture.text(old, "select count(*) from tag")).isEqualTo("1");
            assertThatThrownBy(() -> Fixture.text(old, "select count(*) from note"))
                    .hasMessageContaining("needs shard s1, which is not in this instance's snowshard.shards");
        }
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void aMoveIsCancelledBeforeItsSwitch(Engine engine) {
        try (var cluster = cluster(engine, 2)) {
            cluster.stopAt("Comparing \\d");
            assertThat(cluster.databases().get(1).count("note")).isPositive();
            assertThat(cluster.resharding().verify()).singleElement().asString().contains("is under way");
            assertThat(cluster.resharding().status().shards())
                    .extracting(ClusterStatus.ShardStatus::rows)
                    .containsExactly(12L, 0L);
            var shards = new Shards(cluster.application().source(), (slot, slots) -> slot);
            assertThatThrownBy(() -> shards.onEach(shard -> cluster.text("select count(*) from note")))
                    .hasMessageContaining("Run it again afterwards");

            assertThat(cluster.resharding().cancel()).isTrue();

            assertThat(cluster.databases().get(1).count("note")).isZero();
            assertThat(shards.onEach(shard -> cluster.text("select count(*) from note")))
                    .isEqualTo(Map.of("s0", "12"));
            assertThat(cluster.resharding().verify()).isEmpty();
        }
    }

    @Test
    void aTransactionThatReadTheSourceBeforeTheSwitchNeitherWritesThereNorReadsTheRowAgainElsewhere()
            throws SQLException {
        try (var cluster = cluster(Engine.MYSQL, 2)) {
            cluster.stopAt("Switching \\d");
            try (Connection writer = cluster.application().source().getConnection();
                    Connection reader = cluster.application().source().getConnection()) {
                for (Connection early : List.of(writer, reader)) {
                    early.setReadOnly(true);
                    assertThat(Jdbc.text(early, "select score from note where id = 2"))
                            .isEqualTo("0");
                }
                cluster.databases()
                        .get(0)
                        .execute("update snowshard_fence set version = version + 1 where name = 'map'");
                cluster.update("update note set score = 5 where id = 2");
                writer.setReadOnly(false);

                assertThatThrownBy(() -> Jdbc.update(writer, "update note set score = 9 where id = 2"))
                        .isInstanceOf(SQLTransactionRollbackException.class);
                assertThat(Jdbc.text(reader, "select concat(count(*), ' ', sum(score)) from note"))
                        .isEqualTo("12 0");
            }
        }
    }

    @Test
    void aMoveToAShardThatIsLostForGoodIsCancelledWithoutIt() {
        try (var cluster = cluster(Engine.MYSQL, 2);
                var rest = new Application(
                        List.of(cluster.databases().get(0).dataSource()),
                        List.of(1),
                        cluster.application().settings().tables())) {
            cluster.stopAt("Switching \\d");
            assertThatThrownBy(rest::source).hasMessageContaining("run --snowshard.command=cancel without it");

            assertThat(new Resharding(rest.settings(), 0, Duration.ofSeconds(1)).cancel())
                    .isTrue();

            assertThat(Fixture.text(rest, "select count(*) from note")).isEqualTo("12");
            assertThat(cluster.databases()
                            .get(0)
                            .count("information_schema.triggers where trigger_schema = database()"))
                    .isZero();
        }
    }

    @Test
    void aMigrationMayNotChangeRowsOrRemoveATableDuringAMove() throws SQLException {
        try (var cluster = cluster(Engine.H2, 2)) {
            cluster.stopAt("Comparing \\d");
            assertThat(cluster.text("select count(*) from note")).isEqualTo("12");
            for (String sql :
                    List.of("update note set score = 1", "drop table note", "alter table tag rename to label")) {
                var migration = cluster.application().source().migrate("s0");
                try (Connection connection = cluster.application().source().getConnection()) {
                    assertThatThrownBy(() -> Jdbc.execute(connection, sql))
                            .hasMessageContaining("a rebalance is under way");
                }
                assertThatThrownBy(migration::close).isInstanceOf(StartRefusedException.class);
            }
        }
    }

    @Test
    void transactionsThatLoadAndThenUpdateARowNeverFailDuringAMove() throws SQLException {
        try (var cluster = cluster(Engine.MYSQL, 2)) {
            var moving = CompletableFuture.runAsync(cluster::rebalance);
            int updates = 0;
            for (; !moving.isDone(); updates++) {
                try (Connection connection = cluster.application().source().getConnection()) {
                    Jdbc.text(connection, "select concat(score, sleep(0.02)) from note where id = 2");
                    Jdbc.update(connection, "update note set score = score + 1 where id = 2");
                    connection.commit();
                }
            }
            moving.join();

            assertThat(cluster.raw("select score from note where id = 2")).containsExactly(String.valueOf(updates));
        }
    }

    @Test
    void theFirstMoveWaitsForInstancesThatUseTheOneDatabaseWithoutShards() {
        try (var cluster = cluster(Engine.H2, 2)) {
            Database home = cluster.databases().get(0);
            home.execute(
                    "create table snowshard_lease (token varchar(36), holder varchar(255), reserved_until bigint)",
                    "insert into snowshard_lease values ('held', '7@old', " + Long.MAX_VALUE + ")");

            assertThatThrownBy(cluster::rebalance)
                    .hasMessageContaining("[7@old] lease ids from the home shard without routing");

            home.execute("update snowshard_lease set token = ''");
            cluster.rebalance();
            assertThat(cluster.resharding().plan()).isEmpty();
        }
    }

    @Test
    void aSecondMoverTakesOverAndTheFirstCanDoNothingMore() {
        try (var cluster = cluster(Engine.MYSQL, 2)) {
            assertThatThrownBy(() -> cluster.rebalance("Comparing \\d", () -> {
                        cluster.rebalance();
                        cluster.update("update note set score = 3");
                    }))
                    .hasMessageContaining("has taken over");

            assertThat(cluster.raw("select score from note")).hasSize(12).containsOnly("3");
        }
    }

    @Test
    void aSchemaChangeDuringTheCopyStopsTheSwitch() {
        try (var cluster = cluster(Engine.MYSQL, 2)) {
            assertThatThrownBy(() -> cluster.rebalance("Switching \\d", () -> {
                        cluster.databases().forEach(shard -> shard.execute("alter table note add extra int"));
                        cluster.databases().get(0).execute("update note set extra = 1");
                    }))
                    .hasMessageContaining("schema of shard s0 changed");

            cluster.rebalance();
            assertThat(cluster.raw("select extra from note")).hasSize(12).containsOnly("1");
        }
    }

    @Test
    void itChecksFirstAndVerifyFindsWhatIsMisplaced() {
        try (var cluster = cluster(Engine.MYSQL, 2)) {
            Database spare = cluster.databases().get(1);
            assertThatThrownBy(() -> cluster.resharding().withWeight("s0", 0).plan())
                    .hasMessageContaining("home shard and cannot be retired");

            spare.execute("alter table note modify score bigint not null");
            assertThatThrownBy(cluster::rebalance)
                    .hasMessageContaining("s1 has [score bigint], where the home shard has [score int]");
            spare.execute(
                    "alter table note modify score int not null",
                    "create trigger audit before insert on note for each row set new.score = 0");
            assertThatThrownBy(cluster::rebalance)
                    .hasMessageContainingAll("Trigger audit", "IF @snowshard_moving IS NULL");
            spare.execute("drop trigger audit");

            spare.execute(
                    "create user mover identified by 'secret'", "grant select, insert, update, delete on *.* to mover");
            try (var limited = new Application(
                    cluster.databases().stream()
                            .map(shard -> new Database(shard.url(), "mover", "secret").dataSource())
                            .toList(),
                    List.of(1, 1),
                    List.of())) {
                var resharding = new Resharding(limited.settings(), 0, Duration.ofSeconds(1));
                for (String right : List.of("XA_RECOVER_ADMIN", "PROCESS", "CREATE, DROP, TRIGGER")) {
                    assertThatThrownBy(() -> resharding.rebalance(progress -> {}))
                            .hasMessageContainingAll("GRANT " + right, "TO 'mover'@'%'");
                    spare.execute("grant " + right + " on *.* to mover");
                }
                assertThatThrownBy(() -> resharding.rebalance(progress -> {}))
                        .hasMessageContaining("log_bin_trust_function_creators");
                assertThat(resharding.status().move()).isNull();
                spare.execute("set global log_bin_trust_function_creators = 1");
                resharding.rebalance(progress -> {});
            } finally {
                spare.execute("set global log_bin_trust_function_creators = 0");
            }

            spare.execute("insert into note values (1, 0)", "insert into tag values (2)");
            assertThat(cluster.resharding().verify())
                    .containsExactly(
                            "Shard s1 has 1 rows of note whose keys do not belong there.",
                            "The copy of tag on shard s1 differs from the home shard's.");
        }
    }
}
