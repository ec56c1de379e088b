package dev.snowshard.sharding.internal.planner;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.plan.Plan;
import dev.snowshard.sharding.internal.plan.Spread;
import dev.snowshard.sharding.internal.plan.SqlText;
import dev.snowshard.sharding.internal.plan.Traits;
import dev.snowshard.sharding.internal.route.PlanBinder;
import dev.snowshard.sharding.internal.route.PlannedStatement;
import dev.snowshard.sharding.internal.syntax.Query;
import dev.snowshard.sharding.internal.syntax.Refusal;
import dev.snowshard.sharding.internal.syntax.Statement;
import dev.snowshard.sharding.internal.syntax.StatementReader;
import dev.snowshard.sharding.internal.syntax.Tokens;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decides once for each SQL text whether it can run, and how. What it does not know to be right, it refuses. */
public final class Planner {
    private static final int MAX_LENGTH = 16 << 20;
    private static final int MAX_DEPTH = 64;
    private static final int CACHED_CHARACTERS = 4 << 20;
    private static final Set<String> TRANSACTION_VERBS =
            Set.of("begin", "start", "commit", "rollback", "savepoint", "release", "xa", "use");
    private static final Set<String> SESSION_VERBS =
            Set.of("set", "lock", "unlock", "prepare", "execute", "deallocate", "handler");
    private static final Set<String> SCHEMA_VERBS = Set.of(
            "create",
            "alter",
            "drop",
            "rename",
            "truncate",
            "analyze",
            "optimize",
            "repair",
            "check",
            "flush",
            "grant",
            "revoke",
            "lock",
            "unlock");
    private static final Set<String> INSPECTING_VERBS = Set.of("show", "explain", "describe", "desc");

    private static final Set<String> BEFORE_TABLE =
            Set.of("from", "join", "straight_join", "into", "update", "table", "call");
    private static final Pattern NAME = Pattern.compile("[\\p{L}_`\"]");

    private final Catalog catalog;
    private final PlanBinder binder;
    private final Cache<String, PlannedStatement> plans = Caffeine.newBuilder()
            .maximumWeight(CACHED_CHARACTERS)
            .weigher((String sql, PlannedStatement _) -> sql.length() + 200)
            .executor(Runnable::run)
            .build();

    public Planner(Topology topology, Schema schema) {
        this(new Catalog(topology, schema));
        // Now, and not in the first statement.
        catalog.router();
    }

    Planner(Catalog catalog) {
        this.catalog = catalog;
        binder = new PlanBinder(catalog.topology(), catalog.schema().dialect(), catalog::router);
    }

    public Schema schema() {
        return catalog.schema();
    }

    /** The plan of a statement. That of a refused one throws whenever it is asked for a route. */
    public PlannedStatement plan(String sql) {
        PlannedStatement plan = plans.getIfPresent(sql);
        if (plan == null) {
            plan = decide(sql, null);
            plans.put(sql, plan);
        }
        return plan;
    }

    /** The names that a statement uses as tables or routines and that the schema lacks. None once it has been planned. */
    public Set<String> unknownNames(String sql) {
        if (plans.getIfPresent(sql) != null || sql.length() > MAX_LENGTH) {
            return Set.of();
        }
        var tokens = new Tokens(sql, catalog.schema().dialect());
        int from = tokens.find(0, "from");
        return IntStream.range(1, tokens.size())
                .filter(i -> BEFORE_TABLE.contains(tokens.word(i - 1))
                        || (i > from && tokens.are(i - 1, ","))
                        || FunctionCalls.isCall(tokens, i))
                .filter(i ->
                        !tokens.are(i + 1, ".") && NAME.matcher(tokens.word(i)).lookingAt())
                .mapToObj(tokens::name)
                .filter(name ->
                        !catalog.knows(name) && KnownFunctions.dependenceOf(name) == KnownFunctions.Dependence.UNKNOWN)
                .collect(Collectors.toSet());
    }

    /** The plan of a statement that is to see one shard's rows only. Writes that could misplace a row are routed. */
    public PlannedStatement planOn(String shard, String sql) {
        return decide(sql, shard);
    }

    private PlannedStatement decide(String sql, @Nullable String onlyShard) {
        Set<String> tables = new TreeSet<>();
        try {
            if (sql.length() > MAX_LENGTH) {
                throw new Refusal("it is longer than " + MAX_LENGTH + " characters", "Bind long values as parameters");
            }
            var tokens = new Tokens(sql, catalog.schema().dialect());
            Set<String> names = tokens.names(0, tokens.size());
            names.stream().filter(catalog::hasRule).forEach(tables::add);
            checkForm(tokens);
            StatementEffect change = StatementEffect.of(tokens);
            catalog.checkTriggers(change.tables());
            Traits traits = StatementTraits.of(tokens, catalog.schema());
            if (onlyShard != null && OneShardCheck.staysOnItsShard(tokens, catalog)) {
                Plan plan =
                        fixed(sessionOrSchema(tokens), !change.reads() || callsWriter(tokens), List.of(onlyShard), sql);
                return finished(
                        tokens, plan, new Traits(traits.kind(), false, OneShardCheck.changesSession(tokens, catalog)));
            }
            checkPrograms(names, tables);
            return finished(tokens, planOf(tokens, tables), traits);
        } catch (Refusal refusal) {
            return new PlannedStatement(refuse(refusal, tables), Traits.NONE, 0, binder);
        } catch (StackOverflowError e) {
            return new PlannedStatement(
                    new Plan.Refuse(tables, "it is nested too deeply to be checked", "Simplify it"),
                    Traits.NONE,
                    0,
                    binder);
        }
    }

    static Plan.Refuse refuse(Refusal refusal, Set<String> tables) {
        return new Plan.Refuse(Set.copyOf(tables), String.valueOf(refusal.getMessage()), refusal.fix());
    }

    private static void checkForm(Tokens tokens) {
        if (tokens.size() == 0 || tokens.hideSql() || tokens.find(0, ";") < tokens.size() - 1) {
            throw new Refusal("the text is not exactly one plain statement", "Send one statement, with no /*! comment");
        }
        if (tokens.contain("sql_calc_found_rows")
                || tokens.contain("found_rows", "(")
                || tokens.contain("row_count", "(")) {
            throw new Refusal(
                    "one shard's session cannot tell how many rows a statement had",
                    "Use a count query, or the update count");
        }
        if (tokens.contain("release_all_locks", "(")) {
            throw new Refusal(
                    "a rebalance finds each connection by a named lock that it holds",
                    "Release your own locks by name");
        }
        if (TRANSACTION_VERBS.contains(tokens.verb()) || tokens.are(0, "set", "autocommit")) {
            throw new Refusal(
                    tokens.verb().toUpperCase(Locale.ROOT) + " would reach one shard's connection only",
                    "Use @Transactional, or the methods of java.sql.Connection");
        }
    }

    private void checkPrograms(Set<String> names, Set<String> tables) {
        boolean routed = !tables.isEmpty();
        catalog.programsAmong(names).forEach((program, used) -> {
            if (used.stream().anyMatch(catalog::hasRule) || (routed && !used.isEmpty())) {
                throw new Refusal(
                        program.body() == null
                                ? "the account may not read what %s %s does".formatted(program.kind(), program.name())
                                : "%s %s uses %s from inside one shard, which has only some of the rows"
                                        .formatted(
                                                program.kind(), program.name(), String.join(", ", new TreeSet<>(used))),
                        program.body() == null
                                ? "Grant it SHOW VIEW, or SHOW_ROUTINE, and start again"
                                : "Write its SQL into the statement, or " + Refusal.EACH_SHARD);
            }
        });
    }

    private Plan planOf(Tokens tokens, Set<String> tables) {
        if (SESSION_VERBS.contains(tokens.verb())) {
            throw new Refusal(
                    tokens.verb().toUpperCase(Locale.ROOT) + " would change one shard's session only",
                    "Put the setting in spring.datasource.hikari.connection-init-sql, or " + Refusal.EACH_SHARD);
        }
        if (tables.isEmpty() || (INSPECTING_VERBS.contains(tokens.verb()) && !tokens.contain("analyze"))) {
            return atHome(tokens);
        }
        if (tokens.depth() > MAX_DEPTH) {
            throw new Refusal("it is nested more than " + MAX_DEPTH + " deep", "Flatten it");
        }
        StatementReader.Parsed parsed = StatementReader.read(tokens);
        StatementAnalysis analysis = analysisOf(parsed);
        try {
            Plan plan = planOf(parsed.statement(), analysis);
            PlacementRules.checkHiddenKeys(analysis);
            PlacementRules.checkLocks(analysis);
            boolean unsorted = parsed.statement() instanceof Query query
                    && query.order().isEmpty()
                    && !(query.body() instanceof Query.Select select
                            && !analysis.block(select).aggregates().isEmpty());
            return analysis.tables().stream().anyMatch(catalog::hasRule)
                    ? analysis.fullText()
                            .checked(analysis.ownRows().applyTo(plan, analysis, this::planAsItIs), analysis, unsorted)
                    : atHome(tokens);
        } finally {
            if (!analysis.tables().isEmpty()) {
                tables.clear();
                tables.addAll(analysis.tables());
            }
        }
    }

    private Plan planAsItIs(String sql) {
        StatementReader.Parsed parsed =
                StatementReader.read(new Tokens(sql, catalog.schema().dialect()));
        return planOf(parsed.statement(), analysisOf(parsed));
    }

    private StatementAnalysis analysisOf(StatementReader.Parsed parsed) {
        return new StatementAnalysis(new StatementText(parsed.tokens(), parsed.hidesClause()), catalog);
    }

    private Plan planOf(Statement statement, StatementAnalysis analysis) {
        return switch (statement) {
            case Query query -> new SelectPlanner(analysis).plan(query);
            case Statement.Modify modify -> new UpdatePlanner(analysis, modify).plan();
            case Statement.Insert insert -> new InsertPlanner(analysis, insert).plan();
            case Statement.Truncate truncate -> truncate(truncate, analysis);
            case Statement.Other other -> other(other, analysis);
        };
    }

    private Plan other(Statement.Other other, StatementAnalysis analysis) {
        Tokens tokens = analysis.statement().tokens();
        other.tables().forEach(analysis::tableName);
        if (analysis.tables().isEmpty()
                || analysis.tables().stream().anyMatch(catalog::hasRule)
                || tokens.contain("select")) {
            throw new Refusal(
                    tokens.verb().toUpperCase(Locale.ROOT) + " statements are not routed",
                    "Change the schema in a migration, which reaches every shard, or " + Refusal.EACH_SHARD);
        }
        return atHome(tokens);
    }

    /** No shard can take a TRUNCATE back, so a DELETE that commits on all shards or on none stands for it. */
    private Plan truncate(Statement.Truncate truncate, StatementAnalysis analysis) {
        String table = analysis.tableName(truncate.table());
        if (!catalog.hasRule(table)) {
            return atHome(analysis.statement().tokens());
        }
        if (catalog.schema().programs().stream().anyMatch(program -> table.equals(program.table()))
                || catalog.schema().tables().values().stream()
                        .flatMap(child -> child.foreignKeys().stream())
                        .anyMatch(key -> key.parent().equals(table))) {
            throw new Refusal(
                    "TRUNCATE is run as a DELETE, so that it cannot stop halfway, and that would set off the table's triggers or the foreign keys to it",
                    "Use DELETE");
        }
        return decide("delete from " + analysis.statement().tokens().text(truncate.written()), null)
                .plan();
    }

    private Plan atHome(Tokens tokens) {
        boolean mayWrite = callsWriter(tokens);
        if (!mayWrite
                && tokens.verb().equals("select")
                && StatementEffect.locks(tokens)
                && FunctionCalls.sessionStateIn(tokens).isEmpty()) {
            return fixed(Spread.PARTS, true, List.of(catalog.topology().home()), tokens.sql());
        }
        boolean reads = !mayWrite && (StatementEffect.of(tokens).reads() || INSPECTING_VERBS.contains(tokens.verb()));
        return fixed(sessionOrSchema(tokens), !reads, List.of(catalog.topology().home()), tokens.sql());
    }

    /** The plan of a statement that always goes to the same shards. */
    static Plan fixed(Spread spread, boolean writes, List<String> shards, String sql) {
        return new Plan.Send(spread, writes, shards, SqlText.of(sql));
    }

    private boolean callsWriter(Tokens tokens) {
        return catalog.programsAmong(tokens.names(0, tokens.size())).keySet().stream()
                .anyMatch(program -> StoredPrograms.mayWrite(program, catalog.schema()));
    }

    private static Spread sessionOrSchema(Tokens tokens) {
        return SCHEMA_VERBS.contains(tokens.verb()) && !tokens.are(1, "temporary") ? Spread.SCHEMA : Spread.SESSION;
    }

    private PlannedStatement finished(Tokens tokens, Plan plan, Traits traits) {
        // A routine's OUT parameters have no value.
        return new PlannedStatement(plan, traits, tokens.verb().equals("call") ? 0 : tokens.markers(), binder);
    }
}
