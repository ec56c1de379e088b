package dev.snowshard.sharding.internal.planner;

import static java.util.stream.Collectors.joining;

import dev.snowshard.sharding.internal.dialect.Trait;
import dev.snowshard.sharding.internal.plan.LateText;
import dev.snowshard.sharding.internal.plan.PartLayout;
import dev.snowshard.sharding.internal.syntax.Expr;
import dev.snowshard.sharding.internal.syntax.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The columns that each shard computes of its part of a group, and the expressions that put the parts together. */
final class PartColumns {

    /** Makes a decimal show 24 more digits. */
    private static final String WIDER = " * 1.000000000000000000000000";

    private final OuterQuery outer;
    private final StatementText statement;
    private final Block block;
    private final List<Long> drivers;
    private final List<Sql> parts = new ArrayList<>();
    private final Set<Integer> groupedOnShards = new LinkedHashSet<>();
    private final Map<Integer, String> enums = new HashMap<>();
    private final Map<Integer, Sql> exactly = new TreeMap<>();
    private final Map<Integer, Sql> collations = new HashMap<>();

    PartColumns(OuterQuery outer, List<Long> drivers) {
        this.outer = outer;
        statement = outer.statement();
        block = outer.block();
        this.drivers = drivers;
    }

    PartLayout layout(Map<Integer, Integer> passedOn) {
        // The exact numbers come after the parts and their collations.
        Map<Integer, Integer> widened = new HashMap<>();
        exactly.keySet()
                .forEach(part -> widened.put(part, parts.size() * (collations.isEmpty() ? 1 : 2) + widened.size()));
        return new PartLayout(
                parts.size(), Map.copyOf(enums), Map.copyOf(widened), Map.copyOf(passedOn), !groupedOnShards.isEmpty());
    }

    /** One shard's query for its parts of these rows: a FROM clause and its WHERE. */
    Sql query(Sql rows, Sql lock) {
        List<Sql> items = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            items.add(parts.get(i).inside("", " as " + PartLayout.column(i)));
        }
        for (int i = 0; i < parts.size() && !collations.isEmpty(); i++) {
            items.add(collations.getOrDefault(i, Sql.of("null")));
        }
        items.addAll(exactly.values());
        // The shards do as the statement does, since MySQL reports a BIT as a number after a sorted DISTINCT.
        boolean distinct = !block.aggregated() && statement.has(Trait.COLLATIONS);
        Sql sql = Sql.join(items)
                .inside("select " + outer.hints() + (distinct ? " distinct " : ""), " ")
                .add(rows);
        if (!groupedOnShards.isEmpty()) {
            String keys = groupedOnShards.stream().map(PartLayout::column).collect(joining(", "));
            sql.add(
                    !distinct
                            ? " group by " + keys
                            : block.orderBy().isEmpty() || exactly.isEmpty() ? "" : " order by " + keys);
            sql.add(" limit " + (PartLayout.MAX_PARTS + 1));
        }
        return sql.add(lock);
    }

    /** An aggregate call as it reads over the parts. */
    Sql combined(Expr.Aggregate call) {
        String function = call.function();
        if (!Set.of("count", "sum", "avg", "min", "max", "bit_and", "bit_or", "bit_xor")
                .contains(function)) {
            throw new Refusal(
                    function + "() of all rows cannot be worked out from each shard's " + function + "()",
                    "Only count, sum, avg, min, max and the bit aggregates are merged. " + Refusal.ONE_KEY);
        }
        if (function.equals("avg")
                && !statement.has(Trait.WIDENS_AGGREGATES)
                && isOperand(call)
                && !block.select().groupBy().isEmpty()
                && distinctCalls().findAny().isPresent()) {
            throw new Refusal(
                    "beside a DISTINCT aggregate, MySQL's query plan decides whether an avg() is rounded before it is calculated with",
                    "Select the avg() by itself, or round() it first");
        }
        List<Expr> arguments = call.operands();
        if (call.distinct() && !function.matches("min|max") && !distinctValuesAddUp()) {
            List<Sql> values = arguments.stream()
                    .map(value -> groupedPart(statement.copy(value), block.fieldOf(value)))
                    .toList();
            return Sql.join(values).inside(function + "(distinct ", ")");
        }
        Sql argument = statement.copy(call.brackets());
        int own = function.matches("min|max") ? valuePart(statement.copy(call), false) : sumPart(statement.copy(call));
        String plain = total(function, argument, own, "");
        if (statement.has(Trait.WIDENS_AGGREGATES)) {
            // Summing again widens the type, and with it the meaning of a division.
            return Sql.of("cast(" + plain + " as ")
                    .gap(new LateText.TypeOf(own))
                    .add(")");
        }
        if (function.matches("sum|avg|min|max") && mayBeQuotient(argument, arguments)) {
            return Sql.of("(")
                    .gap(new LateText.Quotient(own, plain, total(function, argument, own, WIDER), isOperand(call)))
                    .add(")");
        }
        return Sql.of(plain).into(function.equals("count") ? statement.queries().asCount() : "({})");
    }

    /** @param widening what each shard multiplies its part with, so that it shows more digits */
    private String total(String function, Sql argument, int own, String widening) {
        return switch (function) {
            case "count" -> "coalesce(sum(" + PartLayout.column(own) + "), 0)";
            case "avg" ->
                "%s%s / nullif(sum(%s), 0)"
                        .formatted(
                                total("sum", argument, sumPart(argument.inside("sum", "")), widening),
                                statement.has(Trait.WIDENS_AGGREGATES) ? WIDER : "",
                                PartLayout.column(part(argument.inside("count", ""))));
            default ->
                function + "("
                        + PartLayout.column(widening.isEmpty() ? own : part(widened(function, argument, widening)))
                        + ")";
        };
    }

    // Grouping in a temporary table rounds each row's quotient, on one database too. Where only the shards would
    // group that way, the quotient is widened first.
    private Sql widened(String function, Sql argument, String widening) {
        boolean roundsRows =
                !block.select().groupBy().isEmpty() && distinctCalls().findAny().isEmpty();
        return roundsRows || argument.text().matches("(?is)\\(\\s*(distinct|all)\\b.*")
                ? argument.inside(function, widening)
                : argument.inside(function + "(", widening + ")");
    }

    private boolean mayBeQuotient(Sql argument, List<Expr> arguments) {
        return argument.text().contains("/")
                || (statement.tokens().contain("/")
                        && outer.readsDerivedTable()
                        && block.fieldOf(arguments.getFirst()).column() == null);
    }

    /** Whether no two parts can share a distinct value: each is a key, and no other splits a shard's group further. */
    private boolean distinctValuesAddUp() {
        return distinctCalls()
                .allMatch(call -> call.operands().stream()
                        .map(argument -> block.scope().origin(argument))
                        .anyMatch(origin -> origin != null && drivers.contains(origin.uses())));
    }

    private Stream<Expr.Aggregate> distinctCalls() {
        return block.aggregates().stream().filter(Expr.Aggregate::distinct);
    }

    /** Whether it is calculated with before any round(). */
    private boolean isOperand(Expr.Aggregate call) {
        return block.afterGrouping().stream().anyMatch(expression -> isOperand(call, expression, false));
    }

    private static boolean isOperand(Expr.Aggregate call, Expr within, boolean calculated) {
        boolean inside = switch (within) {
            case Expr.Call function when function.function().equals("round") -> false;
            case Expr.Operation operation when operation.operator() == Expr.Operator.ARITHMETIC -> true;
            default -> calculated;
        };
        return within.span().equals(call.span())
                ? calculated
                : within.operands().stream().anyMatch(operand -> isOperand(call, operand, inside));
    }

    Sql groupedPart(Sql expression, Field field) {
        int part = valuePart(expression, field);
        groupedOnShards.add(part);
        return Sql.of(PartLayout.column(part));
    }

    /** A value that is the same for all rows of a group. */
    Sql dependentPart(Sql expression, Field field, boolean inHaving) {
        String column = PartLayout.column(valuePart(expression, field));
        // By itself it keeps its exact type, but HAVING takes no column that is not grouped by.
        return Sql.of(!statement.has(Trait.LENIENT_GROUPING) || inHaving ? "min(" + column + ")" : column);
    }

    private int valuePart(Sql expression, Field field) {
        int part = valuePart(expression, true);
        if (field.column() != null && field.enumerated()) {
            enums.put(part, field.column().type());
        }
        return part;
    }

    /**
     * A part that can have any type.
     *
     * @param ofRow whether it is a row's value, and not an aggregate
     */
    private int valuePart(Sql expression, boolean ofRow) {
        int part = part(expression);
        String around = ofRow ? "any_value(" : "(";
        statement
                .queries()
                .collationOf()
                .ifPresent(template ->
                        collations.put(part, expression.into(template).inside(around, ")")));
        outer.exactly(expression).ifPresent(exact -> exactly.put(part, exact.inside(around, ")")));
        return part;
    }

    private int sumPart(Sql expression) {
        int part = part(expression);
        outer.exactly(expression).ifPresent(exact -> exactly.put(part, exact));
        return part;
    }

    private int part(Sql expression) {
        for (int i = 0; i < parts.size(); i++) {
            if (parts.get(i).sameAs(expression)) {
                return i;
            }
        }
        parts.add(expression);
        return parts.size() - 1;
    }
}
