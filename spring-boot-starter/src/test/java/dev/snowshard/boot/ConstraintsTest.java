package dev.snowshard.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.boot.forum.Forum;
import dev.snowshard.boot.forum.Member;
import dev.snowshard.boot.forum.Notice;
import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.Item;
import dev.snowshard.boot.support.Running;
import dev.snowshard.id.SnowflakeId;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.OneToMany;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.dao.DataIntegrityViolationException;

/** Mappings and schemas that shards cannot honour refuse the start. */
@ParameterizedClass
@EnumSource(Engine.class)
class ConstraintsTest {
    private final Engine engine;
    private final App app;

    ConstraintsTest(Engine engine) {
        this.engine = engine;
        app = App.sharded(engine, 2);
    }

    @Entity(name = "Account")
    static class Account {
        @Id
        @SnowflakeId
        Long id;

        @Column(unique = true)
        String email;
    }

    @Entity(name = "Basket")
    static class Basket {
        @Id
        @SnowflakeId
        Long id;

        @OneToMany
        @JoinColumn(name = "basket_id")
        List<Line> lines;
    }

    @Entity(name = "Line")
    static class Line {
        @Id
        @SnowflakeId
        Long id;
    }

    @Entity(name = "Club")
    static class Club {
        @Id
        @SnowflakeId
        Long id;

        @ManyToMany
        Set<Member> members;
    }

    @Entity(name = "Product")
    static class Product {
        @Id
        String sku;

        long shopId;
    }

    @Test
    void identityIsRefusedOnShardedAndBroadcastTables() {
        app.entities(Notice.class);

        assertThat(app.rule("notice", "modulo").refusal()).contains("Notice", "IDENTITY", "@SnowflakeId");
        assertThat(app.rule("notice", "broadcast").refusal()).contains("Notice", "IDENTITY", "@SnowflakeId");
    }

    @Test
    void aKeyThatAOneWayCollectionFillsIsRefused() {
        app.entities(Basket.class, Line.class).rule("basket", "modulo").rule("line", "modulo", "basket_id");

        assertThat(app.refusal()).contains("Line", "basket_id", "one-way @OneToMany", "mappedBy");
    }

    @Test
    void aMappedForeignKeyAcrossShardsIsRefusedUntilItIsOmitted() {
        assertThat(Forum.on(app).unset("snowshard.cross-shard").refusal())
                .contains("post[author_id] to member", "snowshard.cross-shard-foreign-keys: omit")
                .doesNotContain("comment[", "to category");

        try (Running running = Forum.on(app).start()) {
            for (int id : List.of(1, 2)) {
                assertThatThrownBy(
                                () -> running.jdbc().update("insert into comment (id, post_id) values (?, ?)", id, id))
                        .isInstanceOf(DataIntegrityViolationException.class);
            }
        }
    }

    @Test
    void aJoinTableToRowsElsewhereIsRefused() {
        app.entities(Club.class, Member.class).rule("club", "modulo").rule("member", "modulo");

        assertThat(app.refusal()).contains("Club.members", "Map club_members as an entity");
    }

    @Test
    void mappedUniquenessThatNoShardCanEnforceIsRefusedBeforeAnyDdl() {
        assertThat(app.entities(Account.class).rule("account", "modulo").refusal())
                .contains("account[email]", "table of their own");
        assertThatThrownBy(() -> app.counts("account")).isInstanceOf(IllegalStateException.class);
        assertThat(App.sharded(engine, 2)
                        .entities(Product.class)
                        .rule("product", "ring", "shop_id")
                        .refusal())
                .contains("assigned primary key", "product[sku]");
    }

    @Test
    void theRealSchemaOfEveryShardIsChecked() {
        Item.on(app).onEveryShard(Item.TABLE, "create table shop (id bigint primary key)");
        Database last = app.shard("s1");

        last.execute("alter table item add constraint one_name unique (name)");
        assertThat(app.refusal())
                .containsIgnoringCase("one_name")
                .contains("a table of their own", "unique for each shop_id");
        last.execute(
                "alter table item drop constraint one_name",
                "alter table item add constraint in_shop foreign key (shop_id) references shop (id)");
        assertThat(app.refusal())
                .contains("On shard s1", "to shop cannot be enforced")
                .containsIgnoringCase("drop constraint in_shop");
        assertThat(app.rule("shop", "modulo").refusal()).contains("cannot be enforced");

        last.execute("alter table item add constraint name_in_shop unique (shop_id, name)");
        try (Running running = app.rule("shop", "ring").start()) {
            assertThat(running.shards().names()).hasSize(2);
        }
    }

    @Test
    void aKeyMustCompareAsItIsHashed() {
        String folding = engine == Engine.H2 ? "varchar_ignorecase(40)" : "varchar(40)";
        app.onEveryShard("create table tag (name " + folding + " primary key, born date)");

        assertThat(app.rule("tag", "ring").refusal()).contains("tag.name", "'Ann' can equal 'ann'", "utf8mb4_bin");
        assertThat(app.rule("tag", "modulo").refusal()).contains("modulo needs whole numbers");
        assertThat(app.rule("tag", "ring", "born").refusal()).containsIgnoringCase("has type date");
    }

    @Test
    void aBroadcastColumnThatEachCopyWouldFillIsRefused() {
        app.onEveryShard("create table tag (id int primary key, born timestamp default current_timestamp)");

        assertThat(app.rule("tag", "broadcast").refusal()).contains("tag.born", "current_timestamp");
    }

    @Test
    void aTriggerThatWritesElsewhereIsRefused() {
        org.junit.jupiter.api.Assumptions.assumeTrue(engine == Engine.MYSQL, "H2's triggers are Java classes");
        Item.on(app)
                .onEveryShard(
                        Item.TABLE,
                        "create table audit (id bigint)",
                        "create trigger audited after insert on item for each row insert into audit values (new.id)");

        assertThat(app.refusal()).contains("trigger audited on item runs 'insert into audit");
    }
}
