package dev.snowshard.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.boot.forum.Category;
import dev.snowshard.boot.forum.Member;
import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.Running;
import dev.snowshard.id.SnowflakeId;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.testing.Engine;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.Lob;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MapsId;
import jakarta.persistence.OneToOne;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.SecondaryTable;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.dao.OptimisticLockingFailureException;

/** JPA's mappings need nothing but {@code @SnowflakeId} and a rule for the entity's own table. */
@ParameterizedClass
@EnumSource(Engine.class)
class MappingsTest {
    private static App app;
    private static Running running;

    @org.junit.jupiter.params.Parameter
    Engine engine;

    enum Colour {
        RED,
        BLUE
    }

    @Embeddable
    record Link(String label, String url) {}

    @Entity(name = "Article")
    @SecondaryTable(name = "article_extra")
    static class Article {
        @Id
        @SnowflakeId
        Long id;

        long shopId;

        @ElementCollection
        Set<String> tags = new HashSet<>();

        @ElementCollection(fetch = FetchType.EAGER)
        @OrderColumn
        List<Link> links = new ArrayList<>();

        @ManyToMany
        Set<Category> categories = new HashSet<>();

        @Column(table = "article_extra")
        String summary;

        @JdbcTypeCode(SqlTypes.JSON)
        Map<String, Object> attributes;

        @Lob
        @Column(length = 1 << 20)
        String body;

        @Lob
        @Column(length = 1 << 20)
        byte[] image;

        @Enumerated(EnumType.STRING)
        Colour named;

        Colour numbered;

        @Version
        int version;
    }

    @jakarta.persistence.MappedSuperclass
    abstract static class InShop {
        @Id
        @SnowflakeId
        Long id;

        long shopId;
        String name;
    }

    @Entity(name = "Single")
    static class Single extends InShop {}

    @Entity(name = "SingleSub")
    static class SingleSub extends Single {
        String detail = "sub";
    }

    @Entity(name = "Joined")
    @Inheritance(strategy = InheritanceType.JOINED)
    static class Joined extends InShop {}

    @Entity(name = "JoinedSub")
    static class JoinedSub extends Joined {
        String detail = "sub";

        @ElementCollection
        Set<String> tags = new HashSet<>(Set.of("a"));
    }

    @Entity(name = "PerClass")
    @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
    abstract static class PerClass extends InShop {}

    @Entity(name = "PerClassOne")
    static class PerClassOne extends PerClass {}

    @Entity(name = "PerClassSub")
    static class PerClassSub extends PerClass {
        String detail = "sub";
    }

    @Entity(name = "Tenant")
    static class Tenant {
        @Id
        @GeneratedValue
        UUID id;
    }

    @Entity(name = "Document")
    static class Document {
        @Id
        @SnowflakeId
        Long id;

        @ManyToOne(cascade = CascadeType.PERSIST)
        Tenant tenant;
    }

    @Entity(name = "Upload")
    static class Upload {
        @Id
        @GeneratedValue
        UUID id;

        int shopId;
        String name;
    }

    @Entity(name = "Profile")
    static class Profile {
        @Id
        Long id;

        @MapsId
        @OneToOne
        Member member;
    }

    @BeforeParameterizedClassInvocation
    static void start(Engine engine) {
        app = App.sharded(engine, 4)
                .entities(
                        Article.class,
                        Category.class,
                        Single.class,
                        SingleSub.class,
                        Joined.class,
                        JoinedSub.class,
                        PerClass.class,
                        PerClassOne.class,
                        PerClassSub.class,
                        Tenant.class,
                        Document.class,
                        Upload.class,
                        Member.class,
                        Profile.class)
                .rule("category", "broadcast")
                .rule("tenant", "ring")
                .rule("document", "ring", "tenant_id")
                .rule("member", "modulo")
                .rule("profile", "modulo");
        Stream.of("article", "single", "joined", "perClass", "upload")
                .forEach(table -> app.rule(table, "ring", "shopId"));
        running = app.start();
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        running.close();
    }

    private static void onOneShard(Consumer<EntityManager> work) {
        assertThat(running.shards().reachedBy(() -> running.run(work))).hasSize(1);
    }

    private static long count(String query) {
        return running.get(entities -> entities.createQuery("select count(*) from " + query, Long.class)
                .getSingleResult());
    }

    private static Article article(long shop) {
        var article = new Article();
        article.shopId = shop;
        return article;
    }

    @Test
    void collectionsSecondaryTablesAndLargeValuesFollowTheirOwner() {
        Category news = running.save(new Category(1, "news"));
        for (long shop = -4; shop < 4; shop++) {
            Article saved = article(shop);
            saved.tags.addAll(Set.of("a", "b"));
            saved.links.addAll(List.of(new Link("one", "1"), new Link("two", "2")));
            saved.categories.add(news);
            saved.attributes = Map.of("size", 3, "it's", "é😀");
            saved.body = "long ".repeat(30_000);
            saved.image = new byte[100_000];
            new Random(shop).nextBytes(saved.image);
            saved.named = Colour.BLUE;
            saved.numbered = Colour.RED;
            running.save(saved);

            onOneShard(entities -> {
                Article loaded = entities.find(Article.class, saved.id);
                assertThat(loaded).usingRecursiveComparison().isEqualTo(saved);
                loaded.tags.remove("a");
                loaded.links.remove(0);
                loaded.summary = "added later";
            });
            onOneShard(entities -> {
                Article loaded = entities.find(Article.class, saved.id);
                assertThat(loaded.tags).containsExactly("b");
                assertThat(loaded.links).containsExactly(new Link("two", "2"));
                assertThat(loaded.summary).isEqualTo("added later");
                loaded.summary = saved.shopId < 0 ? null : "changed";
            });
        }

        assertThat(count("Article a join a.tags t join a.categories c where t = 'b' and summary = 'changed'"))
                .isEqualTo(4);
        assertThat(count("Article a where 'b' member of a.tags and size(a.links) = 1"))
                .isEqualTo(8);
        assertThat(running.<Integer>get(entities -> entities.createQuery("delete from Article where named = BLUE")
                        .executeUpdate()))
                .isEqualTo(8);
        assertThat(app.counts("article_tags")).containsOnly(0L);
    }

    @Test
    void aVersionConflictInsideABatchIsReportedAndNothingIsWritten() {
        List<Article> articles = LongStream.range(100, 120)
                .mapToObj(shop -> running.save(article(shop)))
                .toList();
        Long stale = articles.get(13).id;

        assertThatThrownBy(() -> running.run(entities -> {
                    articles.forEach(article -> entities.find(Article.class, article.id).body = "batched");
                    CompletableFuture.runAsync(
                                    () -> running.jdbc().update("update article set version = 9 where id = ?", stale))
                            .join();
                }))
                .isInstanceOf(OptimisticLockingFailureException.class)
                .hasMessageContaining(stale.toString());
        assertThat(app.counts("article where body is not null and shop_id >= 100"))
                .containsOnly(0L);
    }

    @Test
    void eachInheritanceStrategyWorks() {
        assertHierarchy(Single.class, Single::new, SingleSub::new);
        assertHierarchy(Joined.class, Joined::new, JoinedSub::new);
        assertHierarchy(PerClass.class, PerClassOne::new, PerClassSub::new);
    }

    private static <T extends InShop> void assertHierarchy(Class<T> root, Supplier<T> plain, Supplier<T> sub) {
        String name = root.getSimpleName();
        List<T> saved = new ArrayList<>();
        for (int i = 0; i < 16; i++) {
            T entity = (i % 2 == 0 ? plain : sub).get();
            entity.shopId = i / 2;
            onOneShard(entities -> entities.persist(entity));
            onOneShard(entities -> entities.find(root, entity.id).name = "n" + entity.shopId);
            onOneShard(entities -> assertThat(entities.find(root, entity.id)).hasSameClassAs(entity));
            saved.add(entity);
        }

        onOneShard(entities -> assertThat(entities.createQuery("from " + name + " where shopId = 3", root)
                        .getResultList())
                .hasSize(2));
        running.run(entities -> assertThat(entities.createQuery("from " + name + " order by name desc, id", root)
                        .setMaxResults(3)
                        .getResultList())
                .extracting(entity -> entity.id)
                .containsExactly(saved.get(14).id, saved.get(15).id, saved.get(12).id));
        running.run(entities -> assertThat(
                        entities.createQuery("update " + name + "Sub set detail = 'bulk' where name < 'n4'")
                                .executeUpdate())
                .isEqualTo(4));
        assertThat(count(name + "Sub where detail = 'bulk'")).isEqualTo(4);
        onOneShard(entities -> entities.remove(entities.find(root, saved.get(1).id)));
        running.run(entities -> assertThat(entities.createQuery("delete from " + name + "Sub where name > 'n5'")
                        .executeUpdate())
                .isEqualTo(2));
        running.run(entities -> assertThat(entities.createQuery("delete from " + name + " where name > 'n5'")
                        .executeUpdate())
                .isEqualTo(2));
        assertThat(count(name)).isEqualTo(11);
    }

    @Test
    void aUuidKeyInAToOneWhoseParentIsSavedByCascade() {
        for (int i = 0; i < 8; i++) {
            var document = new Document();
            document.tenant = new Tenant();
            onOneShard(entities -> entities.persist(document));

            onOneShard(entities -> assertThat(entities.find(Document.class, document.id).tenant.id)
                    .isEqualTo(document.tenant.id));
            onOneShard(entities -> assertThat(entities.createQuery("from Document where tenant.id = ?1", Document.class)
                            .setParameter(1, document.tenant.id)
                            .getResultList())
                    .hasSize(1));
            assertThat(document.id % 240).isEqualTo(Strategy.RING.slotOf(document.tenant.id.toString(), 240));
        }
    }

    @Test
    void aUuidPrimaryKeyIsLookedForOnEveryShardAndUpdatedOnOne() {
        var upload = new Upload();
        upload.shopId = 7;
        running.save(upload);

        running.run(entities -> {
            assertThat(running.shards().reachedBy(() -> entities.find(Upload.class, upload.id).name = "found"))
                    .hasSize(4);
            assertThat(running.shards().reachedBy(entities::flush))
                    .containsExactly(running.shards().shardOf("upload", 7));
        });
        assertThat(Running.refusal(() -> running.run(entities -> entities.find(Upload.class, upload.id).shopId = 8)))
                .contains("changes shop_id");
        assertThat(count("Upload where shopId = 7 and name = 'found'")).isEqualTo(1);
        running.run(entities -> entities.remove(entities.find(Upload.class, upload.id)));
        assertThat(app.counts("upload")).containsOnly(0L);
    }

    @Test
    void aSharedPrimaryKeyKeepsTwoEntitiesTogether() {
        var profile = new Profile();
        profile.member = new Member("ann");
        onOneShard(entities -> entities.persist(profile));

        onOneShard(entities -> assertThat(entities.find(Profile.class, profile.member.id).member.name)
                .isEqualTo("ann"));
    }

    @Test
    void aKeyRoutesAlikeHoweverItIsBound() {
        Long id = running.save(article(-42)).id;

        for (Object key :
                List.of(-42, -42L, (short) -42, new BigDecimal("-42.00"), BigInteger.valueOf(-42), "-42", -42.0)) {
            if (!(key instanceof Double) || engine == Engine.MYSQL) {
                onOneShard(entities -> assertThat(running.jdbc()
                                .queryForList("select id from article where shop_id = ?", Long.class, key))
                        .containsExactly(id));
            }
        }
        for (String literal : List.of("-42", "'-42'", "-42.0", "(-42)")) {
            onOneShard(entities -> assertThat(running.jdbc()
                            .queryForList("select id from article where shop_id = " + literal, Long.class))
                    .containsExactly(id));
        }
        assertThat(running.jdbc().queryForList("select id from article where shop_id = ?", Long.class, " -42"))
                .containsExactly(id);
    }
}
