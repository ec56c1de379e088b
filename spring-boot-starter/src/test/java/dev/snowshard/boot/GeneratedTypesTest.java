package dev.snowshard.boot;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.JdbcTwins;
import dev.snowshard.boot.support.TypedColumns;
import dev.snowshard.boot.support.TypedGenerator;
import dev.snowshard.boot.support.TypedGenerator.Generated;
import dev.snowshard.boot.support.TypedGenerator.Kind;
import dev.snowshard.testing.Engine;
import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.Connection;
import java.sql.SQLException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Generated statements over every column type have the same outcome on four shards as on one MySQL: the same labels,
 * values and classes, counts, warnings and errors, and the same rows afterwards. All use one small pool, with TLS on, so
 * that whatever a failure leaves on a connection meets the next statement.
 */
class GeneratedTypesTest {

    private static final int STATEMENTS = Integer.getInteger("queries", 1_000);
    private static final long SEED = Long.getLong("seed", 1);
    private static final JdbcTwins.Work CONTENTS =
            connection -> JdbcTwins.run(connection, "select * from typed order by id");

    @Test
    void noneDiffers() {
        App app = App.sharded(Engine.MYSQL, 4)
                .rule("typed", "modulo")
                .set("spring.datasource.hikari.maximum-pool-size", 2);
        try (var twins = new JdbcTwins(app, "?sslMode=REQUIRED", new String[] {TypedColumns.TABLE})) {
            var random = new Random(SEED);
            var generator = new TypedGenerator(SEED);
            Map<String, Integer> tally = new TreeMap<>();
            List<String> differences = new ArrayList<>();
            for (int i = 0; i < STATEMENTS; i++) {
                if (i % 50 == 0) {
                    refill(twins, random);
                }
                Generated statement = generator.next();
                JdbcTwins.Work work = i % 3 == 0 ? inTransaction(statement) : connection -> run(connection, statement);
                String verdict = compare(twins, statement, work, differences);
                tally.merge(verdict, 1, Integer::sum);
                if (verdict.equals("different")) {
                    refill(twins, random);
                }
            }
            System.out.println(STATEMENTS + " generated statements over every type: " + tally);

            assertThat(differences.stream()
                            .sorted(Comparator.comparingInt(String::length))
                            .limit(12))
                    .isEmpty();
            assertThat(tally.getOrDefault("refused", 0)).isLessThan(STATEMENTS / 50);
            assertThat(tally.get("same error")).isGreaterThan(STATEMENTS / 20);
            assertThat(tally.get("same")).isGreaterThan(STATEMENTS * 2 / 3);
        }
    }

    private static void refill(JdbcTwins twins, Random random) {
        String rows = IntStream.rangeClosed(1, TypedGenerator.ROWS)
                .mapToObj(id -> TypedColumns.row(id, random))
                .collect(joining(", "));
        JdbcTwins.Work empty = connection -> JdbcTwins.run(connection, "delete from typed");
        twins.onOne(empty);
        twins.onShards(empty);
        twins.fill("insert into typed values " + rows);
    }

    private static Object run(Connection connection, Generated statement) throws SQLException {
        return statement.batch() != null
                ? JdbcTwins.batch(connection, statement.sql(), statement.batch())
                : JdbcTwins.run(connection, statement.sql(), statement.values().toArray());
    }

    /** Between two other writes, and committed even where it has failed. */
    private static JdbcTwins.Work inTransaction(Generated statement) {
        return connection -> {
            connection.setAutoCommit(false);
            JdbcTwins.run(connection, "update typed set ti = 1 where id in (1, 2)");
            Object outcome = JdbcTwins.attempt(connection, _ -> run(connection, statement));
            if (!(outcome instanceof JdbcTwins.Refused)) {
                JdbcTwins.run(connection, "update typed set ti = 2 where id in (2, 3)");
                connection.commit();
            }
            return outcome;
        };
    }

    private static String compare(JdbcTwins twins, Generated statement, JdbcTwins.Work work, List<String> differences) {
        Object actual = twins.onShards(work);
        if (actual instanceof JdbcTwins.Refused) {
            return "refused";
        }
        Object expected = twins.onOne(work);
        boolean mayHaveWritten = statement.kind() == Kind.WRITE || expected instanceof JdbcTwins.Failure;
        if (!comparable(expected, statement).equals(comparable(actual, statement))) {
            differences.add("\n%s\n  expected %s\n  but was  %s"
                    .formatted(statement, comparable(expected, statement), comparable(actual, statement)));
        } else if (mayHaveWritten && !twins.onOne(CONTENTS).equals(twins.onShards(CONTENTS))) {
            differences.add("\n%s\n  left other rows".formatted(statement));
        } else {
            return expected instanceof JdbcTwins.Failure ? "same error" : "same";
        }
        return "different";
    }

    private static Object comparable(Object outcome, Generated statement) {
        return outcome instanceof JdbcTwins.Rows rows
                ? List.of(
                        rows.labels(),
                        rows.values().stream()
                                .map(row -> row.stream()
                                        .map(value -> comparable(value, statement.kind()))
                                        .toList())
                                .toList())
                : outcome;
    }

    // One MySQL's own plan decides which spelling stands for a group, the last digits of a floating-point sum, and
    // whether a computed whole number is an INT or a BIGINT.
    private static String comparable(Object value, Kind kind) {
        Object settled = kind != Kind.GROUPS
                ? value
                : switch (value) {
                    case String text ->
                        Normalizer.normalize(text, Normalizer.Form.NFD)
                                .replaceAll("\\p{M}|^ +| +$", "")
                                .toLowerCase(Locale.ROOT);
                    case Double real ->
                        BigDecimal.valueOf(real).round(new MathContext(10)).doubleValue();
                    case null, default -> value;
                };
        return settled == null
                ? "null"
                : settled + ":"
                        + settled.getClass()
                                .getSimpleName()
                                .replace("Integer", settled instanceof Integer ? "Long" : "Integer");
    }
}
