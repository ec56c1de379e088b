package dev.snowshard.sharding.sql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ColumnRefContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.OrderByItemContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QuerySpecificationContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.SimpleExprContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.SubqueryContext;
import org.jspecify.annotations.Nullable;

/**
 * Plans a query whose groups span shards. Each shard aggregates its own part of every group. One shard then runs the
 * statement's select list, HAVING, ORDER BY and LIMIT over the parts, so the database evaluates every expression.
 */
final class GroupsPlanner {

    private static final Pattern PASSED_ON = Pattern.compile("\\(*(?:min|max)?\\(*snowshard_(\\d+)\\)*");

    private final Shape shape;
    private final Parsed statement;
    private final Block block;
    private final PartColumns parts;
    private final Map<String, Sql> groupsByShape = new HashMap<>();
    private final List<Block.Item> groups;

    private final Map<Integer, Integer> passedOn = new HashMap<>();
    private boolean inHaving;

    GroupsPlanner(Shape shape, List<Long> drivers) {
        this.shape = shape;
        parts = new PartColumns(shape, drivers);
        statement = shape.statement();
        block = shape.block();
        groups = block.aggregated() ? block.groupBy() : block.items();
    }

    KeyedPlan.Across plan(boolean locks) {
        if (!block.complete() || (!block.aggregated() && block.select().havingClause() != null)) {
            throw new Refusal("its groups cannot be told from its select list", "Name each column, and use GROUP BY");
        }
        Sql finish = finalQuery();
        Sql partial = partialQuery();
        String text = partial.text();
        int columns = parts.size();
        Map<Integer, String> declared = parts.enums();
        Map<Integer, Integer> widened = parts.widened();
        Map<Integer, Integer> sources = Map.copyOf(passedOn);
        boolean streams = parts.grouped();
        return (shards, parameters) -> Route.of(Route.Spread.PARTS, locks, shards, text, partial.bind(parameters))
                .merged(new Merge.Groups(
                        columns,
                        declared,
                        widened,
                        sources,
                        streams,
                        (shard, table, contents, types) -> new Route.Step(
                                shard,
                                finish.text(new Sql.Answers(table, types, parameters)),
                                finish.bind(parameters, contents))));
    }

    private Sql finalQuery() {
        List<Sql> keys = groups.stream().map(this::groupKey).toList();
        List<Sql> items = block.items().stream().map(this::finished).toList();
        for (int i = 0; i < items.size(); i++) {
            Matcher part = PASSED_ON.matcher(items.get(i).text());
            if (part.matches()) {
                passedOn.put(i, Integer.valueOf(part.group(1)));
            }
        }
        Sql sql = commonTables()
                .add("select " + lenientGrouping() + (block.distinct() && block.aggregated() ? "distinct " : ""));
        sql.add(Sql.join(IntStream.range(0, items.size())
                .mapToObj(i -> Labels.labelled(items.get(i), block.items().get(i), statement))
                .toList()));
        sql.add(" from ").gap(Sql.Answers::table).add(statement.addedParameters(""));
        if (!keys.isEmpty()) {
            sql.add(" group by ").add(Sql.join(keys));
        }
        if (block.select().havingClause() != null) {
            inHaving = true;
            sql.add(" having ").add(finished(block.select().havingClause().expr(), true));
            inHaving = false;
        }
        if (!block.orderBy().isEmpty() && !groups.isEmpty()) {
            sql.add(" order by ")
                    .add(Sql.join(block.orderBy().stream()
                            .map(term -> sortKey(term, items))
                            .toList()));
        }
        int end = statement.startOfFirst(shape.lock());
        return sql.add(" ").add(statement.copy(shape.limitStart(), end));
    }

    /** The shards have checked the grouping, and a part that is selected as it is keeps its exact type. */
    private String lenientGrouping() {
        String mode = statement.tokens().dialect().sqlMode().replaceAll("\\b(ONLY_FULL_GROUP_BY|ANSI)\\b,?", "");
        return statement.h2() || groups.isEmpty() ? "" : "/*+ SET_VAR(sql_mode = '" + mode + "') */ ";
    }

    private Sql partialQuery() {
        QuerySpecificationContext select = block.select();
        int rowsEnd = statement.startOfFirst(
                select.groupByClause(),
                select.havingClause(),
                select.windowClause(),
                shape.query().orderByClause(),
                shape.query().limitClause(),
                shape.lock());
        return commonTables().add(parts.query(statement.copy(shape.fromStart(), rowsEnd), shape.lockClause()));
    }

    private Sql commonTables() {
        return statement.copy(0, Parsed.start(block.select()));
    }

    private Sql groupKey(Block.Item term) {
        Sql key = parts.groupedPart(term.sql(), term.field());
        groupsByShape.put(term.expression() == null ? term.sql().text() : statement.shape(term.expression()), key);
        return key;
    }

    private Sql sortKey(OrderByItemContext term, List<Sql> items) {
        Block.Item item = block.term(term, true);
        Sql key = block.items().contains(item) || item.expression() == null
                ? finished(item)
                : finished(item.expression(), false);
        int position = IntStream.range(0, items.size())
                .filter(i -> items.get(i).sameAs(key))
                .findFirst()
                .orElse(-1);
        if (position < 0 && block.distinct() && block.aggregated()) {
            throw Refusal.acrossShards("DISTINCT over groups can only be sorted by select items");
        }
        Merge.Direction direction = shape.direction(term);
        return (position < 0 ? key.inside("", "") : Sql.of(Integer.toString(position + 1)))
                .add(direction.descending() ? " desc" : "")
                .add(statement.h2() ? direction.nullsFirst() ? " nulls first" : " nulls last" : "");
    }

    private Sql finished(Block.Item item) {
        if (item.expression() == null) {
            return requireNonNullElseGet(
                    groupsByShape.get(item.sql().text()),
                    () -> parts.dependentPart(item.sql(), item.field(), inHaving));
        }
        // An item that is wholly free of aggregates is evaluated on the shards, whatever its operators.
        if (!groups.isEmpty() && Trees.aggregates(item.expression()).isEmpty()) {
            return requireNonNullElseGet(
                    groupsByShape.get(statement.shape(item.expression())),
                    () -> parts.dependentPart(item.sql(), item.field(), inHaving));
        }
        return statement.copy(item.expression(), node -> replacement(node, column -> null));
    }

    /** An expression of HAVING or ORDER BY, which may name select items, as it reads over the parts. */
    private Sql finished(ParserRuleContext expression, boolean having) {
        Sql key = groupsByShape.get(statement.shape(expression));
        return key != null
                ? key
                : statement.copy(
                        expression,
                        node -> replacement(node, column -> block.named(column, having && !isGroupKey(column))));
    }

    private boolean isGroupKey(ColumnRefContext column) {
        Field field = block.scope().resolveHere(statement, column);
        return field != null
                && groups.stream()
                        .anyMatch(term -> field.column() != null
                                && field.column().equals(term.field().column()));
    }

    private @Nullable Sql replacement(ParserRuleContext node, Function<ColumnRefContext, Block.@Nullable Item> named) {
        if (Trees.isAggregate(node)) {
            return parts.combined(node);
        }
        if (node instanceof ColumnRefContext column && named.apply(column) != null) {
            return finished(requireNonNull(named.apply(column))).inside("(", ")");
        }
        if (node instanceof SubqueryContext) {
            if (!groups.isEmpty()) {
                throw Refusal.acrossShards("IN, ANY and ALL with a subquery are not evaluated over merged groups");
            }
            return statement.copy(node);
        }
        if (!isTerm(node) || !Trees.aggregates(node).isEmpty()) {
            return null;
        }
        List<ColumnRefContext> columns = Trees.find(node, ColumnRefContext.class);
        if (columns.stream().anyMatch(column -> named.apply(column) != null)) {
            return null;
        }
        boolean usesRow = columns.stream().anyMatch(column -> block.scope().resolveHere(statement, column) != null);
        if (groups.isEmpty() && usesRow) {
            throw Refusal.acrossShards(statement.text(node) + " is neither aggregated nor grouped by");
        }
        return !groups.isEmpty()
                        && (usesRow || !Trees.find(node, SubqueryContext.class).isEmpty())
                ? requireNonNullElseGet(
                        groupsByShape.get(statement.shape(node)),
                        () -> parts.dependentPart(statement.copy(node), block.fieldOf(node), inHaving))
                : statement.copy(node);
    }

    private static boolean isTerm(ParserRuleContext node) {
        return node instanceof SimpleExprContext term
                && (term.columnRef() != null
                        || term.functionCall() != null
                        || term.caseExpression() != null
                        || term.subquery() != null
                        || term.matchExpression() != null
                        || term.identifier() != null
                        || (term.LP_() != null && term.expr().size() == 1));
    }
}
