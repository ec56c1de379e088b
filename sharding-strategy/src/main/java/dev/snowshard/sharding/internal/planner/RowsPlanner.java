package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.syntax.Expr;
import dev.snowshard.sharding.internal.plan.PartLayout;
import dev.snowshard.sharding.internal.plan.Plan;
import dev.snowshard.sharding.internal.syntax.Query;
import dev.snowshard.sharding.internal.plan.SortKey;
import dev.snowshard.sharding.internal.plan.SqlText;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.placement.KeyType;
import java.math.BigDecimal;
import java.sql.SQLException;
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
return new Plan.MergeRows(outer.send(locks, sql), List.copyOf(order), limit == null ? null : StatementText.valueOf(limit.offset()), limit == null ? null : StatementText.valueOf(limit.count())); }

    /** Adds the columns by which Java can compare a term's values as the database does. */
    private SortKey sortKey(Query.OrderTerm written, List<Sql> columns) {
        Block.Item term = block.term(written, true);
        Sql value = term.expression() == null || block.items().contains(term)
                ? term.sql()
                : statement.copy(term.expression(), this::selectItem);
        Column column = statement.h2() ? null : term.field().column();
        boolean weighed = !statement.h2() && (column == null || (column.collation() != null && !column.enumerated()));
        Optional<Sql> exact = outer.exactly(value);
        if (column != null && column.enumerated()) {
            columns.add(grouped(value.inside("cast(", " as unsigned)")));
        } else if (column != null && column.type().startsWith("timestamp")) {
            // As local times, those of an hour that the clocks repeat are out of order.
            columns.add(grouped(value.inside("unix_timestamp(", ")")));
        } else {
            columns.add(weighed ? grouped(value) : value);
        }
        if (weighed) {
            columns.addAll(weights(value, column));
        }
        exact.ifPresent(number -> columns.add(grouped(number)));
        return new SortKey(written.descending(), written.nullsFirst(), weighed, exact.isPresent());
    }

    private List<Sql> weights(Sql value, @Nullable Column column) {
        Sql empty = value.inside("left(", ", 0)");
        Sql space = empty.inside("concat(", ", ' ')");
        boolean neverPads = column != null && requireNonNull(column.collation()).contains("_0900_");
        Sql pad = Sql.of("if(").add(space).add(" = ").add(empty).add(space.inside(", weight_string(", "), null)"));
        // Spaces that the collation ignores must not make the rows of DISTINCT differ in their weights.
        Sql weighed = block.select().distinct() && !neverPads
                ? Sql.of("if(")
                        .add(space)
                        .add(" = ")
                        .add(empty)
                        .add(value.inside(", rtrim(", "), "))
                        .add(value)
                        .add(")")
                : value;
        return List.of(grouped(weighed.inside("weight_string((", "))")), neverPads ? Sql.of("null") : grouped(pad));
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
