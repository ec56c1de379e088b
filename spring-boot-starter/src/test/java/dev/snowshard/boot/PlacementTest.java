package dev.snowshard.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.boot.forum.Board;
import dev.snowshard.boot.forum.Category;
import dev.snowshard.boot.forum.Comment;
import dev.snowshard.boot.forum.Comments;
import dev.snowshard.boot.forum.Forum;
import dev.snowshard.boot.forum.Member;
import dev.snowshard.boot.forum.Notice;
import dev.snowshard.boot.forum.Post;
import dev.snowshard.boot.forum.Posts;
import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.Running;
import dev.snowshard.boot.support.ServerCounts;
import dev.snowshard.id.SnowflakeId;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.testing.Engine;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.LockModeType;
import jakarta.persistence.PrePersist;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.dao.InvalidDataAccessResourceUsageException;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Sort;

/** Where rows go, and how many shards the everyday calls reach. */
@ParameterizedClass
@EnumSource(Engine.class)
class PlacementTest {
    private static App app;
    private static Running forum;
    private static Posts posts;

    @org.junit.jupiter.params.Parameter
    Engine engine;

    @BeforeParameterizedClassInvocation
    static void start(Engine engine) {
        app = Forum.sharded(engine).entities(Late.class).rule("late", "ring", "board_id");
        forum = app.start();
        posts = forum.bean(Posts.class);
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        forum.close();
    }

    @Entity(name = "Late")
    static class Late {
        @Id
        @SnowflakeId
        Long id;

        long boardId;

        @PrePersist
        void chooseBoard() {
            boardId = 42;
        }
    }

    private static long newBoard() {
        return forum.save(new Board("board")).id;
    }

    private static void assertOneStatement(String table, long board, Runnable call) {
        assertThat(ServerCounts.during(app, table, call))
                .isEqualTo(Map.of(forum.shards().shardOf("board", board), 1L));
    }

    @Test
    void membersAreOnShardIdModuloN() {
        forum.run(entities -> IntStream.range(0, 40).forEach(i -> entities.persist(new Member("m" + i))));

        for (int shard = 0; shard < 4; shard++) {
            assertThat(app.shard("s" + shard).column(Long.class, "select distinct mod(id, 4) from member"))
                    .containsExactly((long) shard);
        }
    }

    @Test
    void postsAndCommentsAreWithTheirBoard() {
        List<Long> boards = Stream.generate(PlacementTest::newBoard).limit(30).toList();
        posts.saveAll(boards.stream()
                .map(board -> new Post(board, "together").comment("a").comment("b"))
                .toList());

        List<Long> joined = app.counts(
                "board b join post p on p.board_id = b.id join comment c on c.post_id = p.id where title = 'together'");
        assertThat(joined.stream().mapToLong(count -> count).sum()).isEqualTo(60);
        assertThat(joined).filteredOn(count -> count > 0).hasSizeGreaterThan(1);
        if (engine == Engine.MYSQL) {
            assertThat(app.counts("post where id % 240 <> crc32(md5(board_id)) * 240 >> 32"))
                    .containsOnly(0L);
        }
    }

    @Test
    void everydayCallsRunOneStatementOnOneShard() {
        long board = newBoard();
        var post = new Post(board, "first");
        post.author = forum.save(new Member("ann"));
        var comments = forum.bean(Comments.class);

        assertOneStatement("post", board, () -> posts.save(post));
        assertOneStatement("comment", board, () -> comments.save(new Comment(post, "hello")));
        assertOneStatement(
                "post",
                board,
                () -> assertThat(posts.findById(post.id).orElseThrow().author.name)
                        .isEqualTo("ann"));
        assertOneStatement(
                "post",
                board,
                () -> assertThat(posts.findByBoardId(board, PageRequest.of(0, 20, Sort.by("id"))))
                        .hasSize(1));
        assertOneStatement(
                "comment",
                board,
                () -> assertThat(comments.findByPostIdOrderById(post.id)).hasSize(1));
        forum.run(entities -> {
            entities.find(Post.class, post.id).title = "changed";
            assertOneStatement("post", board, entities::flush);
        });
        assertThat(posts.findById(post.id).orElseThrow().title).isEqualTo("changed");
        forum.run(entities -> {
            entities.remove(entities.find(Post.class, post.id));
            assertOneStatement("post", board, entities::flush);
        });
        assertThat(posts.existsById(post.id)).isFalse();
    }

    @Test
    void mergeAndLockReachOneShard() {
        long board = newBoard();
        Post detached = posts.save(new Post(board, "first"));
        detached.title = "merged";

        Set<String> reached = forum.shards().reachedBy(() -> {
            posts.save(detached);
            forum.run(entities -> entities.find(Post.class, detached.id, LockModeType.PESSIMISTIC_WRITE));
            forum.run(entities ->
                    entities.lock(entities.find(Post.class, detached.id), LockModeType.PESSIMISTIC_FORCE_INCREMENT));
        });

        assertThat(reached).containsExactly(forum.shards().shardOf("post", board));
        assertThat(posts.findById(detached.id).orElseThrow())
                .extracting(post -> post.title, post -> post.version)
                .containsExactly("merged", 2);
    }

    @Test
    void saveAllIsOneBatchForEachShardAndNoSelect() {
        List<Post> many = LongStream.range(0, 1000)
                .mapToObj(i -> new Post(i % 50, "bulk"))
                .toList();

        Map<String, Long> statements = ServerCounts.during(app, "post", () -> posts.saveAll(many));

        assertThat(app.counts("post where title = 'bulk'").stream()
                        .mapToLong(count -> count)
                        .sum())
                .isEqualTo(1000);
        // H2 counts each row of a batch.
        assertThat(statements.values().stream().mapToLong(count -> count).sum())
                .isEqualTo(engine == Engine.MYSQL ? 4 : 1000);
    }

    @Test
    void aPostCannotChangeItsBoardEvenWithinOneSlot() {
        Post post = posts.save(new Post(1L, "stays"));
        long sameSlot = LongStream.iterate(2, board -> board + 1)
                .filter(board -> Strategy.RING.slotOf(board, 240) == Strategy.RING.slotOf(1L, 240))
                .findFirst()
                .orElseThrow();

        for (long board : List.of(2L, 42L, sameSlot)) {
            assertThat(Running.refusal(() -> forum.run(entities -> entities.find(Post.class, post.id).boardId = board)))
                    .contains("on post", "changes board_id", "save a copy with the new key");
        }
        assertThat(Running.refusal(() -> forum.jdbc().update("update post set board_id = 2 where title = 'stays'")))
                .contains("changes board_id");
        assertThat(Running.refusal(() -> forum.jdbc().update("update post set id = id + 1 where board_id = 1")))
                .contains("changes id");
        assertThat(posts.findById(post.id).orElseThrow().boardId).isEqualTo(1);
    }

    @Test
    void aPostMovesAsACopy() {
        Post old = posts.save(new Post(1L, "moves").comment("with it"));

        Post moved = forum.get(entities -> {
            Post original = entities.find(Post.class, old.id);
            var copy = new Post(2L, original.title);
            original.comments.forEach(comment -> copy.comment(comment.text));
            entities.persist(copy);
            entities.remove(original);
            return copy;
        });

        assertThat(posts.existsById(old.id)).isFalse();
        assertThat(posts.findByBoardIdAndId(2L, moved.id)).hasSize(1);
        assertThat(forum.bean(Comments.class).findByPostIdOrderById(moved.id)).hasSize(1);
    }

    @Test
    void aRowWhoseIdCouldNotFindItIsRefused() {
        assertThatThrownBy(() -> posts.save(new Post(null, "lost")))
                .isInstanceOf(InvalidDataAccessResourceUsageException.class)
                .hasMessageContainingAll("Post.boardId is null", "Set it before saving");
        assertThat(Running.refusal(() -> forum.save(new Late()))).contains("is not in slot 167", "not in @PrePersist");
        String insert = "insert into post (id, board_id, title, pinned, version) values (?, 42, 'lost', false, 0)";
        assertThatThrownBy(() -> forum.jdbc().update(insert, 168))
                .isInstanceOf(InvalidDataAccessApiUsageException.class)
                .hasMessageContainingAll("id 168 is not in slot 167", "id % 240 = 167");
        assertThat(app.counts("post where title = 'lost'")).containsOnly(0L);
        assertThat(app.counts("late")).containsOnly(0L);

        long id = forum.shards().newId("post", 42);
        forum.jdbc().update(insert.replace("lost", "found"), id);
        assertThat(posts.findById(id).orElseThrow().title).isEqualTo("found");
    }

    @Test
    void aTableWithNoRuleLivesOnTheHomeShard() {
        Notice first = forum.save(new Notice());
        Notice second = forum.save(new Notice());
        forum.jdbc().execute("create table added_later (id int primary key, comment varchar(10))");
        forum.jdbc().update("insert into added_later (id, comment) values (1, 'here')");

        assertThat(second.id).isEqualTo(first.id + 1);
        assertThat(app.counts("notice")).containsExactly(2L, 0L, 0L, 0L);
        assertThat(forum.jdbc().queryForObject("select comment from added_later", String.class))
                .isEqualTo("here");
    }

    @Test
    void aBroadcastRowIsOnEveryShard() {
        forum.save(new Category(1, "news"));
        forum.run(entities -> entities.find(Category.class, 1L).name = "olds");

        assertThat(app.counts("category where name = 'olds'")).containsExactly(1L, 1L, 1L, 1L);
        assertThat(forum.jdbc().update("delete from category")).isEqualTo(1);
        assertThat(app.counts("category")).containsOnly(0L);
    }
}
