package dev.snowshard.sharding.internal.planner;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.plan.Spread;
import dev.snowshard.sharding.internal.route.Parameter;
import dev.snowshard.sharding.internal.route.Route;
import dev.snowshard.sharding.internal.syntax.Refusal;
import dev.snowshard.sharding.internal.syntax.Tokens;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Proves that a statement, run on each shard in turn, does what it would do on one database. */
final class MigrationProof {

    private static final String FROM_THE_APPLICATION =
            "Take it out of the migration and do it from the application, as an ApplicationRunner can, with statements that each name their keys";

    private final Catalog catalog;
    private final Planner planner;
    private final Function<String, Optional<TableRule>> ruleOf;
    private final Predicate<String> isSharded;
    private final Set<Schema.Program> entered = new HashSet<>();

    /** @param ruleOf also knows the tables that are still to be created, or to get their keys */
    MigrationProof(Catalog catalog, Function<String, Optional<TableRule>> ruleOf) {
        this.catalog = catalog;
        this.ruleOf = ruleOf;
        isSharded = table -> ruleOf.apply(table).filter(TableRule::sharded).isPresent();
        planner = new Planner(catalog);
    }

    /** One shard has all the rows, so only an id outside its key's slot can go wrong, at the first rebalance. */
    void onOneDatabase(Tokens statement) throws SQLException {
        StatementEffect change = StatementEffect.of(statement);
        for (String table : change.tables()) {
            if (catalog.slotColumns(table).size() > 1
                    && (change.kind() == StatementEffect.Kind.INSERT || change.assignsSlotColumn(table, catalog))) {
                route(statement);
            }
        }
    }

    /** No shard has a sharded row, so only new rows, and values that differ between copies, can go wrong. */
    void onEmptyTables(Tokens statement) {
        StatementEffect change = StatementEffect.of(statement);
        checkNoNewShardedRows(change);
        if (change.tables().stream().anyMatch(catalog::isBroadcast)
                && change.tables().stream().noneMatch(isSharded)) {
            new FunctionCalls(statement, catalog.schema()).checkForCopies();
        }
    }

    void onEachShard(Tokens statement) throws SQLException {
        Schema.Program defined = ProgramBody.definedBy(statement);
        if (defined != null) {
            checkDefinition(defined);
            return;
        }
        switch (statement.verb()) {
            case "call" -> checkCall(statement);
            case "create" -> checkCreation(statement);
            case "alter" -> checkAlteration(statement);
            case "set", "do" -> checkExpression(statement);
            case "select",
                    "with",
                    "table",
                    "insert",
                    "replace",
                    "update",
                    "delete",
                    "merge",
                    "load",
                    "handler",
                    "runscript",
                    "import" -> checkRows(statement);
            default -> {}
        }
    }

    private void checkRows(Tokens statement) throws SQLException {
        StatementEffect change = StatementEffect.of(statement);
        checkNoNewShardedRows(change);
        if (asksForNoRow(statement)) {
            return;
        }
        if (statement.are(0, "merge") && usedTables(statement).stream().allMatch(catalog::isBroadcast)) {
            new FunctionCalls(statement, catalog.schema()).checkForCopies();
            return;
        }
        if (usedTables(statement).stream().noneMatch(catalog::hasRule)
                && catalog.programsAmong(statement.names(0, statement.size())).isEmpty()) {
            catalog.checkTriggers(change.tables());
            return;
        }
        Route route = route(statement);
        boolean readsSharded = change.tables().isEmpty()
                && (route.merge() != null
                        || (route.spread() == Spread.PARTS
                                && usedTables(statement).stream().anyMatch(isSharded)));
        if (readsSharded) {
            throw new Refusal(
                    "a migration runs on each shard, and would take one shard's rows for all of them",
                    FROM_THE_APPLICATION);
        }
    }

    /** This is how tools ask for a table's columns, and how scripts copy them. */
    private static boolean asksForNoRow(Tokens query) {
        return query.are(0, "select")
                && query.find(0, "(", "union") == query.size()
                && query.text(query.find(0, "where"), query.size())
                        .matches("(?i)where\\s+(0\\s*=\\s*1|1\\s*=\\s*0|false)");
    }

    /** The planner's proof holds for any shard: one that has none of the rows is left as it is. */
    private Route route(Tokens statement) throws SQLException {

        Route route;
        try {
            route = planner.plan(statement.sql()).route(Collections.nCopies(statement.markers(), Parameter.UNKNOWN));
        } catch (StatementRefusedException e) {
            throw new Refusal(
                    "a migration runs on each shard, and " + e.why(),
                    e.why().contains("broadcast") ? e.fix() : FROM_THE_APPLICATION);
        }
        if (route.guard() != null) {
            throw new Refusal(
                    "the migration changes a column that decides the shard that a row is on",
                    "Move such rows from the application: save a copy with the new key and delete the old row");
        }
        return route;
    }

    private void checkNoNewShardedRows(StatementEffect change) {
        if (change.kind() == StatementEffect.Kind.INSERT
                && change.tables().stream().anyMatch(isSharded)
                && catalog.owners().size() > 1) {
            throw new Refusal(
                    "a migration runs on each shard, so each would get a copy of these rows",
                    "Insert them from the application, or move them to data.sql, which is routed and runs at each start under spring.sql.init.mode=always");
        }
    }

    private void checkCreation(Tokens ddl) {
        int kind = ddl.find(0, "table", "view", "index");
        if (!ddl.are(kind, "table")) {
            return;
        }
        int name = kind + (ddl.are(kind + 1, "if") ? 4 : 1);
        name += ddl.are(name + 1, ".") ? 2 : 0;
        Tokens query = ddl.slice(
                IntStream.range(name + 1, ddl.size())
                        .filter(i -> ddl.word(i).matches("select|with|table"))
                        .findFirst()
                        .orElse(ddl.size()),
                ddl.size());
        if (asksForNoRow(query)) {
            return;
        }
        Set<String> read = usedTables(query);
        if (read.stream().anyMatch(isSharded)) {
            throw new Refusal(
                    "a migration runs on each shard, so the new table would be filled from one shard's rows only",
                    "Create it empty, and copy the rows from the application");
        }
        if (ruleOf.apply(ddl.name(name)).isPresent() && query.size() > 0) {
            throw new Refusal(
                    "a migration runs on each shard, so each would fill the new table by itself",
                    "Create it empty, and insert the rows with a statement of their own");
        }
    }

    private void checkAlteration(Tokens ddl) {
        int at = ddl.find(0, "table") + 1;
        at += ddl.are(at, "if") ? 2 : 0;
        at += ddl.are(at + 1, ".") ? 2 : 0;
        String table = at < ddl.size() ? ddl.name(at) : "";
        boolean numbers = IntStream.range(at + 3, ddl.size())
                .anyMatch(i -> ddl.are(i, "auto_increment")
                        ? !ddl.word(i + 1).matches("=|\\d+")
                        : ddl.are(i, "serial")
                                && !ddl.word(i - 1).matches("add|column|drop|modify|change|to|after|\\(|,"));
        if (numbers
                && catalog.hasRule(table)
                && catalog.schema().table(table).columns().stream().noneMatch(Column::identity)) {
            throw new Refusal(
                    "each shard would number the rows by itself",
                    "Add a plain column, and fill it from the application");
        }
        for (int i = at + 1; i < ddl.size() - 1; i++) {
            int column = ddl.are(i + 1, "column") ? i + 2 : i + 1;
            boolean replaced = column < ddl.size()
                    && (ddl.word(i).matches("drop|rename")
                            || (ddl.are(i, "change")
                                    && column + 1 < ddl.size()
                                    && !ddl.name(column).equals(ddl.name(column + 1))));
            if ((replaced && catalog.slotColumn(table, ddl.name(column)) != null)
                    || (ddl.are(i, "exchange", "partition") && catalog.hasRule(table))) {
                throw new Refusal(
                        "it takes away the column that decides the shard that a row is on, or swaps the rows for others",
                        "Create a new table with a rule of its own, and copy the rows from the application");
            }

            if (ddl.are(i, "default") && catalog.isBroadcast(table) && ddl.contain("add")) {
                int end = ddl.are(i + 1, "(") ? ddl.closing(i + 1) : ddl.are(i + 2, "(") ? ddl.closing(i + 2) : i + 1;
                FunctionCalls.unsafeForCopies(ddl.text(i + 1, Math.min(end + 1, ddl.size())), catalog.schema())
                        .ifPresent(call -> {
                            throw new Refusal(
                                    call + " would fill each copy of a broadcast table differently",
                                    "Give the column a fixed default, and set its value in Java");
                        });
            }
        }
    }

    private void checkExpression(Tokens expression) throws SQLException {
        for (Tokens query : ProgramBody.queriesIn(expression)) {
            checkRows(query);
        }
        if (catalog.programsAmong(expression.names(0, expression.size())).values().stream()
                .flatMap(Set::stream)
                .anyMatch(catalog::hasRule)) {
            throw new Refusal("a function that it calls would use one shard's rows only", FROM_THE_APPLICATION);
        }
    }

    private void checkDefinition(Schema.Program program) {
        if (program.table() != null) {
            new TriggerProof(catalog.schema(), catalog.topology().rules())
                    .faultOf(program)
                    .ifPresent(fault -> {
                        throw new Refusal(fault, TriggerProof.FIX.replace("Drop the trigger", "Leave the trigger out"));
                    });
        } else if (program.kind().equals("event")
                && usedTables(ProgramBody.tokensOf(program, catalog.schema())).stream()
                        .anyMatch(catalog::hasRule)) {
            throw new Refusal(
                    "event " + program.name()
                            + " would run inside each shard, where nothing routes it and no rebalance can hold it back",
                    "Run its statements from the application, as a @Scheduled method can");
        }
    }

    /** Each statement of the procedure needs its own proof, and each shard has to take the same way through them. */
    private void checkCall(Tokens call) throws SQLException {
        checkExpression(call.slice(call.find(0, "("), call.size()));
        for (Schema.Program routine :
                catalog.programsAmong(call.names(0, call.find(0, "("))).keySet()) {
            if (routine.body() == null) {
                throw new Refusal(
                        "the account may not read what procedure " + routine.name() + " does", "Grant it SHOW_ROUTINE");
            }
            if (!entered.add(routine)) {
                continue;
            }
            ProgramBody body = ProgramBody.of(routine, catalog.schema());
            for (Tokens statement : body.statements()) {
                if (statement.word(0).matches("prepare|execute")) {
                    throw new Refusal(
                            "procedure " + routine.name()
                                    + " puts its SQL together as it runs, so that cannot be checked",
                            "Write the statements into the migration itself");
                }
                onEachShard(statement);
            }
            for (Tokens expression : body.expressions()) {
                checkExpression(expression);
            }
            if (body.statements().stream()
                    .anyMatch(statement -> statement.are(0, "call")
                            ? usedTables(statement).stream().anyMatch(catalog::hasRule)
                            : StatementEffect.of(statement).tables().stream().anyMatch(catalog::hasRule))) {
                checkSameOnEachShard(call, routine, body);
            }
        }
    }

    private void checkSameOnEachShard(Tokens call, Schema.Program routine, ProgramBody body) {
        Tokens text = ProgramBody.tokensOf(routine, catalog.schema());
        Optional<String> differs = Stream.of(call, text)
                .flatMap(tokens -> Stream.concat(
                        usedTables(tokens).stream().filter(table -> !catalog.hasRule(table)),
                        new FunctionCalls(tokens, catalog.schema())
                                .all().stream()
                                        .map(FunctionCalls.Call::name)
                                        .filter(name -> !name.matches("(database|schema)\\(\\)"))))
                .findFirst()
                .or(() -> text.contain("handler") || text.contain("diagnostics")
                        ? Optional.of("a statement's outcome")
                        : Optional.empty())
                .or(() -> Stream.concat(body.variables().stream(), parametersOf(routine).stream())
                        .filter(name -> catalog.topology().rules().values().stream()
                                .anyMatch(rule -> rule.strategyOf(name) != null))
                        .map(name -> "a variable named like the key " + name)
                        .findFirst());
        if (differs.isPresent()) {
            throw new Refusal(
                    "procedure %s changes rows, and depends on %s, which can differ between the shards"
                            .formatted(routine.name(), differs.get()),
                    FROM_THE_APPLICATION);
        }
    }

    private Set<String> parametersOf(Schema.Program routine) {
        var definition =
                new Tokens(requireNonNull(routine.body()), catalog.schema().dialect());
        int open = definition.find(0, "(");
        return definition.names(open, definition.closing(open));
    }

    /** The tables that it names, itself or through views and routines. */
    private Set<String> usedTables(Tokens tokens) {
        Set<String> used = IntStream.range(0, tokens.size())
                .filter(i -> !tokens.are(i - 1, "as"))
                .mapToObj(i -> tokens.names(i, i + 1))
                .flatMap(Set::stream)
                .collect(Collectors.toCollection(HashSet::new));
        catalog.programsAmong(Set.copyOf(used)).values().forEach(used::addAll);
        used.retainAll(catalog.schema().tables().keySet());
        return used;
    }
}
