package dev.snowshard.sharding.sql;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.AggregationFunctionContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.BitExprContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.CompleteRegularFunctionContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ExprContext;

/** The columns that each shard computes of its part of a group, and the expressions that put the parts together. */
final class PartColumns {

    private final Shape shape;
    private final Parsed statement;
    private final Block block;
    private final List<Long> drivers;
    private final List<Sql> parts = new ArrayList<>();
    private final Set<Integer> groupedOnShards = new LinkedHashSet<>();
    private final Map<Integer, String> enums = new HashMap<>();
    private final Map<Integer, Sql> exactly = new TreeMap<>();
    private final Map<Integer, Sql> collations = new HashMap<>();

    PartColumns(Shape shape, List<Long> drivers) {
        this.shape = shape;
        statement = shape.statement();
        block = shape.block();
        this.drivers = drivers;
    }

    int size() {
        return parts.size();
    }

    Map<Integer, String> enums() {
        return Map.copyOf(enums);
    }

    /** For the parts that may be a FLOAT or a BIT, the column after the parts and their collations that has all the digits. */
    Map<Integer, Integer> widened() {
        Map<Integer, Integer> columns = new HashMap<>();
        exactly.keySet()
                .forEach(part -> columns.put(part, parts.size() * (collations.isEmpty() ? 1 : 2) + columns.size()));
        return columns;
    }

    /** Whether a shard can have more than one part. */
    boolean grouped() {
        return !groupedOnShards.isEmpty();
    }

    /** One shard's query for its parts of these rows: a FROM clause and its WHERE. */
    Sql query(Sql rows, Sql lock) {
        List<Sql> items = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            items.add(parts.get(i).inside("", " as " + Merge.partColumn(i)));
        }
        for (int i = 0; i < parts.size() && !collations.isEmpty(); i++) {
            items.add(collations.getOrDefault(i, Sql.of("null")));
        }
        items.addAll(exactly.values());
        // The shards do as the statement does, since MySQL reports a BIT as a number after a sorted DISTINCT.
        boolean distinct = !block.aggregated() && !statement.h2();
        Sql sql = Sql.join(items)
                .inside("select " + shape.hints() + (distinct ? " distinct " : ""), " ")
                .add(rows);
        if (grouped()) {
            String keys = groupedOnShards.stream().map(Merge::partColumn).collect(joining(", "));
            sql.add(
                    !distinct
                            ? " group by " + keys
                            : block.orderBy().isEmpty() || exactly.isEmpty() ? "" : " order by " + keys);
            sql.add(" limit " + (Merge.Groups.MAX_PARTS + 1));
        }
        return sql.add(lock);
    }

    /** An aggregate call as it reads over the parts. */
    Sql combined(ParserRuleContext node) {
        String function = statement.tokens().name(statement.tokens().at(Parsed.start(node)));
        if (!(node instanceof AggregationFunctionContext call)
                || !Set.of("count", "sum", "avg", "min", "max", "bit_and", "bit_or", "bit_xor")
                        .contains(function)) {
            throw new Refusal(
                    function + "() of all rows cannot be worked out from each shard's " + function + "()",
                    "Only count, sum, avg, min, max and the bit aggregates are merged. " + Refusal.ONE_KEY);
        }
        if (function.equals("avg")
                && !statement.h2()
                && isOperand(call)
                && block.select().groupByClause() != null
                && distinctCalls().findAny().isPresent()) {
            throw new Refusal(
                    "beside a DISTINCT aggregate, MySQL's query plan decides whether an avg() is rounded before it is calculated with",
                    "Select the avg() by itself, or round() it first");
        }
        List<ExprContext> arguments = call.aggregationExpression() == null
                ? List.of()
                : call.aggregationExpression().expr();
        if (call.distinct() != null && !function.matches("min|max") && !distinctValuesAddUp()) {
            List<Sql> values = arguments.stream()
                    .map(value -> groupedPart(statement.copy(value), block.fieldOf(value)))
                    .toList();
            return Sql.join(values).inside(function + "(distinct ", ")");
        }
        Sql argument = statement.copy(call.LP_().getSymbol().getStartIndex(), Parsed.end(call));
        int own = function.matches("min|max") ? valuePart(statement.copy(call), false) : sumPart(statement.copy(call));
        String plain = total(function, argument, own, "");
        if (statement.h2()) {
            // Summing again widens the type, and with it the meaning of a division.
            return Sql.of("cast(" + plain + " as ").gap(new TypeOf(own)).add(")");
        }
        if (function.matches("sum|avg|min|max") && mayBeQuotient(argument, arguments)) {
            return Sql.of("(")
                    .gap(new Quotient(own, plain, total(function, argument, own, Quotient.WIDER), isOperand(call)))
                    .add(")");
        }
        return Sql.of(function.equals("count") ? "cast(" + plain + " as signed)" : "(" + plain + ")");
    }

    /** @param widening what each shard multiplies its part with, so that it shows more digits */
    private String total(String function, Sql argument, int own, String widening) {
        return switch (function) {
            case "count" -> "coalesce(sum(" + Merge.partColumn(own) + "), 0)";
            case "avg" ->
                "%s%s / nullif(sum(%s), 0)"
                        .formatted(
                                total("sum", argument, sumPart(argument.inside("sum", "")), widening),
                                statement.h2() ? Quotient.WIDER : "",
                                Merge.partColumn(part(argument.inside("count", ""))));
            default ->
                function + "("
                        + Merge.partColumn(widening.isEmpty() ? own : part(widened(function, argument, widening)))
                        + ")";
        };
    }

    // Grouping in a temporary table rounds each row's quotient, on one database too. Where only the shards would
    // group that way, the quotient is widened first.
    private Sql widened(String function, Sql argument, String widening) {
        boolean roundsRows = block.select().groupByClause() != null
                && distinctCalls().findAny().isEmpty();
        return roundsRows || argument.text().matches("(?is)\\(\\s*(distinct|all)\\b.*")
                ? argument.inside(function, widening)
                : argument.inside(function + "(", widening + ")");
    }

    private boolean mayBeQuotient(Sql argument, List<ExprContext> arguments) {
        return argument.text().contains("/")
                || (statement.tokens().contain("/")
                        && shape.readsDerivedTable()
                        && block.fieldOf(arguments.getFirst()).column() == null);
    }

    private record TypeOf(int part) implements Sql.Late {
        @Override
        public String text(Sql.Answers answers) {
            return answers.types().get(part);
        }
    }

    /** Whether no two parts can share a distinct value: each is a key, and no other splits a shard's group further. */
    private boolean distinctValuesAddUp() {
        return distinctCalls()
                .allMatch(call -> call.aggregationExpression().expr().stream()
                        .map(argument -> block.scope().origin(statement, argument))
                        .anyMatch(origin -> origin != null && drivers.contains(origin.uses())));
    }

    private Stream<AggregationFunctionContext> distinctCalls() {
        return block.afterGrouping()
                .flatMap(clause -> Trees.find(clause, AggregationFunctionContext.class).stream())
                .filter(call -> call.distinct() != null);
    }

    private boolean isOperand(ParserRuleContext call) {
        for (ParserRuleContext around = call.getParent(); around != null; around = around.getParent()) {
            if (around instanceof CompleteRegularFunctionContext
                    && statement.shape(around).startsWith("round ")) {
                return false;
            }
            if (around instanceof BitExprContext && around.getChildCount() > 1) {
                return true;
            }
        }
        return false;
    }

    Sql groupedPart(Sql expression, Field field) {
        int part = valuePart(expression, field);
        groupedOnShards.add(part);
        return Sql.of(Merge.partColumn(part));
    }

    /** A value that is the same for all rows of a group. */
    Sql dependentPart(Sql expression, Field field, boolean inHaving) {
        String column = Merge.partColumn(valuePart(expression, field));
        // By itself it keeps its exact type, but HAVING takes no column that is not grouped by.
        return Sql.of(statement.h2() || inHaving ? "min(" + column + ")" : column);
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
        if (!statement.h2()) {
            collations.put(part, expression.inside(around + "collation(", "))"));
        }
        shape.exactly(expression).ifPresent(exact -> exactly.put(part, exact.inside(around, ")")));
        return part;
    }

    private int sumPart(Sql expression) {
        int part = part(expression);
        shape.exactly(expression).ifPresent(exact -> exactly.put(part, exact));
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
