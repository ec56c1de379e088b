package dev.snowshard.boot;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.JdbcTwins;
import dev.snowshard.boot.support.Running;
import dev.snowshard.testing.Engine;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Results and statements that are far larger than a page. */
class LargeResultsTest {

    private static final String TABLE =
            "create table page (id bigint primary key, n int, at datetime(3), body mediumtext)";

    @ParameterizedTest
    @ValueSource(strings = {"", "?useServerPrepStmts=true"})
    void rowsThatWentThroughTheFileAreTheSameAndLeaveTheirConnectionsFree(String urlOptions) {
        try (var twins =
                new JdbcTwins(App.sharded(Engine.MYSQL, 3).rule("page", "modulo"), urlOptions, new String[] {TABLE})) {
            twins.fill(IntStream.range(0, 90)
                    .mapToObj(id -> "(%1$d, nullif(%1$d %% 4, 0), '2026-01-01 10:00:00.%1$d', repeat('é%1$d', 30000))"
                            .formatted(id))
                    .collect(joining(", ", "insert into page values ", "")));
            twins.assertSame("reads and writes inside a result", connection -> {
                connection.setAutoCommit(false);
                List<Object> seen = new ArrayList<>();
                try (ResultSet rows = connection
                        .prepareStatement("select * from page order by n desc, id")
                        .executeQuery()) {
                    while (rows.next()) {
                        JdbcTwins.run(connection, "update page set n = 9 where id = ?", 89 - rows.getLong("id"));
                        seen.add(Arrays.asList(
                                rows.getObject("n"),
                                rows.getTimestamp("at"),
                                rows.getString("body").hashCode(),
                                JdbcTwins.run(connection, "select count(*) from page where n = 9")));
                    }
                }
                return seen;
            });
        }
    }

    @Test
    void seventyThousandIdsAreFoundAtOnce() {
        try (var twins = new JdbcTwins(App.sharded(Engine.MYSQL, 3).rule("page", "modulo"), TABLE)) {
            twins.fill("insert into page (id) values (1), (2), (3), (69999), (70000)");
            twins.fill(
                    "select id from page where id in (" + "?,".repeat(69_999) + "?) order by id",
                    LongStream.range(0, 70_000).boxed().toArray());
        }
    }

    /** The soak profile's heap is 256 MB, and these rows are three times that. */
    @Test
    @Tag("soak")
    void wideRowsStreamInASmallHeap() {
        App app = App.sharded(Engine.MYSQL, 4).rule("page", "modulo").onEveryShard(TABLE);
        try (Running running = app.start()) {
            IntStream.range(0, 6_000)
                    .forEach(id ->
                            running.jdbc().update("insert into page (id, body) values (?, repeat('x', 131072))", id));
            try (Stream<Integer> lengths = running.jdbc()
                    .queryForStream(
                            "select body from page order by id",
                            (row, _) -> row.getString(1).length())) {
                assertThat(lengths.mapToLong(length -> length).sum()).isEqualTo(6_000L * 131_072);
            }
        }
    }
}
