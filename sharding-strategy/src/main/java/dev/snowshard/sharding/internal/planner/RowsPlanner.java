package dev.snowshard.sharding.internal.planner;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.dialect.Trait;
import dev.snowshard.sharding.internal.plan.PartLayout;
import dev.snowshard.sharding.internal.plan.Plan;
import dev.snowshard.sharding.internal.plan.SortKey;
import dev.snowshard.sharding.internal.plan.SqlText;
import dev.snowshard.sharding.internal.syntax.Expr;
import dev.snowshard.sharding.internal.syntax.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Plans a query whose every result row is made on one shard, so that the shards' rows need only be interleaved. */
final class RowsPlanner {

    private final OuterQuery outer;
    private final StatementText statement;
    private final Block block;

    RowsPlanner(OuterQuery outer) {
        this.outer = outer;
        statement = outer.statement();
        block = outer.block();
    }

    Plan plan(boolean locks) {
        Sql sql = statement.copy(0, statement.tokens().end(statement.tokens().at(outer.fromStart()) - 1));
        List<Sql> keyColumns = new ArrayList<>();
        List<SortKey> order = new ArrayList<>();
        for (Query.OrderTerm term : block.orderBy()) {
            order.add(sortKey(term, keyColumns));
        }
        for (int i = 0; i < keyColumns.size(); i++) {
            sql.add(", ").add(keyColumns.get(i)).add(" as " + PartLayout.column(i));
        }
        sql.add(" ").add(statement.copy(outer.fromStart(), outer.limitStart()));
        Query.Limit limit = outer.query().limit();
        sql.add(limit == null ? outer.lockClause() : Sql.of(" limit ?").parameter(SqlText.ADDED));
        return new Plan.MergeRows(
                outer.send(locks, sql),
                List.copyOf(order),
                limit == null ? null : StatementText.valueOf(limit.offset()),
                limit == null ? null : StatementText.valueOf(limit.count()));
    }

    /** Adds the columns by which Java can compare a term's values as the database does. */
    private SortKey sortKey(Query.OrderTerm written, List<Sql> columns) {
        Block.Item term = block.term(written, true);
        Sql value = term.expression() == null || block.items().contains(term)
                ? term.sql()
                : statement.copy(term.expression(), this::selectItem);
        Column column = term.field().column();
        boolean weighed = statement.has(Trait.COLLATIONS)
                && (column == null || (column.collation() != null && !column.enumerated()));
        Optional<Sql> exact = outer.exactly(value);
        Optional<String> sortable =
                column == null ? Optional.empty() : statement.queries().sortable(column.type(), column.enumerated());
        columns.add(sortable.isPresent() || weighed ? grouped(value.into(sortable.orElse("{}"))) : value);
        if (weighed) {
            columns.addAll(weights(value, column));
        }
        exact.ifPresent(number -> columns.add(grouped(number)));
        return new SortKey(written.descending(), written.nullsFirst(), weighed, exact.isPresent());
    }

    private List<Sql> weights(Sql value, @Nullable Column column) {
        List<String> templates = statement
                .queries()
                .weights(
                        column == null ? "" : requireNonNull(column.collation()),
                        block.select().distinct());
        return List.of(
                grouped(value.into(templates.getFirst())),
                templates.size() == 1 ? Sql.of("null") : grouped(value.into(templates.getLast())));
    }

    // ORDER BY may use a select item's name, but another select item may not.
    private @Nullable Sql selectItem(Expr node) {
        Block.Item item = node instanceof Expr.ColumnRef column ? block.named(column, false) : null;
        return item == null ? null : item.sql().inside("(", ")");
    }

    // MySQL does not see that a function of a grouped expression has one value per group.
    private Sql grouped(Sql expression) {
        return block.aggregated() ? expression.inside("any_value(", ")") : expression;
    }
}
