package dev.snowshard.sharding.internal.rebalance;

import static dev.snowshard.sharding.internal.rebalance.Fixture.BEFORE_SWITCH;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What arrives on the target is what was on the source. */
class ContentsTest {
    private static TableRule modulo(String table, String key) {
        return new TableRule(table, Strategy.MODULO, key);
    }

    @Test
    void everyMySqlTypeArrivesUnchangedWhetherCopiedOrCaptured() {
        Map<String, String> columns = new LinkedHashMap<>();
        for (String pair : """
                tinyint(1)|-128
                smallint unsigned|65535
                int(8) zerofill|42
                bigint unsigned|18446744073709551615
                bigint|-9223372036854775808
                decimal(65,30)|-12345678901234567890123456789012345.123456789012345678901234567891
                float|1.2345678
                float(12,4)|1234.5678
                double|0.1e0 + 0.2e0
                double precision|4.9e-324
                bit(64)|x'ff00000000000001'
                bit(1)|1
                date|'0000-00-00'
                datetime(6)|'2026-03-29 02:30:00.000001'
                timestamp(6) null default current_timestamp(6) on update current_timestamp(6)|'2026-10-25 02:30:00.999999'
                time(6)|'-838:59:59.000000'
                year|0
                char(10)|' a '
                varchar(40)|'it''s \\\\ 😀 ; -- null '
                varchar(40) character set latin1|x'80e9ff'
                varchar(40) character set cp932|x'fa54'
                varchar(40) character set utf16|'😀é'
                text|''
                tinytext|concat('it''s \\\\ "; -- ', char(0, 10, 13, 26 using utf8mb4))
                varchar(9) collate utf8mb4_bin|'NULL'
                longtext|repeat('ж', 300000)
                binary(4)|x'00ff'
                varbinary(9)|x'005c27ff00'
                longblob|repeat(x'00ff', 1000)
                enum('2','1','')|'1'
                set('b','a')|'a,b'
                json|'{"a": [1, 2.5, "é\\\\"😀", null], "b": 9007199254740993}'
                point srid 4326|st_geomfromtext('point(10.123456789012345 20)', 4326)
                geometry|st_geomfromtext('linestring(0 0, 1 1)')
                int invisible|7""".lines().toList()) {
            columns.put(pair.substring(0, pair.indexOf('|')), pair.substring(pair.indexOf('|') + 1));
        }
        List<String> types = List.copyOf(columns.keySet());
        List<String> names =
                IntStream.range(0, types.size()).mapToObj(i -> "c" + i).toList();
        String ddl = IntStream.range(0, types.size())
                .mapToObj(i -> "c" + i + " " + types.get(i))
                .collect(joining(
                        ", ",
                        "create table `order` (id bigint auto_increment primary key, twice bigint as (c1 * 2) stored, ",
                        ")"));
        try (var cluster = new Fixture(Engine.MYSQL, 2, List.of(modulo("order", "id")), ddl)) {
            IntConsumer insert = id -> cluster.databases()
                    .get(0)
                    .execute(
                            "set sql_mode = 'NO_AUTO_VALUE_ON_ZERO'",
                            "insert into `order` (id, %s) values (%d, %s)"
                                    .formatted(String.join(", ", names), id, String.join(", ", columns.values())),
                            "insert into `order` (id, c14) values (%d, null)".formatted(id + 240));
            IntStream.of(0, 1, -2).forEach(insert);

            Database source = cluster.databases().get(0);
            Database target = cluster.databases().get(1);

            cluster.rebalance(BEFORE_SWITCH, () -> {
                IntStream.of(4, 5).forEach(insert);
                source.execute(
                        "create table kept like `order`",
                        "set sql_mode = 'NO_AUTO_VALUE_ON_ZERO'",
                        "insert into kept (id, %1$s) select id, %1$s from `order` where id %% 2 = 0"
                                .formatted(String.join(", ", names)));
            });

            assertThat(target.count("`order`")).isEqualTo(6);
            assertThat(source.count("`order`")).isEqualTo(4);
            String kept = source.column(String.class, "select database()").get(0) + ".kept";
            String equal = names.stream()
                    .map(name -> "cast(a.%1$s as binary) <=> cast(b.%1$s as binary)".formatted(name))
                    .collect(joining(" and "));
            assertThat(target.count("`order` a join " + kept
                            + " b using (id) where a.c6 <=> b.c6 and a.twice <=> b.twice and " + equal))
                    .isEqualTo(6);
        }
    }

    @Test
    void aTableThatMySqlTakesForEmptyIsNotScannedWholeForEachChunk() {
        String ddl = "create table item (id bigint primary key) stats_auto_recalc = 0";
        try (var cluster = new Fixture(Engine.MYSQL, 2, List.of(modulo("item", "id")), ddl)) {
            cluster.databases()
                    .get(0)
                    .execute("insert into item with recursive n (i) as"
                            + " (select 1 union all select i + 1 from n where i < 900) select i from n");
            List<String> access = new ArrayList<>();

            cluster.rebalance(
                    "Comparing \\d+ slots",
                    () -> cluster.databases()
                            .forEach(
                                    shard -> access.addAll(
                                            shard.column(
                                                    String.class,
                                                    "explain format = tree select id from item where id > 800 order by id limit 1 offset 9"))));

            assertThat(access).hasSize(2).allMatch(plan -> plan.contains("range scan"));
        }
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void textAndUuidKeysCompositeKeysAndTablesWithNoKeyMove(Engine engine) {
        boolean h2 = engine == Engine.H2;
        List<TableRule> rules = List.of(
                new TableRule("word", Strategy.RING, "text"),
                new TableRule("device", Strategy.RING, "id"),
                modulo("tag", "owner"),
                new TableRule("label", Strategy.BROADCAST, null));
        try (var cluster = new Fixture(
                engine,
                2,
                rules,
                "create table word (text varchar(20) " + (h2 ? "" : "character set latin1 collate latin1_bin")
                        + ", lang varchar(2), uses int, primary key (lang, text))",
                "create table device (id " + (h2 ? "uuid" : "binary(16)") + " primary key, data "
                        + (h2 ? "varchar(9) array" : "int") + ", photo blob, settings json)",
                "create table tag (owner bigint not null, name varchar(9))",
                "create table label (name varchar(9))")) {
            var random = new Random(1);
            for (int i = 0; i < 60; i++) {
                cluster.update("insert into word values (?, ?, 0)", "é'" + i, i % 2 == 0 ? "de" : "EN");
                byte[] id = new byte[16];
                random.nextBytes(id);
                cluster.update(
                        "insert into device values (?, ?, ?, ?)", id, h2 ? new String[] {"a,'", null} : 1, id, "1");
                cluster.update("insert into tag values (?, 'same'), (?, 'same'), (?, null)", i - 30, i - 30, i - 30);
            }
            cluster.update("insert into label values ('a'), ('a'), (null)");
            List<String> queries = List.of(
                    "select concat(text, lang, uses) from word",
                    "select concat(owner, name) from tag",
                    h2
                            ? "select concat(id, data[1], rawtohex(cast(photo as varbinary)), settings) from device"
                            : "select hex(concat(id, photo)) from device");
            List<List<String>> before = queries.stream().map(cluster::raw).toList();

            // The limit makes the chunks small, so that their bounds are tried.
            cluster.resharding().withRate(h2 ? 0 : 100).rebalance(progress -> {});

            assertThat(queries.stream().map(cluster::raw).toList()).isEqualTo(before);
            assertThat(cluster.resharding().verify()).isEmpty();
            assertThat(List.of("word", "device", "tag", "label"))
                    .allMatch(table -> cluster.databases().get(1).count(table) > 2);
        }
    }

    @Test
    void cascadesAndSwappedUniqueValuesDuringTheMoveReachTheTarget() {
        List<TableRule> rules = List.of(
                modulo("board", "id"),
                modulo("post", "board_id"),
                modulo("reply", "board_id"),
                new TableRule("category", Strategy.BROADCAST, null));
        try (var cluster = new Fixture(
                Engine.MYSQL,
                2,
                rules,
                "create table category (code varchar(9) primary key)",
                "create table board (id int primary key)",
                """
                create table post (board_id int, id int, place int, category varchar(9), primary key (board_id, id),
                  unique (board_id, place), foreign key (board_id) references board (id) on delete cascade,
                  foreign key (category) references category (code) on delete set null on update cascade)""",
                """
                create table reply (board_id int, id int, post_id int, parent_id int, primary key (board_id, id),
                  foreign key (board_id, post_id) references post (board_id, id) on delete cascade on update cascade,
                  foreign key (board_id, parent_id) references reply (board_id, id) on delete cascade)""")) {
            cluster.update("insert into category values ('news'), ('old')");
            for (int board = 0; board < 12; board++) {
                cluster.update("insert into board values (?)", board);
                cluster.update("insert into post values (?, 1, 1, 'news'), (?, 2, 2, 'old')", board, board);
                cluster.update(
                        "insert into reply values (?, 1, 1, null), (?, 2, 2, 1), (?, 3, 2, 2), (?, 4, 2, null)",
                        board,
                        board,
                        board,
                        board);
            }
            List<String> queries = List.of(
                    "select id from board",
                    "select concat_ws(' ', board_id, id, place, category) from post",
                    "select concat_ws(' ', board_id, id, post_id) from reply");
            List<List<String>> atTheSwitch = new ArrayList<>();

            cluster.rebalance(BEFORE_SWITCH, () -> {
                cluster.update("delete from board where id in (0, 1, 2)");
                cluster.update("insert into board values (2)");
                cluster.update("delete from reply where board_id = 4 and id = 1");
                cluster.update("update post set id = 9 where board_id = 6 and id = 2");
                cluster.update("update post set place = 3 - place + 10 where board_id = 8");
                cluster.update("update post set place = place - 10 where board_id = 8");
                cluster.update("update category set code = 'NEWS' where code = 'news'");
                cluster.update("delete from category where code = 'old'");
                queries.forEach(sql -> atTheSwitch.add(cluster.databases().get(0).column(String.class, sql).stream()
                        .sorted()
                        .toList()));
            });

            assertThat(queries.stream().map(cluster::raw).toList()).isEqualTo(atTheSwitch);
            assertThat(cluster.databases().get(1).count("reply")).isEqualTo(13);
            assertThat(cluster.raw(
                            "select trigger_name from information_schema.triggers where trigger_schema = database()"))
                    .isEmpty();
        }
    }

    @Test
    void aCopyThatWasTamperedWithIsMendedAndOneThatCannotMatchStopsTheMove() {
        try (var cluster = new Fixture(
                Engine.MYSQL,
                2,
                List.of(modulo("note", "id")),
                "create table note (id int primary key, text varchar(9))")) {
            Database target = cluster.databases().get(1);
            cluster.update("insert into note values (1, 'a'), (2, 'b'), (4, 'c')");

            assertThatThrownBy(
                            () -> cluster.rebalance(
                                    "Comparing \\d",
                                    () -> target.execute(
                                            "update note set text = 'x' where id = 2",
                                            "insert into note values (6, 'ghost')",
                                            "create trigger shout before insert on note for each row set new.text = upper(new.text)")))
                    .hasMessageContaining("Rows of note read differently on shard s1");
            assertThat(cluster.databases().get(0).count("note")).isEqualTo(3);
            assertThat(cluster.text("select count(*) from note")).isEqualTo("3");

            target.execute("drop trigger shout");
            cluster.rebalance();
            assertThat(target.column(String.class, "select text from note order by id"))
                    .containsExactly("b", "c");
        }
    }

    @Test
    void aRowIsNeverOverwrittenByAnotherWithItsPrimaryKey() {
        try (var cluster = new Fixture(
                Engine.MYSQL,
                3,
                List.of(modulo("note", "box")),
                "create table note (id int primary key, box int not null)")) {
            cluster.update("insert into note values (7, 0), (7, 1)");

            assertThatThrownBy(cluster::rebalance).hasMessageContaining("has the same primary key as another row");

            assertThat(cluster.text("select sum(box + 10) from note")).isEqualTo("21");
        }
    }
}
