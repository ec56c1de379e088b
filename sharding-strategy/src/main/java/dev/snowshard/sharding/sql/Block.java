package dev.snowshard.sharding.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementLexer;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.AliasContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ColumnRefContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.NumberLiteralsContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.OrderByClauseContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.OrderByItemContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ProjectionContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QualifiedShorthandContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QuerySpecificationContext;
import org.jspecify.annotations.Nullable;

/** One {@code SELECT ... FROM}, with its select list resolved and its grouping understood. */
final class Block {
    private final Parsed statement;
    private final QuerySpecificationContext select;
    private final @Nullable OrderByClauseContext order;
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
            @Nullable ParserRuleContext expression,
            Sql sql,
            @Nullable String label) {}

    Block(Parsed statement, QuerySpecificationContext select, @Nullable OrderByClauseContext order, Scope scope) {
        this.statement = statement;
        this.select = select;
        this.order = order;
        this.scope = scope;
        if (select.projections().unqualifiedShorthand() != null) {
            complete = !scope.mergesColumns();
            scope.sources().forEach(this::addAllOf);
        }
        for (ProjectionContext projection : select.projections().projection()) {
            QualifiedShorthandContext star = projection.qualifiedShorthand();
            if (star == null) {
                items.add(item(projection.expr(), projection.alias()));
            } else {
                scope.source(statement.name(star.identifier(star.identifier().size() - 1)))
                        .ifPresentOrElse(this::addAllOf, () -> complete = false);
            }
        }
    }

    QuerySpecificationContext select() {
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

    List<OrderByItemContext> orderBy() {
        return order == null ? List.of() : order.orderByItem();
    }

    boolean distinct() {
        return select.selectSpecification().stream()
                .anyMatch(option -> option.duplicateSpecification() != null
                        && option.duplicateSpecification().ALL() == null);
    }

    /** The clauses that are evaluated after grouping. */
    Stream<ParserRuleContext> afterGrouping() {
        return Stream.<@Nullable ParserRuleContext>of(select.projections(), select.havingClause(), order)
                .filter(Objects::nonNull);
    }

    boolean aggregated() {
        return select.groupByClause() != null
                || afterGrouping().anyMatch(clause -> !Trees.aggregates(clause).isEmpty());
    }

    boolean rollsUp() {
        return select.groupByClause() != null && select.groupByClause().ROLLUP() != null;
    }

    boolean windowed() {
        return (statement.h2() && statement.tokens().contain("rownum"))
                || afterGrouping()
                        .flatMap(clause -> Trees.find(clause, TerminalNode.class).stream())
                        .anyMatch(word -> word.getSymbol().getType() == MySQLStatementLexer.OVER);
    }

    List<Item> groupBy() {
        return select.groupByClause() == null
                ? List.of()
                : select.groupByClause().orderByItem().stream()
                        .map(term -> term(term, statement.h2()))
                        .toList();
    }

    /** Whether the rows that one row of the result is made from all belong to one slot of these uses. */
    boolean staysWithin(long uses) {
        return groupsWithin(uses)
                && (!distinct() || items.stream().anyMatch(item -> item.field().comesFrom(uses)));
    }

    private boolean groupsWithin(long uses) {
        return !windowed()
                && !rollsUp()
                && (!aggregated()
                        || groupBy().stream().anyMatch(term -> term.field().comesFrom(uses)));
    }

    Relation relation() {
        List<Field> fields = items.stream()
                .map(Item::field)
                .map(field -> rollsUp() ? field.nullable() : field)
                .map(field ->
                        field.origin() == null || groupsWithin(field.origin().uses()) ? field : field.unfilterable())
                .toList();
        // With merged columns, a name that * repeats has the value of either table.
        return scope.mergesColumns() && !complete
                ? new Relation(List.of(), false, drivers())
                : new Relation(fields, complete, drivers());
    }

    private List<Long> drivers() {
        return scope.drivers().stream().filter(this::staysWithin).toList();
    }

    /**
     * What a term of GROUP BY or ORDER BY stands for: a select item, by position or by name, or its own expression.
     *
     * @param itemsFirst whether a name that is both an item's and a table's column means the item
     */
    Item term(OrderByItemContext term, boolean itemsFirst) {
        ParserRuleContext expression = term.expr() != null ? term.expr() : term.numberLiterals();
        NumberLiteralsContext number = Trees.only(expression, NumberLiteralsContext.class);
        if (number != null && number.getText().matches("\\+?[0-9]{1,9}")) {
            int position = Integer.parseInt(number.getText());
            if (!complete || position < 1 || position > items.size()) {
                throw new Refusal("position " + position + " is not known to be a select item", "Name the column");
            }
            return items.get(position - 1);
        }
        ColumnRefContext column = Trees.only(expression, ColumnRefContext.class);
        Item named = column == null ? null : named(column, itemsFirst);
        return named != null ? named : item(expression, null);
    }

    /** The select item that a bare name stands for. */
    @Nullable
    Item named(ColumnRefContext column, boolean itemsFirst) {
        if (column.identifier().size() > 1) {
            return null;
        }
        String name = statement.columnName(column);
        boolean inTable =
                scope.sources().stream().anyMatch(source -> source.field(name).isPresent());
        if (inTable && (!itemsFirst || (scope.mergesColumns() && !complete))) {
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
            if (field.invisible()) {
                continue;
            }
            String name = field.column() != null && source.table() != null
                    ? statement.tokens().dialect().quote(field.column().storedName())
                    : statement.h2()
                            ? field.name()
                            : statement.tokens().dialect().quote(field.name());
            items.add(new Item(field, null, Sql.of(source.written() + "." + name), name));
        }
    }

    /** The column that an expression is, where it is one and no more. */
    Field fieldOf(ParserRuleContext expression) {
        ColumnRefContext column = Trees.only(expression, ColumnRefContext.class);
        // An outer query's column is the same in every row, and so tells nothing about this block's rows.
        Field field = column == null ? null : scope.resolveHere(statement, column);
        return field == null ? Field.opaque("") : field;
    }

    private Item item(ParserRuleContext expression, @Nullable AliasContext alias) {
        ColumnRefContext column = Trees.only(expression, ColumnRefContext.class);
        ParserRuleContext name = alias != null || column == null
                ? alias
                : column.identifier(column.identifier().size() - 1);
        return new Item(
                fieldOf(expression).named(name == null ? "" : statement.name(name)),
                expression,
                statement.copy(expression),
                name == null ? null : statement.text(name));
    }
}
