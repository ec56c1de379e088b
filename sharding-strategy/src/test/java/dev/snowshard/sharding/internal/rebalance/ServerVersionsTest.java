package dev.snowshard.sharding.internal.rebalance;

import static dev.snowshard.sharding.internal.rebalance.Fixture.BEFORE_SWITCH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.startup.Startup;
import dev.snowshard.sharding.move.RebalanceException;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import dev.snowshard.testing.MySqlProcess;
import dev.snowshard.testing.MySqlServer;
import dev.snowshard.testing.Programs;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** MySQL 8.4 has MD5 built in, and the newest MySQL 9 only in a component. */
class ServerVersionsTest {
    private static final String ITEM = "create table item (id bigint primary key, n int not null)";

    private static Fixture items(MySqlProcess server, Strategy strategy) {
        var cluster = new Fixture(
                IntStream.range(0, 3)
                        .mapToObj(i -> server.createDatabase(strategy + "_" + i))
                        .toList(),
                List.of(new TableRule("item", strategy, "id")),
                ITEM);
        IntStream.range(0, 30).forEach(id -> cluster.update("insert into item values (?, 0)", id));
        return cluster;
    }

    @Test
    void mySql8FindsRingKeysWhereJavaPutsThem() throws SQLException {
        RingKeys.assertFoundInTheirSlots(Engine.MYSQL.newDatabase());
    }

    @Test
    void aStartAndAMoverHoldTheLocksThatEarlierReleasesAskFor() throws SQLException {
        Database first = MySqlServer.shared().createDatabase("Größe");
        String held = "select is_used_lock(concat('%s:', md5(database()))) is not null";
        try (var cluster = new Fixture(
                List.of(first, Engine.MYSQL.newDatabase()),
                List.of(new TableRule("item", Strategy.MODULO, "id")),
                ITEM)) {
            try (var start = new Startup(cluster.application().settings())) {
                start.finish();
                assertThat(first.column(Boolean.class, held.formatted("snowshard")))
                        .containsExactly(true);
            }
            cluster.rebalance(
                    BEFORE_SWITCH,
                    () -> assertThat(first.column(Boolean.class, held.formatted("snowshard-mover")))
                            .containsExactly(true));
        }
    }

    @Test
    void mySql9NeedsTheHashingComponentOnlyToMoveRowsOnTheRing() throws SQLException {
        try (var server = new MySqlProcess(Programs.require("mysqld-9"), MySqlServer.OPTIONS);
                var modulo = items(server, Strategy.MODULO);
                var ring = items(server, Strategy.RING)) {
            try (Connection connection = ring.application().source().getConnection()) {
                Jdbc.update(connection, "update item set n = 1");
                connection.commit();
            }
            assertThat(ring.databases().subList(0, 2)).allMatch(shard -> shard.count("item where n = 1") > 0);
            assertThat(ring.text("select sum(n) from item")).isEqualTo("30");

            assertThatThrownBy(ring::rebalance)
                    .isInstanceOf(RebalanceException.class)
                    .hasMessageMatching("Shard s[01] has no MD5 function.*\\[item].*")
                    .hasMessageEndingWith("INSTALL COMPONENT 'file://component_classic_hashing'");
            assertThat(ring.raw("select version from snowshard_fence")).containsOnly("0");

            rebalanceUnderWrites(modulo);

            server.root().execute("install component 'file://component_classic_hashing'");
            RingKeys.assertFoundInTheirSlots(server.createDatabase("samples"));
            rebalanceUnderWrites(ring);
        }
    }

    private static void rebalanceUnderWrites(Fixture cluster) {
        long before = Long.parseLong(cluster.text("select sum(n) from item"));
        var writer = new Writer(round -> {
            Writer.persist(cluster, "insert into item values (?, 0)", round + 30);
            Writer.persist(cluster, "update item set n = n + 1 where id = ?", round);
            assertThat(cluster.text("select count(*) from item")).isEqualTo(String.valueOf(round + 31));
        });
        try (writer) {
            cluster.rebalance(BEFORE_SWITCH, writer::awaitRound);
        }

        assertThat(cluster.raw("select id from item"))
                .hasSize(30 + writer.rounds())
                .doesNotHaveDuplicates();
        assertThat(cluster.text("select sum(n) from item")).isEqualTo(String.valueOf(before + writer.rounds()));
        assertThat(cluster.databases().get(2).count("item")).isPositive();
        assertThat(cluster.resharding().verify()).isEmpty();
    }
}
