package dev.snowshard.sharding.internal.planner;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.placement.KeyType;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.placement.SlotMap;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.plan.Spread;
import dev.snowshard.sharding.internal.route.Parameter;
import dev.snowshard.sharding.internal.route.PlannedStatement;
import dev.snowshard.sharding.internal.route.Route;
import dev.snowshard.sharding.internal.syntax.Refusal;
import dev.snowshard.sharding.internal.syntax.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Proves that a trigger needs no row from another shard, and changes none there.
 *
 * <p>Its statements are planned like any other, for a cluster in which each slot is a shard of its own, with a row's
 * values in place of NEW and OLD. They have to stay in that row's slot. Several rows are tried, so that a constant that
 * happens to land there does not pass.
 */
public final class TriggerProof {

    public static final String FIX =
            "Drop the trigger and do its work in the application, or confine each of its statements to the row's own key, as in 'where post_id = new.id'";

    private static final String HOME = "home";
    private static final int SLOTS = 16;
    private static final int ROWS_TRIED = 4;

    private final Schema schema;
    private final Map<String, TableRule> rules;
    private @Nullable Planner planner;

    public TriggerProof(Schema schema, Map<String, TableRule> rules) {
        this.schema = schema;
        this.rules = rules;
    }

    /** Why the trigger would act otherwise than on one database, if it would. */
    public Optional<String> faultOf(Schema.Program trigger) {
        try {
            prove(trigger, rules.get(requireNonNull(trigger.table())));
            return Optional.empty();
        } catch (Refusal refusal) {
            return Optional.of("trigger %s on %s %s".formatted(trigger.name(), trigger.table(), refusal.getMessage()));
        }
    }

    private void prove(Schema.Program trigger, @Nullable TableRule rule) {
        Tokens text = ProgramBody.tokensOf(trigger, schema);
        ProgramBody body = ProgramBody.of(text);
        if (rule != null && !rule.sharded()) {
            new FunctionCalls(text, schema).all().stream().findFirst().ifPresent(call -> {
                throw fault("uses " + call.name() + ", a value that would differ between copies");
            });
        }
        if (rule != null && body.expressions().stream().anyMatch(expression -> setsSlotColumn(expression, rule))) {
            throw fault("sets a row's key, or the id that carries its slot");
        }
        checkRoutines(text.names(0, text.size()), rule);
        for (Tokens statement : body.statements()) {
            if (!statement.are(0, "call") && (!StatementEffect.of(statement).reads() || statement.contain("from"))) {
                prove(statement, rule, body.variables());
            }
        }
    }

    // A routine's arguments are not followed into its body.
    private void checkRoutines(Set<String> names, @Nullable TableRule rule) {
        StoredPrograms.tablesUsed(schema).forEach((program, used) -> {
            if (!StoredPrograms.isNamedIn(program, names)) {
                return;
            }
            if (used.stream().anyMatch(table -> rule != null || rules.containsKey(table))) {
                throw fault("uses %s through %s %s".formatted(new TreeSet<>(used), program.kind(), program.name()));
            }
            if (rule != null && !rule.sharded() && program.kind().equals("procedure")) {
                throw fault("calls procedure " + program.name() + ", whose results could differ between copies");
            }
        });
    }

    private static boolean setsSlotColumn(Tokens expression, TableRule rule) {
        // Among a call's arguments, it can be set through an OUT parameter.
        int first = expression.are(0, "(") ? 0 : expression.find(0, "set");
        for (int at = first; at + 3 < expression.size(); at = expression.find(at + 1, ",")) {
            if (expression.name(at + 1).equals("new") && rule.strategyOf(expression.name(at + 3)) != null) {
                return true;
            }
        }
        return false;
    }

    private void prove(Tokens statement, @Nullable TableRule rule, Set<String> variables) {
        var sql = new StringBuilder(statement.sql());
        List<String> columns = new ArrayList<>();
        for (int i = statement.size() - 1; i >= 0; i--) {
            String name = statement.are(i - 1, ".") ? "" : statement.name(i);
            if (name.matches("new|old") && statement.are(i + 1, ".")) {
                sql.replace(statement.start(i), statement.end(i + 2), "?");
                columns.addFirst(statement.name(i + 2));
            } else if (variables.contains(name)
                    && rules.values().stream().anyMatch(other -> other.strategyOf(name) != null)) {
                throw fault("has a variable " + name + ", which hides a key of that name");
            } else if (statement.are(i, "as") && statement.word(i + 1).matches("`?(new|old)`?")) {
                throw fault("has an alias that hides its own row");
            }
        }
        PlannedStatement plan = planner().plan(sql.toString());
        for (int row = 1; row <= ROWS_TRIED; row++) {
            if (!staysWithRow(plan, statement, rule, columns, row)) {
                throw fault(
                        "runs '" + statement.sql() + "', whose rows are placed otherwise and can be on another shard");
            }
        }
    }

    private boolean staysWithRow(
            PlannedStatement plan, Tokens statement, @Nullable TableRule rule, List<String> columns, int row) {
        Map<String, Parameter> known = new HashMap<>();
        String shard = HOME;
        if (rule != null && rule.sharded()) {
            SlotColumn key = schema.slotColumns(rule).getFirst();
            Object value = sampleKey(key.type(), row);
            int slot = key.strategy().slotOf(requireNonNull(key.type().keyOf(value)), SLOTS);
            known.put(String.valueOf(rule.id()), Parameter.of((long) SLOTS + slot));
            known.put(key.name(), Parameter.of(value));
            shard = "slot" + slot;
        }
        Route route;
        try {
            route = plan.route(columns.stream()
                    .map(column -> known.getOrDefault(column, Parameter.UNKNOWN))
                    .toList());
        } catch (SQLException e) {
            throw fault("runs '%s', whose rows are placed otherwise or cannot be located (%s)"
                    .formatted(statement.sql(), e.getMessage()));
        }
        if (route.spread() == Spread.ANY || route.spread() == Spread.COPIES) {
            return route.spread() == Spread.ANY || (rule != null && !rule.sharded());
        }
        return (rule == null || rule.sharded())
                && route.guard() == null
                && route.merge() == null
                && route.steps().stream().map(Route.Step::shard).toList().equals(List.of(shard));
    }

    private static Object sampleKey(KeyType type, int row) {
        return switch (type) {
            case INTEGER -> (long) row;
            case TEXT -> Character.toString('a' + row);
            case UUID -> Arrays.copyOf(new byte[] {(byte) row}, 2 * Long.BYTES);
        };
    }

    private Planner planner() {
        if (planner == null) {
            // Other triggers that its statements fire have proofs of their own.
            List<Schema.Program> routines = schema.programs().stream()
                    .filter(program -> program.table() == null)
                    .toList();
            var slots = new SlotMap(
                    IntStream.range(0, SLOTS).mapToObj(slot -> "slot" + slot).toList());
            planner = new Planner(
                    new Topology(HOME, slots, rules), new Schema(schema.dialect(), schema.tables(), routines));
        }
        return planner;
    }

    private static Refusal fault(String what) {
        return new Refusal(what, FIX);
    }
}
