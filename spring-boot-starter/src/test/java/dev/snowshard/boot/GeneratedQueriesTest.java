package dev.snowshard.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.boot.support.QueryGenerator;
import dev.snowshard.boot.support.Twins;
import dev.snowshard.sharding.Resharding;
import dev.snowshard.testing.Engine;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.dao.DataAccessException;

/** Generated statements give the same answer on four shards as on one database, or are refused. */
class GeneratedQueriesTest {
    private static final int QUERIES = Integer.getInteger("queries", 200);
    private static final long SEED = Long.getLong("seed", 1);

    /** What does not match reads one table once, and has to be answered. */
    private static final Pattern MAY_BE_REFUSED = Pattern.compile(" join |.select |over \\(|avg\\(");

    @ParameterizedTest
    @EnumSource(Engine.class)
    void noneDiffers(Engine engine) {
        try (var twins = new Twins(engine)) {
            compare(twins, engine, SEED, QUERIES);
            // With the same rows on two shards: on the target before a switch, and on the source after it.
            for (String step : List.of("Comparing", "Deleting")) {
                stopRebalanceAt(twins, step);
                compare(twins, engine, SEED + step.length(), QUERIES / 2);
            }
        }
    }

    private static void stopRebalanceAt(Twins twins, String step) {
        assertThatThrownBy(() -> twins.sharded()
                        .bean(Resharding.class)
                        .withWeight("s1", 0)
                        .withWeight("s2", 30)
                        .rebalance(progress -> {
                            if (progress.step().startsWith(step)
                                    && twins.app().counts("post").stream()
                                                    .mapToLong(count -> count)
                                                    .sum()
                                            > 40) {
                                throw new IllegalStateException("Stopped");
                            }
                        }))
                .hasMessage("Stopped");
    }

    private static void compare(Twins twins, Engine engine, long seed, int queries) {
        var generator = new QueryGenerator(seed, twins.postIds(), engine == Engine.MYSQL);
        Map<String, Integer> tally = new TreeMap<>();
        List<String> differences = new ArrayList<>();
        for (int done = 0; done < queries; ) {
            QueryGenerator.Query query = generator.next();
            String verdict = verdict(twins, query, differences);
            tally.merge(verdict, 1, Integer::sum);
            done += verdict.startsWith("same") || verdict.equals("different") ? 1 : 0;
            assertThat(tally.getOrDefault("refused", 0)).as("refused").isLessThan(queries * 5 / 4);
            assertThat(tally.getOrDefault("invalid on one database", 0)).isLessThan(queries);
        }
        System.out.println(engine + ", " + queries + " generated statements: " + tally);

        assertThat(differences.stream()
                        .sorted(Comparator.comparingInt(String::length))
                        .limit(8))
                .isEmpty();
        assertThat(tally.get("same, on several shards")).isGreaterThan(queries / 2);
        assertThat(tally.get("same, on one shard")).isGreaterThanOrEqualTo(queries / 10);
    }

    private static String verdict(Twins twins, QueryGenerator.Query query, List<String> differences) {
        Twins.Outcome outcome;
        Set<String> reached = new HashSet<>();
        try {
            outcome = twins.compare((app, entities) -> {
                var rows = new AtomicReference<Object>();
                Runnable run = () ->
                        rows.set(Twins.run(app, query.sql(), query.parameters().toArray()));
                if (app.equals(twins.sharded())) {
                    reached.addAll(app.shards().reachedBy(run));
                } else {
                    run.run();
                }
                return comparable(rows.get(), query, twins.app().engine());
            });
        } catch (DataAccessException e) {
            return "invalid on one database";
        }
        if (outcome.refusal() != null) {
            if (!MAY_BE_REFUSED.matcher(query.sql()).find()) {
                differences.add("\n" + query + "\n  is plain, but " + outcome.refusal());
            }
            return "refused";
        }
        if (!outcome.same()) {
            differences.add("\n" + query + "\n  expected " + outcome.expected() + "\n  but was  " + outcome.actual());
            return "different";
        }
        return reached.size() == 1 ? "same, on one shard" : "same, on several shards";
    }

    // On MySQL 'Ann' and 'ann' tie in a sort, either may stand for their group, and the query's plan decides whether
    // a computed whole number is an INT or a BIGINT.
    private static Object comparable(Object result, QueryGenerator.Query query, Engine engine) {
        List<?> rows = (List<?>) (engine == Engine.MYSQL ? widened(Twins.folded(result)) : result);
        return query.ordered()
                ? rows
                : rows.stream().sorted(Comparator.comparing(Object::toString)).toList();
    }

    private static Object widened(Object value) {
        if (value instanceof List<?> values) {
            return values.stream().map(GeneratedQueriesTest::widened).toList();
        }
        return value instanceof Integer number ? Long.valueOf(number) : value;
    }
}
