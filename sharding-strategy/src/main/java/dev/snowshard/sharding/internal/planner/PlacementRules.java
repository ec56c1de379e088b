package dev.snowshard.sharding.internal.planner;

import static java.util.stream.Collectors.joining;

import dev.snowshard.sharding.internal.catalog.Table;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.plan.KeyProof;
import dev.snowshard.sharding.internal.plan.Plan;
import dev.snowshard.sharding.internal.plan.Spread;
import dev.snowshard.sharding.internal.plan.SqlText;
import dev.snowshard.sharding.internal.syntax.Refusal;
import dev.snowshard.sharding.internal.syntax.Tokens;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The rules on which kinds of table one statement may use together, and on what it may leave to each shard. */
final class PlacementRules {
    private PlacementRules() {}

    static boolean usesSharded(StatementAnalysis analysis) {
        return analysis.tables().stream().anyMatch(analysis.catalog()::isSharded);
    }

    static List<String> atHome(StatementAnalysis analysis) {
        return analysis.tables().stream()
                .filter(table -> !analysis.catalog().hasRule(table))
                .toList();
    }

    /** Refuses what only the home shard has, in a statement that runs elsewhere. */
    static void checkAwayFromHome(StatementAnalysis analysis) {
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

    /** Refuses what each shard would evaluate in its own way. */
    static void checkAcrossShards(StatementAnalysis analysis) {
        analysis.calls().checkAcrossShards();
        if (analysis.statement().tokens().setVariable()) {
            throw new Refusal(
                    "a SET_VAR hint would hold for each shard's part, and not for the whole",
                    "Leave the hint out, or confine the statement to one key");
        }
    }

    /** Those who lock a row of a broadcast table meet on the home shard's copy, which a read of sharded rows does not use. */
    static void checkLocks(StatementAnalysis analysis) {
        for (String table : analysis.lockedTables()) {
            if (analysis.catalog().isBroadcast(table) && usesSharded(analysis)) {
                throw new Refusal(
                        "it would lock rows of the broadcast table " + table
                                + " in one copy only, which keeps out nobody who locks them in another",
                        "Name only the sharded tables after FOR UPDATE OF or, in JPQL, leave that join out. Lock the broadcast rows with a query of their own");
            }
        }
    }

    /**
     * The plan of a statement on sharded tables. It runs as it is when its values confine it to one key, and otherwise only if it
     * is right across shards.
     */
    static Plan byKeys(StatementAnalysis analysis, SqlText sql, boolean writes, Supplier<Plan> acrossShards) {
        Plan otherwise;
        try {
            otherwise = acrossShards.get();
            checkAcrossShards(analysis);
        } catch (Refusal refusal) {
            otherwise = Planner.refuse(refusal, analysis.tables());
        }
        Catalog catalog = analysis.catalog();
        Set<SlotColumn> rowKeys = analysis.tables().stream()
                .filter(_ -> analysis.tables().size() == 1)
                .flatMap(table -> catalog.slotColumns(table).stream())
                .filter(column ->
                        catalog.schema().table(column.table()).primaryKey().equals(List.of(column.name())))
                .collect(Collectors.toUnmodifiableSet());
        KeyProof proof = analysis.conditions().proof();
        return new Plan.IfOneKey(
                proof, proof.covering(), rowKeys, new Plan.Send(Spread.PARTS, writes, null, sql), otherwise);
    }

    /** Refuses MySQL's own names for a row, of which one is counted on each shard, and the other hides a key. */
    static void checkHiddenKeys(StatementAnalysis analysis) {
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
    static @Nullable Plan unshardedWrite(StatementAnalysis analysis, Set<String> written, boolean limited) {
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
                    Spread.SESSION, true, List.of(catalog.topology().home()), tokens.sql());
        }
        checkAwayFromHome(analysis);
        analysis.calls().checkForCopies();
        if (StatementEffect.of(tokens).kind() != StatementEffect.Kind.INSERT
                && tokens.find(0, "ignore") < tokens.size()) {
            throw new Refusal(
                    "IGNORE would pass over a row only in the copies of a broadcast table where another row refers to it",
                    "Leave IGNORE out, and pick the rows with WHERE");
        }
        if (limited) {
            throw new Refusal(
                    "LIMIT could pick other rows in each copy of a broadcast table", "Pick the rows by primary key");
        }
        return Planner.fixed(Spread.COPIES, true, catalog.serving(), tokens.sql());
    }

    /** Why the statement's sharded tables cannot be joined shard by shard. */
    static Refusal notColocated(StatementAnalysis analysis, List<Long> drivers) {
        KeyProof colocation = analysis.conditions().proof();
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
