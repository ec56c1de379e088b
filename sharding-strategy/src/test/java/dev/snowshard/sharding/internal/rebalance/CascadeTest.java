package dev.snowshard.sharding.internal.rebalance;

import static dev.snowshard.sharding.internal.rebalance.Fixture.BEFORE_SWITCH;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.snowshard.sharding.internal.connection.Fence;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Cascades during a move. The even boards go from the first shard to the second. */
class CascadeTest {
    private static final int BOARDS = 8;
    private static final String ROWS = """
            select concat_ws(' ', 'post', board, id, slug, category, views) from post
            union all select concat_ws(' ', 'comment', board, id, post) from comment
            union all select concat_ws(' ', 'vote', board, id, comment) from vote
            union all select concat_ws(' ', 'link', board, id, slug, category) from link""";

    private final List<CompletableFuture<?>> background = new ArrayList<>();

    private static Fixture forum() {
        List<TableRule> rules = new ArrayList<>(List.of(new TableRule("category", Strategy.BROADCAST, null)));
        List.of("post", "comment", "vote", "link")
                .forEach(table -> rules.add(new TableRule(table, Strategy.MODULO, "board")));
        var cluster = new Fixture(
                Engine.MYSQL,
                2,
                rules,
                "create table category (id int primary key, code int unique)",
                """
                create table post (board int, id int, slug varchar(9), category int, views int default 0,
                  primary key (board, id), unique (board, slug),
                  foreign key (category) references category (code) on delete cascade)""",
                """
                create table comment (board int, id int, post int, primary key (board, id),
                  foreign key (board, post) references post (board, id) on delete cascade)""",
                """
                create table vote (board int, id int, comment int, primary key (board, id),
                  foreign key (board, comment) references comment (board, id) on delete cascade)""",
                """
                create table link (board int, id int, slug varchar(9), category int, primary key (board, id),
                  foreign key (category) references category (code) on delete set null,
                  foreign key (board, slug) references post (board, slug) on delete cascade on update cascade)""");
        cluster.update("insert into category values (0, 0), (1, 1)");
        cluster.update(onEachBoard("post", "1, 'a', 0, 0"));
        cluster.update(onEachBoard("comment", "1, 1"));
        cluster.update(onEachBoard("vote", "1, 1"));
        cluster.update(onEachBoard("link", "1, 'a', null"));
        return cluster;
    }

    private static String onEachBoard(String table, String values) {
        return IntStream.range(0, BOARDS)
                .mapToObj(board -> "(" + board + ", " + values + ")")
                .collect(joining(", ", "insert into " + table + " values ", ""));
    }

    private static List<String> rowsOn(Database shard) {
        return shard.column(String.class, ROWS);
    }

    private void inBackground(Jdbc.Step step) {
        background.add(CompletableFuture.runAsync(() -> unchecked(step), task -> new Thread(task).start()));
    }

    private static void unchecked(Jdbc.Step step) {
        try {
            step.run();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Test
    void rowsBelowAnOutdatedCopyOutliveItsCascadeThoughTheFirstRepairFails() throws SQLException {
        try (var cluster = forum();
                Connection rival = cluster.databases().get(1).connect()) {
            Database target = cluster.databases().get(1);
            List<String> expected = new ArrayList<>();

            cluster.rebalance(BEFORE_SWITCH, () -> {
                cluster.update("update post set category = 1");
                cluster.update("delete from category where id = 0");
                assertThat(target.count("vote")).isZero();
                expected.addAll(rowsOn(cluster.databases().get(0)));
                // A grandchild's key stays locked until the mover has waited for it in vain.
                unchecked(() -> {
                    rival.setAutoCommit(false);
                    Jdbc.execute(rival, "set foreign_key_checks = 0");
                    Jdbc.execute(rival, "insert into vote values (2, 1, 1)");
                });
                inBackground(() -> {
                    String waits = "performance_schema.data_locks where object_schema = database()"
                            + " and lock_status = 'WAITING'";
                    await().until(() -> target.count(waits) > 0);
                    await().until(() -> target.count(waits) == 0);
                    rival.rollback();
                });
            });

            assertThat(cluster.raw(ROWS)).hasSize(4 * BOARDS).containsExactlyInAnyOrderElementsOf(expected);
            background.forEach(CompletableFuture::join);
        }
    }

    @Test
    void anOrdinaryUpdateOfAParentLeavesItsChildrenAlone() {
        try (var cluster = forum()) {
            Database target = cluster.databases().get(1);
            String work = "select sum(count_star) from performance_schema.table_io_waits_summary_by_table"
                    + " where object_schema = database() and object_name in ('comment', 'vote', 'link')";
            List<Long> before = new ArrayList<>();

            cluster.rebalance(BEFORE_SWITCH, () -> {
                cluster.update("update post set views = 7");
                before.addAll(target.column(Long.class, work));
            });

            assertThat(target.column(Long.class, work)).isEqualTo(before).doesNotContain(0L);
            assertThat(target.count("post where views = 7")).isEqualTo(BOARDS / 2);
        }
    }

    @Test
    void rowsThatJoinACascadeLateUnderReadCommittedLeaveNoOrphan() throws SQLException {
        try (var cluster = forum();
                Connection brake = cluster.databases().get(0).connect()) {
            Database source = cluster.databases().get(0);
            Database target = cluster.databases().get(1);
            cluster.update("insert into category values (2, 2)");
            Jdbc.text(brake, "select get_lock(database(), 0)");

            cluster.rebalance(BEFORE_SWITCH, () -> {
                // These fire after the capture's triggers, and before the cascades.
                for (String parent : List.of("post", "category")) {
                    source.execute("create trigger brake_%1$s before delete on %1$s for each row".formatted(parent)
                            + " do get_lock(database(), 20), release_lock(database())");
                }
                target.execute("delete from category where id > 0");
                commitLater(source, "delete from category where id = 1");
                commitLater(source, "delete from category where id = 2");
                commitLater(source, "delete from post where board = 2 and id = 1");
                commitLater(
                        source,
                        "delete from post where board = 4 and id = 1",
                        "insert into post values (4, 1, 'a', 0, 0)");
                String braked = "performance_schema.processlist where db = database() and state = 'User lock'";
                await().until(() -> source.count(braked) == 4);
                source.execute(
                        "insert into post values (0, 9, 'z', 1, 0)",
                        "insert into link values (2, 9, 'a', null), (4, 9, 'a', null), (6, 9, 'a', 2)");
                inBackground(() -> {
                    await().pollInterval(Duration.ofMillis(10))
                            .until(() -> target.count("link where id = 9") + target.count("post where id = 9") == 4);
                    Jdbc.text(brake, "select release_lock(database())");
                });
            });

            background.forEach(CompletableFuture::join);
            assertThat(rowsOn(target))
                    .filteredOn(row -> row.matches("\\w+ (\\d 9|[24]) .*"))
                    .containsExactlyInAnyOrder("post 4 1 a 0 0", "link 6 9 a");
        }
    }

    /** Holds the fence, as an application's transaction does. */
    private void commitLater(Database shard, String... statements) {
        inBackground(() -> {
            try (Connection connection = shard.connect()) {
                connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
                connection.setAutoCommit(false);
                Fence.check(connection, Long.MAX_VALUE, true);
                for (String sql : statements) {
                    Jdbc.execute(connection, sql);
                }
                connection.commit();
            }
        });
    }

    @Test
    void writersThatKeepReplacingCategoriesLoseNoRow() {
        try (var cluster = forum()) {
            var editor = new Writer(round -> {
                Writer.persist(cluster, "insert into category values (?, ?)", round + 2, round + 2);
                Writer.persist(cluster, "update post set category = ?", round + 2);
                Writer.persist(cluster, "delete from category where id < ?", round + 2);
            });
            var reader = new Writer(round -> {
                Writer.persist(cluster, "insert into comment values (?, ?, 1)", round % BOARDS, round + 2);
                Writer.persist(cluster, "insert into vote values (?, ?, ?)", round % BOARDS, round + 2, round + 2);
            });

            try (editor;
                    reader) {
                cluster.rebalance(BEFORE_SWITCH, editor::awaitRound);
            }

            List<String> expected = new ArrayList<>();
            for (int board = 0; board < BOARDS; board++) {
                expected.add("post %d 1 a %d 0".formatted(board, editor.rounds() + 1));
                expected.addAll(
                        List.of("comment " + board + " 1 1", "vote " + board + " 1 1", "link " + board + " 1 a"));
            }
            for (int round = 0; round < reader.rounds(); round++) {
                expected.add("comment %d %d 1".formatted(round % BOARDS, round + 2));
                expected.add("vote %d %d %2$d".formatted(round % BOARDS, round + 2));
            }
            assertThat(cluster.raw(ROWS)).containsExactlyInAnyOrderElementsOf(expected);
            assertThat(cluster.resharding().verify()).isEmpty();
        }
    }
}
