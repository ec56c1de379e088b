package dev.snowshard.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.boot.forum.Post;
import dev.snowshard.boot.forum.Posts;
import dev.snowshard.boot.support.Running;
import dev.snowshard.boot.support.Twins;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.testing.Engine;
import jakarta.persistence.EntityManager;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Slice;
import org.springframework.data.domain.Sort;
import org.springframework.data.domain.Window;

/** Makes the same calls on one database and on four shards. The statements are in {@code statements.txt}. */
@ParameterizedClass
@EnumSource(Engine.class)
class SameAnswerTest {
    private static final Sort BY_TITLE = Sort.by("title", "id");
    private static Twins twins;

    @org.junit.jupiter.params.Parameter
    Engine engine;

    @BeforeParameterizedClassInvocation
    static void start(Engine engine) {
        twins = new Twins(engine);
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        twins.close();
    }

    private static void assertSame(String what, Function<Posts, Object> call) {
        twins.assertSame(what, (app, entities) -> call.apply(app.bean(Posts.class)));
    }

    private static Object whole(Slice<Post> slice) {
        return List.of(slice, slice.hasNext(), slice instanceof Page<Post> page ? page.getTotalElements() : 0);
    }

    @TestFactory
    Stream<DynamicTest> listedStatements() throws IOException {
        List<DynamicTest> tests = new ArrayList<>();
        String expectation = "";
        for (String line : Files.readAllLines(Path.of("src/test/resources/statements.txt"))) {
            String expected = expectation;
            String statement = line.replaceFirst("^(?i)" + engine + " ", "");
            if (line.startsWith("[")) {
                expectation = line.substring(1, line.length() - 1);
            } else if (statement.matches("(jpql|sql): .*")) {
                tests.add(DynamicTest.dynamicTest(statement, () -> check(statement, expected)));
            }
        }
        return tests.stream();
    }

    private void check(String line, String expectation) {
        String text = line.substring(line.indexOf(' ') + 1)
                .replace("<TAB>", "\t")
                .replace("<LINE>", "\n")
                .replace("$POST", twins.postIds().get(2).toString());
        BiFunction<Running, EntityManager, Object> call = (app, entities) -> {
            if (line.startsWith("sql")) {
                return Twins.run(app, text);
            }
            return text.matches("(update|delete|insert).*")
                    ? List.of(entities.createQuery(text).executeUpdate(), Twins.contents(app))
                    : entities.createQuery(text, Object.class).getResultList();
        };
        if (expectation.startsWith("refused: ")) {
            Object before = Twins.contents(twins.sharded());
            assertThat(twins.compare(call).refusal()).as(line).contains(expectation.substring("refused: ".length()));
            assertThat(Twins.contents(twins.sharded())).isEqualTo(before);
        } else if (expectation.equals("same, whichever spelling stands for a group")) {
            Twins.Outcome outcome = twins.compare(call);
            assertThat(Twins.folded(outcome.actual())).as(line).isEqualTo(Twins.folded(outcome.expected()));
        } else {
            twins.assertSame(line, call);
        }
        if (expectation.equals("same, on one shard") && text.matches("(?i)(select|with|from).*")) {
            assertThat(twins.sharded()
                            .shards()
                            .reachedBy(() -> twins.sharded().get(entities -> call.apply(twins.sharded(), entities))))
                    .as(line)
                    .hasSize(1);
        }
    }

    @Test
    void pagesSlicesAndExistence() {
        for (int number = 0; number < 4; number++) {
            PageRequest page = PageRequest.of(number, 3, BY_TITLE);
            assertSame("a board's page", posts -> whole(posts.findByBoardId(3L, page)));
            assertSame("a board's slice", posts -> whole(posts.findSliceByBoardId(3L, page)));
            assertSame(
                    "a page of all", posts -> whole(posts.findAll(PageRequest.of(page.getPageNumber(), 13, BY_TITLE))));
            assertSame("a slice of all", posts -> whole(posts.findSliceByScoreGreaterThan(9, page)));
            assertSame("a distinct page", posts -> whole(posts.findDistinctByTitleContainingIgnoreCase("N", page)));
            assertSame(
                    "criteria",
                    posts -> whole(posts.findAll(
                            (post, query, is) -> is.or(is.isNull(post.get("score")), is.equal(post.get("boardId"), 2)),
                            page)));
        }
        assertSame(
                "existence",
                posts -> List.of(
                        posts.existsByBoardId(3L),
                        posts.existsByBoardId(Twins.EMPTY_BOARD),
                        posts.existsByTitle("Zed"),
                        posts.existsByTitle("none"),
                        posts.count()));
    }

    @Test
    void nullsGoFirstOrLastAsAsked() {
        for (Sort.Order order : List.of(
                Sort.Order.asc("score").nullsLast(),
                Sort.Order.desc("score").nullsFirst(),
                Sort.Order.desc("title").ignoreCase().nullsLast(),
                Sort.Order.asc("status"))) {
            PageRequest page = PageRequest.of(0, 38, Sort.by(order, Sort.Order.asc("id")));
            assertSame(order + " across boards", posts -> List.of(posts.everything(page), posts.findAll(page)));
            assertSame(order + " on one board", posts -> posts.findByBoardId(3L, page));
        }
    }

    @Test
    void windowsScrollByKeysetAndByOffset() {
        Sort newest = Sort.by(Sort.Direction.DESC, "created", "id");
        for (ScrollPosition start : List.of(ScrollPosition.keyset(), ScrollPosition.offset())) {
            assertSame("across boards", posts -> scroll(start, position -> posts.findFirst7By(position, newest)));
            assertSame(
                    "on one board",
                    posts -> scroll(start, position -> posts.findFirst3ByBoardId(3L, position, newest)));
        }
    }

    private static List<Window<Post>> scroll(ScrollPosition start, Function<ScrollPosition, Window<Post>> query) {
        List<Window<Post>> windows = new ArrayList<>(List.of(query.apply(start)));
        for (Window<Post> last = windows.get(0); last.hasNext(); windows.add(last)) {
            last = query.apply(last.positionAt(last.size() - 1));
        }
        assertThat(windows).hasSizeGreaterThan(1);
        return windows;
    }

    @Test
    void anEagerAuthorOnAnotherShardIsLoadedEvenWhileRowsStream() {
        assertSame(
                "by id",
                posts -> twins.postIds().stream()
                        .map(id -> posts.findById(id).orElseThrow())
                        .toList());
        assertSame(
                "by ids",
                posts -> posts.findAllById(twins.postIds().subList(3, 19)).stream()
                        .sorted(Comparator.comparing(post -> post.id))
                        .toList());
        assertSame("by author", posts -> posts.findByAuthorIdOrderById(2L));
        assertSame("streamed", posts -> {
            try (Stream<Post> all = posts.streamAllByOrderById()) {
                return all.map(post -> List.of(post, post.comments.size())).toList();
            }
        });
        assertThat(twins.compare((app, entities) -> app.bean(Posts.class).findByAuthorEmail("m1@example.org"))
                        .refusal())
                .contains("on member, post", "second query");
    }

    @Test
    void keysThatDisagreeAreNullOrAreMissing() {
        long post = twins.postIds().get(0);
        for (long board = 1; board <= 9; board++) {
            long id = board;
            assertSame("board and id", posts -> posts.findByBoardIdAndId(id, post));
        }
        assertSame("a null key", posts -> posts.findByBoardId(null, PageRequest.of(0, 5)));
        assertSame("no keys", posts -> posts.findByBoardIdInOrderById(List.of()));
        assertSame("some keys", posts -> posts.findByBoardIdInOrderById(List.of(1L, 5L, 77L)));
        twins.assertSame(
                "a null parameter",
                (app, entities) ->
                        Twins.run(app, "select count(*), max(score) from post where board_id = ?", (Object) null));
        twins.assertSame(
                "an empty parameter",
                (app, entities) -> Twins.run(app, "select id from post where title = ? order by id", ""));
        twins.assertSame(
                "a native query",
                (app, entities) -> entities.createNativeQuery(
                                "select * from post where score > ?1 order by title desc, id", Post.class)
                        .setParameter(1, 2)
                        .setFirstResult(2)
                        .setMaxResults(9)
                        .getResultList());
    }

    @Test
    void aPageWithItsCommentsWorksOnOneBoardAndIsNeverWrongAcrossBoards() {
        Function<List<Post>, Object> withComments = page ->
                page.stream().map(post -> List.of(post, post.comments.size())).toList();
        assertSame("one board", posts -> withComments.apply(posts.withComments(3L, PageRequest.of(1, 2))));

        assertThat(twins.compare((app, entities) ->
                                withComments.apply(app.bean(Posts.class).withComments(PageRequest.of(0, 5))))
                        .refusal())
                .contains("derived table that groups, limits or ranks");
    }

    @Test
    void aRefusalDoesNotDependOnWhereTheKeysLand() {
        String selfJoin =
                "select count(*) from post a join post b on a.score = b.score where a.board_id = ? and b.board_id = ?";
        long sameSlot = LongStream.iterate(4, board -> board + 1)
                .filter(board -> Strategy.RING.slotOf(board, 240) == Strategy.RING.slotOf(3L, 240))
                .findFirst()
                .orElseThrow();

        twins.assertSame("one board", (app, entities) -> Twins.run(app, selfJoin, 3, "3"));
        for (long other : List.of(1L, 2L, 4L, 5L, 6L, 7L, 8L, sameSlot)) {
            assertThat(twins.compare((app, entities) -> Twins.run(app, selfJoin, 3, other))
                            .refusal())
                    .contains("can be on another shard", "on both sides", "post.board_id by ring", "broadcast");
            assertThat(twins.compare((app, entities) -> Twins.run(
                                    app,
                                    "select row_number() over (order by id) from post where board_id in (3, ?)",
                                    other))
                            .refusal())
                    .contains("window function");
        }
    }

    @Test
    void whatIsRefusedCanRunOnEachShard() {
        String ranked =
                "select count(*) from (select row_number() over (partition by board_id order by id) n from post) ranked where n <= 2";
        Running forum = twins.sharded();

        Map<String, Long> counts = forum.shards().onEach(shard -> forum.jdbc().queryForObject(ranked, Long.class));

        assertThat(counts).containsOnlyKeys("s0", "s1", "s2", "s3");
        assertThat(counts.values().stream().mapToLong(count -> count).sum())
                .isEqualTo(twins.one().jdbc().queryForObject(ranked, Long.class));
        assertThat(forum.shards()
                        .onEach(shard -> forum.jdbc().queryForObject("select count(*) from post", Long.class))
                        .values())
                .containsExactlyElementsOf(twins.app().counts("post"));
        assertThat(Running.refusal(() ->
                        forum.shards().onEach(shard -> forum.jdbc().update("update post set board_id = board_id + 1"))))
                .contains("changes board_id");
    }

    @Test
    void aParameterThatCouldBeAPositionIsRefused() {
        assertThat(twins.compare((app, entities) -> Twins.run(app, "select id, score from post order by ?, 1", 2))
                        .refusal())
                .contains("taken for a position");
    }
}
