package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.catalog.Table;
import dev.snowshard.sharding.internal.connection.Dialects;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.mysql.MySqlDialect;
import dev.snowshard.sharding.internal.placement.SlotMap;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.placement.Move;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A forum on three shards, as a planner sees it, with no database. */
final class ForumCatalog {

    private static final Dialect MYSQL = new MySqlDialect("ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES", "", false);

    private ForumCatalog() {}

    /** @param setting {@code mysql}, {@code h2}, or {@code moving} for MySQL while slot 0 is copied to s1 */
    static Planner planner(String setting) {
        boolean h2 = setting.equals("h2");
        String text = h2 ? "varchar(40)" : "varchar(40) utf8mb4_0900_ai_ci";
        List<Table> tables = List.of(
                table("member", "id bigint", "name " + text, "email " + text),
                table("board", "id bigint", "name " + text),
                table(
                        "post",
                        "id bigint",
                        "board_id bigint",
                        "author_id bigint",
                        "category_id bigint",
                        "title " + text,
                        "score int",
                        "price decimal(7,2)",
                        "status enum('DRAFT','OPEN')" + (h2 ? "" : " utf8mb4_0900_ai_ci"),
                        "created timestamp(6)",
                        "pinned bit(1)",
                        "weight float"),
                table("comment", "id bigint", "post_id bigint", "text " + text, "likes int"),
                table("category", "id bigint", "name " + text, "uses int"),
                table("notice", "id bigint counted", "post_id bigint", "text " + text),
                table("tag", "name varchar(4) utf8mb4_bin"),
                table("visit", "id bigint counted"));
        Map<String, TableRule> rules = Stream.of(
                        new TableRule("member", Strategy.MODULO, "id"),
                        new TableRule("board", Strategy.RING, "id"),
                        new TableRule("post", Strategy.RING, "board_id", "id", null),
                        new TableRule("comment", Strategy.MODULO, "post_id", "id", null),
                        new TableRule("category", Strategy.BROADCAST, null),
                        new TableRule("tag", Strategy.RING, "name"),
                        new TableRule("visit", Strategy.MODULO, "id"))
                .collect(Collectors.toMap(TableRule::table, rule -> rule));
        List<Schema.Program> programs = List.of(
                new Schema.Program("view", "hot_post", null, "select * from post where score > 9"),
                new Schema.Program("function", "twice", null, "return n * 2"));
        var topology = new Topology("s0", SlotMap.deal(Map.of("s0", 1, "s1", 1, "s2", 1), 6), rules);
        return new Planner(
                setting.equals("moving")
                        ? topology.begin(new Move("s0", "s1", List.of(0), Move.Phase.COPYING))
                        : topology,
                new Schema(
                        h2 ? Dialects.H2 : MYSQL,
                        tables.stream().collect(Collectors.toMap(Table::name, table -> table)),
                        programs));
    }

    /** Each column is its name, its type, and then its collation or the word {@code counted}. The first is the primary key. */
    private static Table table(String name, String... definitions) {
        List<Column> columns = Stream.of(definitions)
                .map(definition -> {
                    String[] words = (definition + " ").split(" ", -1);
                    return new Column(
                            words[0],
                            words[1],
                            words[2].contains("_") ? words[2] : null,
                            words[2].equals("counted"),
                            false,
                            false,
                            "");
                })
                .toList();
        return new Table(name, columns, List.of(columns.getFirst().name()), List.of(), List.of(), true);
    }
}
