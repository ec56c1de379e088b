package dev.snowshard.boot.internal.latest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.snowshard.boot.forum.Board;
import dev.snowshard.boot.forum.Forum;
import dev.snowshard.boot.forum.Member;
import dev.snowshard.boot.forum.Post;
import dev.snowshard.boot.internal.latest.LatestLists.Declared;
import dev.snowshard.boot.latest.LatestPage;
import dev.snowshard.boot.latest.LatestRows;
import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.Item;
import dev.snowshard.boot.support.Running;
import dev.snowshard.id.SnowflakeId;
import dev.snowshard.sharding.internal.ShardedDataSource;
import dev.snowshard.sharding.refusal.StartRefusedException;
import dev.snowshard.testing.Engine;
import dev.snowshard.testing.RedisServer;
import dev.snowshard.testing.Relay;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.transaction.Synchronization;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.sql.DataSource;
import org.hibernate.annotations.SQLRestriction;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SessionImplementor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** One application on 4 shards of MySQL, whose way to Redis the tests can cut. */
class LatestRowsTest {
    private static final int SHARDS = 4;
    private static final int POOL_SIZE = 3;
    private static final List<Long> BOARDS = new ArrayList<>();

    private static Relay relay;
    private static LettuceConnectionFactory direct;
    private static StoredLists stored;
    private static Running app;
    private static LatestRows latest;

    private Member ann;

    @Entity(name = "Tagged")
    @SQLRestriction("hidden = false")
    static class Tagged {
        @Id
        @SnowflakeId
        Long id;

        @Column(columnDefinition = "varchar(255) collate utf8mb4_bin")
        String tag;

        boolean hidden;
        int views;
    }

    @Entity(name = "Pinned")
    static class Pinned extends Tagged {}

    @Entity(name = "Visit")
    static class Visit {
        @Id
        @SnowflakeId
        Long id;

        UUID device;
    }

    @Entity(name = "Invoice")
    static class Invoice {
        @Id
        @SnowflakeId
        Long id;

        long shopId;
        int clerk;
    }

    @Entity(name = "Ticket")
    static class Ticket {
        @Id
        @GeneratedValue
        UUID id;
    }

    @BeforeAll
    static void start() throws IOException {
        RedisServer redis = RedisServer.shared();
        App forum = Forum.on(App.sharded(Engine.MYSQL, SHARDS));
        relay = new Relay(redis);
        direct = new LettuceConnectionFactory(redis.host(), redis.port());
        direct.start();
        stored = new StoredLists(new StringRedisTemplate(direct));
        forum.onEveryShard("create table invoice (id bigint primary key, shop_id bigint not null, clerk int not null)");
        forum.shard("s1").execute("insert into invoice values (2, 1, 7)");
        forum.shard("s2").execute("insert into invoice values (3, 2, 7)");
        app = forum.redis(relay.redis())
                .entities(Tagged.class, Pinned.class, Visit.class, Invoice.class, Ticket.class)
                .set("spring.datasource.hikari.maximum-pool-size", POOL_SIZE)
                .rule("tagged", "modulo")
                .rule("visit", "ring")
                .rule("invoice", "modulo", "shop_id")
                .set("snowshard.tables.post.latest.column", " AuthorId ")
                .set("snowshard.tables.post.latest.length", 10)
                .set("snowshard.tables.tagged.latest.column", "tag")
                .set("snowshard.tables.visit.latest.column", "device")
                .set("snowshard.tables.invoice.latest.column", "clerk")
                .start();
        latest = app.bean(LatestRows.class);
        for (int shard = 0; shard < SHARDS; shard++) {
            String name = "s" + shard;
            BOARDS.add(LongStream.range(1, 1000)
                    .filter(board -> app.shards().shardOf("post", board).equals(name))
                    .findFirst()
                    .orElseThrow());
        }
    }

    @AfterAll
    static void stop() throws IOException {
        if (app != null) {
            app.close();
            direct.destroy();
            relay.close();
        }
    }

    @BeforeEach
    void newMember() {
        stored.flush();
        ann = app.save(new Member("ann"));
        awaitList(Post.class, ann.id);
    }

    private static void awaitList(Class<?> type, Object value) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .until(() -> reached(type, value, 1).size() < SHARDS);
    }

    private static Set<String> reached(Class<?> type, Object value, int size) {
        return app.shards().reachedBy(() -> latest.page(type, value, size));
    }

    private static Post draft(Member author, int shard) {
        var post = new Post(BOARDS.get(shard), "title");
        post.author = author;
        return post;
    }

    /** One post on each of these shards; their ids, newest first. */
    private static List<Long> write(Member author, int... shards) {
        List<Post> posts =
                IntStream.of(shards).mapToObj(shard -> draft(author, shard)).toList();
        app.run(entities -> posts.forEach(entities::persist));
        return posts.stream()
                .map(post -> post.id)
                .sorted(Comparator.reverseOrder())
                .toList();
    }

    private static List<Long> page(Member author, int size) {
        return latest.page(Post.class, author.id, size).rows().stream()
                .map(post -> post.id)
                .toList();
    }

    private static void assertPagesAreTheShards(Member author, int size) {
        List<Long> all = app.jdbc()
                .queryForList("select id from post where author_id = ? order by id desc", Long.class, author.id);
        Long cursor = null;
        for (int from = 0; from <= all.size(); from += size) {
            LatestPage<Post> page = latest.page(Post.class, author.id, size, cursor);
            assertThat(page.rows())
                    .extracting(post -> post.id)
                    .isEqualTo(all.subList(from, Math.min(from + size, all.size())));
            cursor = page.next();
            assertThat(cursor).isEqualTo(from + size > all.size() ? null : all.get(from + size - 1));
        }
    }

    /** Runs the event between the first add and the commit. */
    private static void justBeforeCommit(EntityManager entities, Runnable event) {
        entities.flush();
        entities.unwrap(SessionImplementor.class).getTransaction().registerSynchronization(new Synchronization() {
            @Override
            public void beforeCompletion() {
                CompletableFuture.runAsync(event).join();
            }

            @Override
            public void afterCompletion(int status) {}
        });
    }

    @Test
    void aPageReadsOnlyTheShardsOfItsPostsAndTheirAuthor() {
        write(ann, 3);
        List<Long> newer = write(ann, 1, 2, 1);
        Set<String> expected = new HashSet<>(Set.of("s1", "s2"));
        expected.add(app.shards().shardOf("member", ann.id));

        assertThat(page(ann, 3)).isEqualTo(newer);
        assertThat(reached(Post.class, ann.id, 3)).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void pagesGoOnPastTheEndOfTheListAndAfterAFlush() {
        write(ann, IntStream.range(0, 24).map(i -> i % SHARDS).toArray());
        write(app.save(new Member("bob")), 0, 1);
        app.save(draft(null, 0));

        for (int size : new int[] {4, 10, 11, 100}) {
            assertPagesAreTheShards(ann, size);
            stored.flush();
            assertPagesAreTheShards(ann, size);
        }
        awaitList(Post.class, ann.id);
        assertThat(stored.ids()).hasSize(10);
    }

    @Test
    void deletedAndRolledBackPostsLeaveNoPageShort() {
        List<Long> ids = write(ann, 0, 1, 2, 3, 0, 1, 2, 3);
        app.run(entities -> ids.subList(0, 5).forEach(id -> entities.remove(entities.find(Post.class, id))));
        Post failed = draft(ann, 2);
        assertThatThrownBy(() -> app.run(entities -> {
                    entities.persist(failed);
                    justBeforeCommit(entities, () -> {
                        throw new IllegalStateException("No commit");
                    });
                }))
                .hasRootCauseMessage("No commit");

        assertThat(stored.ids()).contains(failed.id);
        assertThat(page(ann, 2)).isEqualTo(ids.subList(5, 7));
        assertPagesAreTheShards(ann, 2);
    }

    @Test
    void aChangedAuthorMovesThePostAndBack() {
        Member bob = app.save(new Member("bob"));
        awaitList(Post.class, bob.id);
        long moved = write(ann, 1).get(0);
        long later = write(bob, 2).get(0);

        app.run(entities -> entities.find(Post.class, moved).author = entities.getReference(Member.class, bob.id));
        assertThat(page(ann, 5)).isEmpty();
        assertThat(page(bob, 5)).containsExactly(later, moved);

        app.run(entities -> entities.find(Post.class, moved).author = entities.find(Member.class, ann.id));
        assertThat(page(ann, 5)).containsExactly(moved);
        assertThat(page(bob, 5)).containsExactly(later);
    }

    @Test
    void theIdIsThereBeforeTheCommitInCaseOfACrashAndThePostIsNot() {
        Post post = draft(ann, 1);
        app.run(entities -> {
            entities.persist(post);
            justBeforeCommit(entities, () -> {
                assertThat(stored.ids()).contains(post.id);
                assertThat(page(ann, 5)).isEmpty();
            });
        });

        assertThat(page(ann, 5)).containsExactly(post.id);
    }

    @Test
    void aFlushAndARebuildJustBeforeTheCommitDoNotLoseThePost() {
        Post post = draft(ann, 1);
        app.run(entities -> {
            entities.persist(post);
            justBeforeCommit(entities, () -> {
                stored.flush();
                awaitList(Post.class, ann.id);
                assertThat(stored.ids()).isEmpty();
            });
        });

        assertThat(page(ann, 5)).containsExactly(post.id);
    }

    @Test
    void aReaderWithAnOldSnapshotDoesNotRebuildFromIt() {
        long id = app.get(entities -> {
            entities.createQuery("select count(*) from Post").getSingleResult();
            long written =
                    CompletableFuture.supplyAsync(() -> write(ann, 1).get(0)).join();
            stored.flush();
            assertThat(page(ann, 5)).isEmpty();
            return written;
        });

        assertThat(page(ann, 5)).containsExactly(id);
    }

    @Test
    void aTransactionSeesItsOwnPosts() {
        long earlier = write(ann, 0).get(0);
        app.run(entities -> {
            Post post = draft(ann, 1);
            entities.persist(post);
            assertThat(page(ann, 5)).containsExactly(post.id, earlier);
        });
    }

    @Test
    void aStatelessSessionsWritesAreListedWithOrWithoutATransaction() {
        var sessions = app.bean(EntityManagerFactory.class).unwrap(SessionFactoryImplementor.class);
        List<Post> posts = List.of(draft(ann, 0), draft(null, 1), draft(null, 2), draft(ann, 3));
        sessions.inStatelessTransaction(session -> session.insertMultiple(posts.subList(0, 3)));
        posts.forEach(post -> post.author = ann);
        sessions.inStatelessTransaction(session -> session.update(posts.get(1)));
        sessions.inStatelessTransaction(session -> session.upsert(posts.get(2)));
        sessions.inStatelessSession(session -> session.insert(posts.get(3)));

        assertThat(page(ann, 5)).hasSize(4);
    }

    @Test
    void aBulkStatementShowsWithinAMinute() {
        long id = write(null, 1).get(0);
        app.jdbc().update("update post set author_id = ? where id = ?", ann.id, id);
        stored.age(56);

        assertThat(page(ann, 5)).containsExactly(id);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anOutageFailsNothingAndHoldsUpOneCallAtMost(boolean hangs) {
        var over = new CompletableFuture<Boolean>();
        if (hangs) {
            relay.at("EVAL", false, over::join);
        } else {
            relay.cut();
        }
        try {
            long start = System.nanoTime();
            IntStream.range(0, 8).forEach(i -> write(ann, 1));
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(3));
            assertThat(reached(Post.class, ann.id, 1)).hasSize(SHARDS);
            assertPagesAreTheShards(ann, 3);
        } finally {
            over.complete(true);
            relay.restore();
        }

        awaitList(Post.class, ann.id);
        assertThat(page(ann, 9)).hasSize(8);
    }

    private static Tagged tagged(Tagged row, String tag) {
        row.tag = tag;
        return app.save(row);
    }

    @Test
    void textIsOnlyTextAndMatchesAsTheShardsMatchIt() {
        List<String> tags = List.of("ann", "Ann", "a:b {c} *", "'); return 1 --\r\n", "日本語", "");
        tags.forEach(tag -> awaitList(Tagged.class, tag));
        tags.forEach(tag -> tagged(new Tagged(), tag));

        assertThat(tags)
                .allSatisfy(tag -> assertThat(latest.page(Tagged.class, tag, 5).rows())
                        .extracting(row -> row.tag)
                        .containsExactly(tag));
        assertThat(stored.keys())
                .filteredOn(key -> key.contains(":tagged:"))
                .allMatch(key -> key.matches(".*:tag:\\p{XDigit}{64}"));

        tagged(new Tagged(), "ann  ");
        assertThat(latest.page(Tagged.class, "ann", 5).rows()).hasSize(2);
        assertThat(latest.page(Tagged.class, "ann ", 5).rows()).hasSize(2);
    }

    @Test
    void subclassesShareTheListAndARestrictionDoesNotShapeIt() {
        Tagged plain = tagged(new Tagged(), "shared");
        app.jdbc().update("update tagged set hidden = true where id = ?", plain.id);
        stored.flush();
        awaitList(Tagged.class, "shared");
        Tagged pinned = tagged(new Pinned(), "shared");
        assertThat(latest.page(Tagged.class, "shared", 5).rows())
                .extracting(row -> row.id)
                .containsExactly(pinned.id);

        app.jdbc().update("update tagged set hidden = false where id = ?", plain.id);
        assertThat(latest.page(Tagged.class, "shared", 5).rows()).hasSize(2);
        assertThat(latest.page(Pinned.class, "shared", 5).rows())
                .extracting(row -> row.id)
                .containsExactly(pinned.id);
    }

    @Test
    void aListByUuidIsRebuiltAndAddedTo() {
        UUID device = UUID.randomUUID();
        var visit = new Visit();
        visit.device = device;
        app.save(visit);
        stored.flush();
        awaitList(Visit.class, device);
        var later = new Visit();
        later.device = device;
        app.save(later);

        assertThat(stored.ids()).containsExactly(visit.id, later.id);
        assertThat(latest.page(Visit.class, device, 5).rows()).hasSize(2);
    }

    @Test
    void anUnversionedUpdateThatPutsAnOldValueBackIsListed() {
        long id = tagged(new Tagged(), "first").id;
        app.run(entities -> {
            Tagged stale = entities.find(Tagged.class, id);
            CompletableFuture.runAsync(() -> {
                        app.run(others -> others.find(Tagged.class, id).tag = "second");
                        stored.flush();
                        awaitList(Tagged.class, "first");
                    })
                    .join();
            stale.views++;
        });
        assertThat(latest.page(Tagged.class, "first", 5).rows()).hasSize(1);
    }

    @Test
    void idsThatCarryNoSlotAreNotListedAndTheShardsAnswer() {
        var invoice = new Invoice();
        invoice.clerk = 7;
        app.save(invoice);

        assertThat(latest.page(Invoice.class, 7L, 5).rows())
                .extracting(row -> row.id)
                .containsExactly(invoice.id, 3L, 2L);
        assertThat(stored.keys()).noneMatch(key -> key.contains(":invoice:"));
    }

    @Test
    void twoInstancesOnH2ShareTheirLists() {
        App shop = Item.on(App.sharded(Engine.H2, SHARDS))
                .redis(RedisServer.shared())
                .set("snowshard.tables.item.latest.column", "name");
        try (Running reader = shop.start();
                Running writer = shop.start()) {
            LatestRows rows = reader.bean(LatestRows.class);
            Runnable read = () -> rows.page(Item.class, "lamp", 5);
            await().until(() -> reader.shards().reachedBy(read).isEmpty());
            Item lamp = Item.of(1);
            lamp.name = "lamp";
            writer.save(lamp);

            assertThat(rows.page(Item.class, "lamp", 5).rows())
                    .extracting(item -> item.id)
                    .containsExactly(lamp.id);
            assertThat(reader.shards().reachedBy(read))
                    .containsExactly(reader.shards().shardOf("item", 1L));
        }
    }

    @Test
    void aRebuildThatCannotGetAConnectionDoesNotHoldUpItsReader() {
        long id = write(ann, 1).get(0);
        stored.flush();

        assertThat(holdingConnections(POOL_SIZE, () -> page(ann, 5))).containsExactly(id);
    }

    /** Runs the work in the last of that many open transactions, each of which has read every shard. */
    private static <T> T holdingConnections(int transactions, Supplier<T> work) {
        return app.get(entities -> {
            entities.createQuery("select count(*) from Post").getSingleResult();
            return transactions == 1
                    ? work.get()
                    : CompletableFuture.supplyAsync(() -> holdingConnections(transactions - 1, work))
                            .orTimeout(10, TimeUnit.SECONDS)
                            .join();
        });
    }

    @Test
    void badArgumentsAreNamed() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> latest.page(Post.class, ann, 5))
                .withMessageContainingAll("post.author_id", "Long", "Pass the id of the author");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> latest.page(Post.class, null, 5))
                .withMessageContaining("was given null");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> latest.page(Board.class, 1L, 5))
                .withMessageContainingAll("Board has no list", "latest.column");
        for (int size : new int[] {0, 1001}) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> latest.page(Post.class, ann.id, size))
                    .withMessageContaining("1 to 1000 rows, not " + size);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            post   | autor_id  | 10    | The nearest valid name is 'author_id'
            psot   | author_id | 10    | The nearest valid name is 'post'
            post   | " "       | 10    | snowshard.tables.post.latest has no column
            post   | author_id | 0     | length is 0. Set it to between 1 and 10000
            post   | author_id | 10001 | length is 10001
            post   | created   | 10    | holds a java.time.Instant
            post   | status    | 10    | List by a whole number
            post   | title     | 10    | Give the column a binary collation
            ticket | id        | 10    | is not a long
            """)
    void badSettingsAreRefused(String table, String column, int length, String message) {
        var sessions = app.bean(EntityManagerFactory.class).unwrap(SessionFactoryImplementor.class);

        assertThatThrownBy(() -> ListCache.checkCollation(
                        ListedTable.of(new Declared(table, column, length), sessions),
                        ShardedDataSource.behind(app.bean(DataSource.class))))
                .isInstanceOf(StartRefusedException.class)
                .hasMessageContaining(message);
    }
}
