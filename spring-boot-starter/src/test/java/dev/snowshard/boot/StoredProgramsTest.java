package dev.snowshard.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.JdbcTwins;
import dev.snowshard.boot.support.Running;
import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.connection.Dialects;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.planner.TriggerProof;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** SQL that runs inside each shard needs the same proof as any other statement. */
class StoredProgramsTest {

    static final String[] TABLES = {
        "create table member (id bigint primary key, posts int not null default 0)",
        "create table post (id bigint primary key, author_id bigint, title varchar(40), replies int not null default 0)",
        "create table reply (post_id bigint not null, n int not null, primary key (post_id, n))",
        "create table colour (id int primary key, name varchar(40))",
        "create table shade (id int primary key)",
        "create table setting (name varchar(40))"
    };

    static App forum(Engine engine) {
        return App.sharded(engine, 3)
                .rule("member", "modulo")
                .rule("post", "modulo")
                .rule("reply", "modulo", "post_id")
                .rule("colour", "broadcast")
                .rule("shade", "broadcast");
    }

    @Test
    void triggersThatKeepToTheirRowsSlotActAsOnOneDatabase() {
        String[] schema = Stream.concat(
                        Stream.of(TABLES),
                        Stream.of(
                                "create trigger counted after insert on reply for each row update post set replies = replies + 1 where id = new.post_id",
                                """
                create trigger numbered before insert on reply for each row begin
                  declare highest int;
                  select coalesce(max(n), 0) into highest from reply where post_id = new.post_id;
                  if exists (select 1 from colour where name = 'it''s; update member') or highest >= 0 then set new.n = highest + 1; end if;
                end""",
                                "create trigger farewell after delete on member for each row insert into reply (post_id, n) values (old.id, 0)",
                                "create trigger copied after insert on colour for each row if @snowshard_moving is null then insert into shade values (new.id); end if"))
                .toArray(String[]::new);
        try (var twins = new JdbcTwins(forum(Engine.MYSQL), schema)) {
            Stream.of(
                            "insert into colour values (1, 'red')",
                            "insert into post (id) values (1), (2), (3)",
                            "insert into member (id) values (2)",
                            "insert into reply values (1, 0), (2, 0), (1, 0), (3, 0)",
                            "delete from member",
                            "select * from post order by id",
                            "select * from reply order by 1, 2",
                            "select * from shade")
                    .forEach(twins::fill);

            twins.app()
                    .onEveryShard(
                            "create trigger late after insert on post for each row update member set posts = posts + 1 where id = new.author_id",
                            "create procedure recolour() update colour set name = 'blue'",
                            "create procedure retitle() update post set title = 'x'");
            assertThat(Running.refusal(() -> twins.running()
                            .shards()
                            .onEach(_ -> twins.running().jdbc().update("call recolour()"))))
                    .contains("procedure recolour uses colour");
            assertThat(twins.refusal("insert into post (id, author_id) values (9, 1)"))
                    .contains("trigger late on post");
            twins.running().shards().onEach(_ -> twins.running().jdbc().update("call retitle()"));
            assertThat(twins.app().counts("post where title = 'x'")).containsOnly(1L);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            after insert on post for each row update member set posts = posts + 1 where id = new.author_id | can be on another shard
            after insert on post for each row update member set posts = posts + 1 where id = 1 | can be on another shard
            after insert on post for each row update member set posts = 1 where id = new.id + 1 | can be on another shard
            before insert on post for each row set new.replies = (select count(*) from post) | can be on another shard
            before insert on post for each row begin set new.title = 'it''s'; delete from member; set new.title = 'it''s'; end | can be on another shard
            before insert on post for each row begin declare id int; delete from member where id = new.id; end | hides a key
            before insert on post for each row set new.title = 'x', new.id = 5 | sets a row's key
            after insert on post for each row update colour set name = 'x' | placed otherwise
            after insert on post for each row insert into setting values ('x') | placed otherwise
            after insert on setting for each row delete from colour | placed otherwise
            after insert on colour for each row delete from post | placed otherwise
            before insert on colour for each row set new.name = `uuid`() | would differ between copies
            after insert on post for each row call count_post(new.author_id) | through procedure count_post
            """)
    void aTriggerThatCouldReachAnotherShardIsFaulted(String definition, String reason) throws SQLException {
        Database database = Engine.MYSQL.newDatabase();
        database.execute(TABLES);
        database.execute(
                "create procedure count_post(author bigint) update member set posts = posts + 1 where id = author",
                "create trigger unsafe " + definition);
        Map<String, TableRule> rules = Stream.of(
                        new TableRule("member", Strategy.MODULO, "id"),
                        new TableRule("post", Strategy.MODULO, "id"),
                        new TableRule("colour", Strategy.BROADCAST, null))
                .collect(Collectors.toMap(TableRule::table, rule -> rule));
        try (Connection connection = database.connect()) {
            Schema schema = Schema.read(connection, Dialects.of("s0", connection));
            assertThat(schema.programs().stream()
                            .filter(program -> program.table() != null)
                            .flatMap(trigger -> new TriggerProof(schema, rules).faultOf(trigger).stream()))
                    .singleElement()
                    .asString()
                    .contains(reason);
        }
    }

    @Test
    void suchATriggerOrAnEventRefusesTheStart() {
        App app = forum(Engine.MYSQL)
                .onEveryShard(TABLES)
                .onEveryShard(
                        "create trigger counted after insert on post for each row update member set posts = posts + 1 where id = new.author_id");
        assertThat(app.refusal())
                .contains("trigger counted on post", "can be on another shard", "do its work in the application");
        app.onEveryShard(
                "drop trigger counted",
                "create event sweep on schedule every 1 day starts '2037-01-01' do delete from post where title = 'old'");
        assertThat(app.refusal()).contains("event sweep uses [post]", "@Scheduled");
    }
}
