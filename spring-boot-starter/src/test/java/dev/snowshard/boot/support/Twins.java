package dev.snowshard.boot.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.boot.forum.Board;
import dev.snowshard.boot.forum.Category;
import dev.snowshard.boot.forum.Comment;
import dev.snowshard.boot.forum.Forum;
import dev.snowshard.boot.forum.Post;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.testing.Engine;
import jakarta.persistence.EntityManager;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.springframework.transaction.support.TransactionTemplate;

/** The same forum, with the same rows, on one database and on four shards. */
public final class Twins implements AutoCloseable {
    public static final long EMPTY_BOARD = 9;

    private static final List<String> TITLES = Arrays.asList(
            "apple", "Banana", "Éclair", "_x", "Zed", "Ann", "ann", "eclair", "a b", "", "10", "9", "it's", null);

    private final App app;
    private final Running one;
    private final Running sharded;
    private final List<Long> postIds = new ArrayList<>();

    /** How a call on the shards compared with the same call on one database. */
    public record Outcome(Object expected, Object actual, String refusal) {
        public boolean same() {
            return refusal == null && Objects.equals(expected, actual);
        }
    }

    /** Nine boards, of which the last is empty, and 40 posts with their comments. */
    public Twins(Engine engine) {
        app = Forum.sharded(engine);
        one = Forum.on(App.unsharded(engine, engine.newDatabase())).start();
        sharded = app.start();
        var random = new Random(7);
        for (int i = 1; i <= 9; i++) {
            onBoth("insert into board (id, name) values (?, ?)", i, TITLES.get(i % 7));
            onBoth(
                    "insert into member (id, name, email) values (?, ?, ?)",
                    i,
                    TITLES.get(i % 7),
                    "m" + i + "@example.org");
        }
        for (int i = 1; i <= 4; i++) {
            onBoth("insert into category (id, name, uses) values (?, ?, 0)", i, TITLES.get(i));
        }
        for (int i = 1; i <= 40; i++) {
            addPost(i, random);
        }
        onBoth("insert into notice (post_id, text) values (?, 'pinned')", postIds.get(0));
    }

    private void addPost(int number, Random random) {
        long board = 1L + random.nextInt(8);
        long id = 240L * number + Strategy.RING.slotOf(board, 240);
        postIds.add(id);
        onBoth(
                "insert into post (id, board_id, author_id, category_id, title, score, price, pinned, status, created, version) values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
                id,
                board,
                number % 11 == 0 ? null : 1 + random.nextInt(8),
                number % 5 == 0 ? null : 1 + random.nextInt(3),
                TITLES.get(number % TITLES.size()),
                number % 7 == 0 ? null : random.nextInt(25) - 5,
                number % 6 == 0 ? null : BigDecimal.valueOf(random.nextInt(10_000), 2),
                random.nextInt(4) == 0,
                number % 13 == 0 ? null : List.of("DRAFT", "OPEN", "LOCKED").get(random.nextInt(3)),
                Timestamp.from(Instant.parse("2026-05-01T00:00:00Z").plusMillis(random.nextInt(400_000_000))));
        for (int i = random.nextInt(4); i > 0; i--) {
            onBoth(
                    "insert into comment (id, post_id, text, likes) values (?, ?, ?, ?)",
                    id + 240_000L * i,
                    id,
                    TITLES.get(random.nextInt(TITLES.size())),
                    random.nextInt(5) == 0 ? null : random.nextInt(6));
        }
    }

    public void onBoth(String sql, Object... values) {
        one.jdbc().update(sql, values);
        sharded.jdbc().update(sql, values);
    }

    public App app() {
        return app;
    }

    public Running one() {
        return one;
    }

    public Running sharded() {
        return sharded;
    }

    public List<Long> postIds() {
        return postIds;
    }

    /** Makes the call on both, each in a transaction that is rolled back. */
    public Outcome compare(BiFunction<Running, EntityManager, Object> call) {
        Object expected = rolledBack(one, call);
        try {
            return new Outcome(expected, rolledBack(sharded, call), null);
        } catch (RuntimeException e) {
            return new Outcome(expected, e, Running.refusalIn(e).orElse(null));
        }
    }

    public void assertSame(String what, BiFunction<Running, EntityManager, Object> call) {
        Outcome outcome = compare(call);
        if (outcome.actual() instanceof Throwable failure) {
            throw new AssertionError(what + ": " + failure, failure);
        }
        assertThat(outcome.actual()).as(what).isEqualTo(outcome.expected());
    }

    private static Object rolledBack(Running app, BiFunction<Running, EntityManager, Object> call) {
        return app.bean(TransactionTemplate.class).execute(status -> {
            status.setRollbackOnly();
            return app.get(entities -> plain(call.apply(app, entities)));
        });
    }

    /** Runs SQL, and gives the rows, or the count with what the tables then hold. */
    public static Object run(Running app, String sql, Object... values) {
        if (sql.matches("(?is)[( ]*(select|with).*")) {
            return app.jdbc().query(sql, Twins::row, values);
        }
        return List.of(app.jdbc().update(sql, values), contents(app));
    }

    public static Object contents(Running app) {
        return Stream.of("post", "comment", "category", "member")
                .map(table -> run(app, "select * from " + table + " order by id"))
                .toList();
    }

    private static List<Object> row(ResultSet row, int number) throws SQLException {
        List<Object> values = new ArrayList<>();
        for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
            values.add(row.getObject(i));
        }
        return values;
    }

    private static Object plain(Object value) {
        return switch (value) {
            case Post post ->
                Arrays.asList(post.id, post.title, post.created, post.author == null ? null : post.author.getName());
            case Board board -> board.id;
            case Category category -> category.id;
            case Comment comment -> comment.id;
            case Object[] row -> plain(Arrays.asList(row));
            case Iterable<?> rows -> {
                List<Object> plain = new ArrayList<>();
                rows.forEach(row -> plain.add(plain(row)));
                yield plain;
            }
            case null, default -> value;
        };
    }

    /** Makes texts that MySQL's collation takes for equal the same, as either may stand for their group. */
    public static Object folded(Object value) {
        if (value instanceof List<?> values) {
            return values.stream().map(Twins::folded).toList();
        }
        return value instanceof String text ? text.toLowerCase(Locale.ROOT).replace('é', 'e') : value;
    }

    @Override
    public void close() {
        one.close();
        sharded.close();
    }
}
