package dev.snowshard.sharding.internal.planner;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.sharding.internal.route.Merge;
import dev.snowshard.sharding.internal.route.Parameter;
import dev.snowshard.sharding.internal.route.PlannedStatement;
import dev.snowshard.sharding.internal.route.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each file under {@code plans} has statements with what is planned for them, so a change of plan shows as a diff.
 *
 * <p>A statement is one line, with any values after {@code -- values}, and what follows it is indented. A file's name ends
 * in its {@link ForumCatalog} setting. {@code -Dplans.update} writes the files anew.
 */
class GoldenPlansTest {

    static Stream<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("src/test/resources/plans"))) {
            return files.sorted().toList().stream();
        }
    }

    @ParameterizedTest
    @MethodSource("files")
    void thePlansAreAsRecorded(Path file) throws IOException {
        Planner planner = ForumCatalog.planner(file.getFileName().toString().split("\\.", -1)[1]);
        String recorded = Files.readString(file);
        String planned = recorded.lines()
                .filter(line -> !line.isEmpty() && !line.startsWith(" "))
                .map(line -> line + "\n"
                        + (line.startsWith("#") ? "" : describe(planner, line).indent(2)))
                .collect(joining("\n"));
        if (Boolean.getBoolean("plans.update")) {
            Files.writeString(file, planned);
        }
        assertThat(planned).isEqualTo(Files.readString(file));
    }

    static String describe(Planner planner, String line) {
        String[] parts = line.split(" -- values ", -1);
        List<Parameter> values = parts.length == 1
                ? List.of()
                : Stream.of(parts[1].split(", ", -1))
                        .map(value -> new Parameter(
                                value.equals("null")
                                        ? null
                                        : value.matches("-?\\d+") ? (Object) Long.valueOf(value) : value,
                                (_, _) -> {}))
                        .toList();
        try {
            PlannedStatement planned = planner.plan(parts[0]);
            return planned.plan().print().stripTrailing() + "\n" + sent(planned.route(values));
        } catch (SQLException e) {
            return "=> " + e.getMessage();
        }
    }

    /** Where the statement goes with its values. Shards that get the same are listed together. */
    private static String sent(Route route) {
        Map<String, List<String>> shardsByStatement = route.steps().stream()
                .collect(Collectors.groupingBy(
                        GoldenPlansTest::text,
                        LinkedHashMap::new,
                        Collectors.mapping(Route.Step::shard, Collectors.toList())));
        var out = new StringBuilder("=> %s, %s%s%s\n"
                .formatted(
                        route.spread(),
                        route.traits().kind(),
                        route.writes() ? ", writes" : "",
                        route.traits().readsClock() ? ", one time" : ""));
        shardsByStatement.forEach((statement, shards) ->
                out.append("   ").append(shards).append(' ').append(statement).append('\n'));
        if (route.merge() instanceof Merge.Rows rows) {
            out.append("   merge skips %d%s\n"
                    .formatted(
                            rows.offset(),
                            (rows.count() == Long.MAX_VALUE ? "" : ", takes " + rows.count())
                                    + (rows.streams() ? ", spooled" : "")));
        } else if (route.merge() instanceof Merge.Groups groups) {
            out.append("   then ")
                    .append(text(groups.step(
                            "s0",
                            "<parts>",
                            List.of(),
                            Collections.nCopies(groups.layout().columns(), "decimal(65, 4)"))))
                    .append('\n');
        }
        if (route.guard() != null) {
            out.append("   if no row changed: ").append(route.guard().probe()).append('\n');
        }
        return out.toString();
    }

    private static String text(Route.Step step) {
        return step.sql().strip()
                + (step.parameters().isEmpty()
                        ? ""
                        : " " + step.parameters().stream().map(Parameter::value).toList());
    }
}
