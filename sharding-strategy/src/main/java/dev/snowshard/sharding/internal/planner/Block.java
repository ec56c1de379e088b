package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.dialect.Trait;
import dev.snowshard.sharding.internal.syntax.Expr;
import dev.snowshard.sharding.internal.syntax.Name;
import dev.snowshard.sharding.internal.syntax.Query;
import dev.snowshard.sharding.internal.syntax.Refusal;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One {@code SELECT ... FROM}, with its select list resolved and its grouping understood. */
final class Block {

    private final StatementText statement;
    private final Query.Select select;
    private final List<Query.OrderTerm> order;
    private final Scope scope;
    private final List<Item> items = new ArrayList<>();
    private boolean complete = true;

    /**
     * A select item, or a term of GROUP BY or ORDER BY.
     *
     * @param expression null for a column that {@code *} stands for
     * @param label the name of its column in the result, as SQL; null where the database makes one up
     */
    record Item(
            Field field,
            @Nullable Expr expression,
            Sql sql,
            @Nullable String label) {}

    Block(StatementText statement, Query.Select select, List<Query.OrderTerm> order, Scope scope) {
        this.statement = statement;
        this.select = select;
        this.order = order;
        this.scope = scope;
        for (Query.SelectItem item : select.items()) {
            switch (item) {
                case Query.Selected selected -> items.add(item(selected.expression(), selected.alias()));
                case Query.AllColumns(Name table)
                when table != null -> scope.source(table.key()).ifPresentOrElse(this::addAllOf, () -> complete = false);
                case Query.AllColumns _ -> {
                    complete = !scope.mergesColumns();
                    scope.sources().forEach(this::addAllOf);
                }
            }
        }
    }

    Query.Select select() {
        return select;
    }

    Scope scope() {
        return scope;
    }

    List<Item> items() {
        return items;
    }

    /** Whether the items are all of the result's columns, in order. */
    boolean complete() {
        return complete;
    }

    List<Query.OrderTerm> orderBy() {
        return order;
    }

    /** The expressions that are evaluated after grouping. */
    List<Expr> afterGrouping() {
        return Stream.of(
                        items.stream().map(Item::expression),
                        Stream.of(select.having()),
                        order.stream().map(Query.OrderTerm::expression))
                .<Expr>flatMap(expressions -> expressions.filter(Objects::nonNull))
                .toList();
    }

    List<Expr.Aggregate> aggregates() {
        return afterGrouping().stream()
                .flatMap(expression -> expression.find(Expr.Aggregate.class).stream())
                .toList();
    }

    boolean aggregated() {
        return !select.groupBy().isEmpty() || !aggregates().isEmpty();
    }

    boolean windowed() {
        return (statement.has(Trait.STANDARD_SYNTAX) && statement.tokens().contain("rownum"))
                || afterGrouping().stream()
                        .flatMap(expression -> expression.find(Expr.Call.class).stream())
                        .anyMatch(Expr.Call::windowed);
    }

    List<Item> groupBy() {
        return select.groupBy().stream()
                .map(term -> term(term, statement.has(Trait.GROUPS_BY_ITEM_NAMES)))
                .toList();
    }

    // SQL moves an aggregate over only an outer query's columns to that query, which silently groups it.
    void refuseOuterAggregates() {
        List<Expr.Aggregate> inWhere =
                select.where() == null ? List.of() : select.where().condition().find(Expr.Aggregate.class);
        for (Expr.Aggregate call :
                Stream.concat(aggregates().stream(), inWhere.stream()).toList()) {
            List<Expr.ColumnRef> columns = call.find(Expr.ColumnRef.class);
            if (columns.stream().allMatch(column -> scope.resolveHere(column) == null)
                    && columns.stream().anyMatch(column -> scope.resolve(column) != null)) {
                throw new Refusal(
                        statement.text(call) + " aggregates an outer query's rows from inside a subquery",
                        "Move the aggregate to the outer query");
            }
        }
    }

    /** Whether the rows that one row of the result is made from all belong to one slot of these uses. */
    boolean staysWithin(long uses) {
        return groupsWithin(uses)
                && (!select.distinct()
                        || items.stream().anyMatch(item -> item.field().comesFrom(uses)));
    }

    private boolean groupsWithin(long uses) {
        return !windowed()
                && !select.rollsUp()
                && (!aggregated()
                        || groupBy().stream().anyMatch(term -> term.field().comesFrom(uses)));
    }

    Relation relation() {
        List<Field> fields = items.stream()
                .map(Item::field)
                .map(field -> select.rollsUp() ? field.nullable() : field)
                .map(field ->
                        field.origin() == null || groupsWithin(field.origin().uses()) ? field : field.unfilterable())
                .toList();
        List<Long> drivers = scope.drivers().stream().filter(this::staysWithin).toList();
        // With merged columns, a name that * repeats has the value of either table.
        return scope.mergesColumns() && !complete
                ? new Relation(List.of(), false, drivers)
                : new Relation(fields, complete, drivers);
    }

    /**
     * What a term of GROUP BY or ORDER BY stands for: a select item, by position or by name, or its own expression.
     *
     * @param itemsFirst whether a name that is both an item's and a table's column means the item
     */
    Item term(Query.OrderTerm term, boolean itemsFirst) {
        Expr bare = term.expression().bare();
        if (bare instanceof Expr.Literal literal
                && literal.value() instanceof BigDecimal number
                && statement.text(literal).matches("\\+?\\s*[0-9]{1,9}")) {
            int position = number.intValue();
            if (!complete || position < 1 || position > items.size()) {
                throw new Refusal("position " + position + " is not known to be a select item", "Name the column");
            }
            return items.get(position - 1);
        }
        Item named = bare instanceof Expr.ColumnRef column ? named(column, itemsFirst) : null;
        return named != null ? named : item(term.expression(), null);
    }

    /** The select item that a bare name stands for. */
    @Nullable
    Item named(Expr.ColumnRef column, boolean itemsFirst) {
        String name = column.name().key();
        boolean inTable =
                scope.sources().stream().anyMatch(source -> source.field(name).isPresent());
        if (column.table() != null || (inTable && (!itemsFirst || (scope.mergesColumns() && !complete)))) {
            return null;
        }
        return items.stream()
                .filter(item -> item.field().name().equals(name))
                .findFirst()
                .orElse(null);
    }

    private void addAllOf(Scope.Source source) {
        complete &= source.relation().complete();
        for (Field field : source.relation().fields()) {
            String name = field.column() != null && source.table() != null
                    ? statement.tokens().dialect().quote(field.column().storedName())
                    : statement.has(Trait.UPPER_CASE_NAMES)
                            ? field.name()
                            : statement.tokens().dialect().quote(field.name());
            if (!field.invisible()) {
                items.add(new Item(field, null, Sql.of(source.written() + "." + name), name));
            }
        }
    }

    /** The column that an expression is, where it is one and no more. */
    Field fieldOf(Expr expression) {
        // An outer query's column is the same in every row, and so tells nothing about this block's rows.
        Field field = expression.bare() instanceof Expr.ColumnRef column ? scope.resolveHere(column) : null;
        return field == null ? Field.opaque("") : field;
    }

    private Item item(Expr expression, @Nullable Name alias) {
        Name name = alias == null && expression.bare() instanceof Expr.ColumnRef column ? column.name() : alias;
        return new Item(
                fieldOf(expression).named(name == null ? "" : name.key()),
                expression,
                statement.copy(expression),
                name == null ? null : name.written());
    }
}
