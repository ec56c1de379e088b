package dev.snowshard.sharding.sql;

import static java.util.stream.Collectors.joining;

import dev.snowshard.sharding.internal.catalog.Table;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rules on which kinds of table one statement may use together. */
final class Mixing {
    private Mixing() {}

    static boolean usesSharded(Analysis analysis) {
        return analysis.tables().stream().anyMatch(analysis.catalog()::isSharded);
    }

    static List<String> atHome(Analysis analysis) {
        return analysis.tables().stream()
                .filter(table -> !analysis.catalog().hasRule(table))
                .toList();
    }

    /** Refuses what only the home shard has, in a statement that runs elsewhere. */
    static void checkAwayFromHome(Analysis analysis) {
        List<String> home = atHome(analysis);
        if (!home.isEmpty()) {
            throw new Refusal(
                    "%s has no rule, so its rows are on the home shard alone, apart from the other tables' rows"
                            .formatted(home.get(0)),
                    "Give it 'strategy: broadcast', or read it with a query of its own");
        }
        FunctionCalls.sessionStateIn(analysis.statement().tokens()).ifPresent(state -> {
            throw new Refusal(state + " belongs to one shard's session", "Bind the value as a parameter");
        });
    }

    /** Refuses MySQL's own names for a row, of which one is counted on each shard, and the other hides a key. */
    static void checkHiddenKeys(Analysis analysis) {
        Tokens tokens = analysis.statement().tokens();
        Set<String> names = tokens.names(0, tokens.size());
        for (String name : List.of(Table.GENERATED_KEY, "_rowid")) {
            if (names.contains(name)
                    && !analysis.catalog().knows(name)
                    && analysis.tables().stream().anyMatch(analysis.catalog()::hasRule)) {
                throw new Refusal(name + " identifies a row within one shard only", "Use the table's own columns");
            }
        }
    }

    /** The plan of a write to tables that are not sharded, or null where all the written tables are sharded. */
    static @Nullable Plan unshardedWrite(Analysis analysis, Set<String> written, boolean limited) {
        Catalog catalog = analysis.catalog();
        Tokens tokens = analysis.statement().tokens();
        if (written.stream().allMatch(catalog::isSharded)) {
            checkAwayFromHome(analysis);
            return null;
        }
        if (usesSharded(analysis)) {
            throw new Refusal(
                    "it writes a table that is not sharded from rows that are spread over the shards",
                    "Read the rows first, then write with the values as parameters");
        }
        if (written.stream().noneMatch(catalog::isBroadcast)) {
            return Planner.fixed(
                    Route.Spread.SESSION, true, List.of(catalog.topology().home()), tokens.sql());
        }
        checkAwayFromHome(analysis);
        analysis.calls().checkForCopies();
        if (Change.of(tokens).kind() != Change.Kind.INSERT && tokens.find(0, "ignore") < tokens.size()) {
            throw new Refusal(
                    "IGNORE would pass over a row only in the copies of a broadcast table where another row refers to it",
                    "Leave IGNORE out, and pick the rows with WHERE");
        }
        if (limited) {
            throw new Refusal(
                    "LIMIT could pick other rows in each copy of a broadcast table", "Pick the rows by primary key");
        }
        return Planner.fixed(Route.Spread.COPIES, true, catalog.serving(), tokens.sql());
    }

    /** Why the statement's sharded tables cannot be joined shard by shard. */
    static Refusal notColocated(Analysis analysis, List<Long> drivers) {
        Colocation colocation = analysis.colocation();
        if (drivers.isEmpty()) {
            return new Refusal(
                    "no sharded table drives it: each is in a subquery, a UNION, a derived table "
                            + "that groups, limits or ranks rows, or the optional side of an outer join, so each shard would "
                            + "answer from its own rows alone",
                    "Put the sharded table first in the outer FROM clause. For a page that fetches a collection, read the page, then the collections of its ids. Otherwise: "
                            + Refusal.ONE_KEY);
        }
        long driver = drivers.stream()
                .min(Comparator.comparingInt(uses -> colocation.missedFrom(uses).size()))
                .orElseThrow();
        Set<String> missed = colocation.missedFrom(driver);
        return new Refusal(
                "the rows of %s that a row of %s needs can be on another shard"
                        .formatted(String.join(" and ", missed), String.join(" and ", colocation.tables(driver))),
                ("A join needs a column that places its table's rows on both sides, and by the same strategy. Those columns are %s."
                                + " Otherwise run a second query, as a to-one does by itself when it is not joined, or broadcast a small table that rarely changes")
                        .formatted(colocation.tables(-1).stream()
                                .flatMap(table -> analysis.catalog().slotColumns(table).stream())
                                .map(column -> column + " by " + column.strategy())
                                .collect(joining(", "))));
    }
}
