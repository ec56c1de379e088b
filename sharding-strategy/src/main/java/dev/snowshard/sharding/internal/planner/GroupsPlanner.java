package dev.snowshard.sharding.internal.planner;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.snowshard.sharding.internal.dialect.Trait;
import dev.snowshard.sharding.internal.plan.LateText;
import dev.snowshard.sharding.internal.plan.Plan;
import dev.snowshard.sharding.internal.plan.SqlText;
import dev.snowshard.sharding.internal.syntax.Expr;
import dev.snowshard.sharding.internal.syntax.Query;
import dev.snowshard.sharding.internal.syntax.Refusal;
import dev.snowshard.sharding.internal.syntax.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Plans a query whose groups span shards. Each shard aggregates its own part of every group. One shard then runs the
 * statement's select list, HAVING, ORDER BY and LIMIT over the parts, so the database evaluates every expression.
 */
final class GroupsPlanner {

    private static final Pattern PASSED_ON = Pattern.compile("\\(*(?:min|max)?\\(*snowshard_(\\d+)\\)*");

    private final OuterQuery outer;
    private final StatementText statement;
    private final Block block;
    private final PartColumns parts;
    private final Map<String, Sql> groupsByShape = new HashMap<>();
    private final List<Block.Item> groups;

    private final Map<Integer, Integer> passedOn = new HashMap<>();
    private boolean inHaving;

    GroupsPlanner(OuterQuery outer, List<Long> drivers) {
        this.outer = outer;
        parts = new PartColumns(outer, drivers);
        statement = outer.statement();
        block = outer.block();
        groups = block.aggregated() ? block.groupBy() : block.items();
    }

    Plan plan(boolean locks) {
        if (!block.complete() || (!block.aggregated() && block.select().having() != null)) {
            throw new Refusal("its groups cannot be told from its select list", "Name each column, and use GROUP BY");
        }
        Sql finish = finalQuery();
        return new Plan.MergeGroups(outer.send(locks, partialQuery()), parts.layout(passedOn), finish.build());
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
                .add("select " + lenientGrouping()
                        + (block.select().distinct() && block.aggregated() ? "distinct " : ""));
        sql.add(Sql.join(IntStream.range(0, items.size())
                .mapToObj(i -> labelled(items.get(i), block.items().get(i)))
                .toList()));
        sql.add(" from ").gap(new LateText.Parts()).parameter(SqlText.ADDED);
        if (!keys.isEmpty()) {
            sql.add(" group by ").add(Sql.join(keys));
        }
        if (block.select().having() != null) {
            inHaving = true;
            sql.add(" having ").add(finished(block.select().having(), true));
            inHaving = false;
        }
        if (!block.orderBy().isEmpty() && !groups.isEmpty()) {
            sql.add(" order by ")
                    .add(Sql.join(block.orderBy().stream()
                            .map(term -> sortKey(term, items))
                            .toList()));
        }
        int end = outer.lockStart();
        return sql.add(" ").add(statement.copy(outer.limitStart(), end));
    }

    /** The shards have checked the grouping, and a part that is selected as it is keeps its exact type. */
    private String lenientGrouping() {
        return groups.isEmpty()
                ? ""
                : statement
                        .queries()
                        .lenientGrouping(statement.tokens().dialect().sqlMode());
    }

    private Sql partialQuery() {
        int rowsEnd = block.select().rowsEnd();
        return commonTables().add(parts.query(statement.copy(outer.fromStart(), rowsEnd), outer.lockClause()));
    }

    private Sql commonTables() {
        return statement.copy(0, block.select().span().start());
    }

    private Sql groupKey(Block.Item term) {
        Sql key = parts.groupedPart(term.sql(), term.field());
        groupsByShape.put(term.expression() == null ? term.sql().text() : statement.shape(term.expression()), key);
        return key;
    }

    private Sql sortKey(Query.OrderTerm term, List<Sql> items) {
        Block.Item item = block.term(term, true);
        Sql key = block.items().contains(item) || item.expression() == null
                ? finished(item)
                : finished(item.expression(), false);
        int position = IntStream.range(0, items.size())
                .filter(i -> items.get(i).sameAs(key))
                .findFirst()
                .orElse(-1);
        if (position < 0 && block.select().distinct() && block.aggregated()) {
            throw Refusal.acrossShards("DISTINCT over groups can only be sorted by select items");
        }

        return (position < 0 ? key.inside("", "") : Sql.of(Integer.toString(position + 1)))
                .add(term.descending() ? " desc" : "")
                .add(statement.queries().nullOrder(term.nullsFirst()));
    }

    private Sql finished(Block.Item item) {
        if (item.expression() == null) {
            return requireNonNullElseGet(
                    groupsByShape.get(item.sql().text()),
                    () -> parts.dependentPart(item.sql(), item.field(), inHaving));
        }
        // An item that is wholly free of aggregates is evaluated on the shards, whatever its operators.
        if (!groups.isEmpty() && !item.expression().has(Expr.Aggregate.class)) {
            return requireNonNullElseGet(
                    groupsByShape.get(statement.shape(item.expression())),
                    () -> parts.dependentPart(item.sql(), item.field(), inHaving));
        }
        return statement.copy(item.expression(), node -> replacement(node, column -> null));
    }

    /** An expression of HAVING or ORDER BY, which may name select items, as it reads over the parts. */
    private Sql finished(Expr expression, boolean having) {
        Sql key = groupsByShape.get(statement.shape(expression));
        return key != null
                ? key
                : statement.copy(
                        expression,
                        node -> replacement(node, column -> block.named(column, having && !isGroupKey(column))));
    }

    private boolean isGroupKey(Expr.ColumnRef column) {
        Field field = block.scope().resolveHere(column);
        return field != null
                && groups.stream()
                        .anyMatch(term -> field.column() != null
                                && field.column().equals(term.field().column()));
    }

    private @Nullable Sql replacement(Expr node, Function<Expr.ColumnRef, Block.@Nullable Item> named) {
        if (node instanceof Expr.Aggregate call) {
            return parts.combined(call);
        }
        if (node instanceof Expr.ColumnRef column && named.apply(column) != null) {
            return finished(requireNonNull(named.apply(column))).inside("(", ")");
        }
        if (node instanceof Expr.Subquery) {
            if (!groups.isEmpty()) {
                throw Refusal.acrossShards("IN, ANY and ALL with a subquery are not evaluated over merged groups");
            }
            return statement.copy(node);
        }
        if (!isTerm(node) || node.has(Expr.Aggregate.class)) {
            return null;
        }
        List<Expr.ColumnRef> columns = node.find(Expr.ColumnRef.class);
        if (columns.stream().anyMatch(column -> named.apply(column) != null)) {
            return null;
        }
        boolean usesRow = columns.stream().anyMatch(column -> block.scope().resolveHere(column) != null);
        if (groups.isEmpty() && usesRow) {
            throw Refusal.acrossShards(statement.text(node) + " is neither aggregated nor grouped by");
        }
        return !groups.isEmpty() && (usesRow || node.has(Expr.Subquery.class))
                ? requireNonNullElseGet(
                        groupsByShape.get(statement.shape(node)),
                        () -> parts.dependentPart(statement.copy(node), block.fieldOf(node), inHaving))
                : statement.copy(node);
    }

    private static boolean isTerm(Expr node) {
        return switch (node) {
            case Expr.ColumnRef _, Expr.Call _, Expr.Match _, Expr.Brackets _ -> true;
            case Expr.Operation operation -> operation.operator() == Expr.Operator.TERM;
            default -> false;
        };
    }

    /** Gives a rewritten select item the name that the database gives the item as it was written. */
    private Sql labelled(Sql rewritten, Block.Item item) {
        if (item.label() != null) {
            return rewritten.inside("", " as " + item.label());
        }
        Expr written = requireNonNull(item.expression());
        if (statement.has(Trait.UPPER_CASE_NAMES)) {
            return rewritten
                    .inside("", " as ")
                    .gap(new LateText.Label(List.of(statement.text(written).toUpperCase(Locale.ROOT)), List.of()));
        }
        if (written.bare() instanceof Expr.Literal || written.bare() instanceof Expr.Marker) {
            // A constant is named after its value, by rules that only the database knows.
            return item.sql();
        }
        // MySQL's driver writes the values into the statement, so the name has them too.
        List<Expr.Marker> markers = written.find(Expr.Marker.class);
        List<String> pieces = new ArrayList<>();
        int from = written.span().start();
        for (Expr.Marker marker : markers) {
            pieces.add(statement.tokens().text(new Span(from, marker.span().start())));
            from = marker.span().end();
        }
        pieces.add(statement.tokens().text(new Span(from, written.span().end())));
        return rewritten
                .inside("", " as ")
                .gap(new LateText.Label(
                        List.copyOf(pieces),
                        markers.stream().map(Expr.Marker::index).toList()));
    }
}
