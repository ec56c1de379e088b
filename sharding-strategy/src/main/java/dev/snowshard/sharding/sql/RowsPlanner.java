package dev.snowshard.sharding.sql;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.placement.KeyType;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ColumnRefContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.LimitClauseContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.OrderByItemContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.SubqueryContext;
import org.jspecify.annotations.Nullable;

/** Plans a query whose every result row is made on one shard, so that the shards' rows need only be interleaved. */
final class RowsPlanner {
    /** Up to this many rows of all shards are fetched at once, which saves the round trips of streaming. */
    static final int BUFFERED_ROWS = 1_000;

    private final Shape shape;
    private final Parsed statement;
    private final Block block;

    RowsPlanner(Shape shape) {
        this.shape = shape;
        statement = shape.statement();
        block = shape.block();
    }

    KeyedPlan.Across plan(boolean locks) {
        Sql sql = statement.copy(0, statement.tokens().end(statement.tokens().at(shape.fromStart()) - 1));
        List<Sql> keyColumns = new ArrayList<>();
        List<Merge.SortKey> order = new ArrayList<>();
        for (OrderByItemContext term : block.orderBy()) {
            order.add(sortKey(term, keyColumns));
        }
        for (int i = 0; i < keyColumns.size(); i++) {
            sql.add(", ").add(keyColumns.get(i)).add(" as " + Merge.partColumn(i));
        }
        sql.add(" ").add(statement.copy(shape.fromStart(), shape.limitStart()));
        LimitClauseContext limit = shape.query().limitClause();
        sql.add(limit == null ? shape.lockClause() : statement.addedParameters(" limit ?"));

        String text = sql.text();

        Value offset = limit == null ? null : Value.read(statement, limit.limitOffset());
        // A missing count is respelled as -1.
        boolean counted = limit != null && !limit.limitRowCount().getText().equals("-1");
        Value count = counted ? Value.read(statement, requireNonNull(limit).limitRowCount()) : null;

        return (shards, parameters) -> {
            long skipped = offset == null ? 0 : rows(offset, parameters);
            long wanted = count == null ? Long.MAX_VALUE : rows(count, parameters);
            long fetched = wanted > Long.MAX_VALUE - skipped ? Long.MAX_VALUE : skipped + wanted;
            return Route.of(
                            Route.Spread.PARTS,
                            locks,
                            shards,
                            text,
                            sql.bind(parameters, List.of(Parameter.of(fetched))))
                    .merged(new Merge.Rows(order, skipped, wanted, fetched > BUFFERED_ROWS / shards.size()));
        };
    }

    /** Adds the columns by which Java can compare a term's values as the database does. */
    private Merge.SortKey sortKey(OrderByItemContext written, List<Sql> columns) {
        Block.Item term = block.term(written, true);
        Sql value = term.expression() == null || block.items().contains(term)
                ? term.sql()
                : statement.copy(term.expression(), this::selectItem);
        Column column = statement.h2() ? null : term.field().column();
        boolean weighed = !statement.h2() && (column == null || (column.collation() != null && !column.enumerated()));
        Optional<Sql> exact = shape.exactly(value);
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
        return new Merge.SortKey(shape.direction(written), weighed, exact.isPresent());
    }

    private List<Sql> weights(Sql value, @Nullable Column column) {
        Sql empty = value.inside("left(", ", 0)");
        Sql space = empty.inside("concat(", ", ' ')");
        boolean neverPads = column != null && requireNonNull(column.collation()).contains("_0900_");
        Sql pad = Sql.of("if(").add(space).add(" = ").add(empty).add(space.inside(", weight_string(", "), null)"));
        // Spaces that the collation ignores must not make the rows of DISTINCT differ in their weights.
        Sql weighed = block.distinct() && !neverPads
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
    private @Nullable Sql selectItem(ParserRuleContext node) {
        if (node instanceof SubqueryContext) {
            return statement.copy(node);
        }
        Block.Item item = node instanceof ColumnRefContext column ? block.named(column, false) : null;
        return item == null ? null : item.sql().inside("(", ")");
    }

    // MySQL does not see that a function of a grouped expression has one value per group.
    private Sql grouped(Sql expression) {
        return block.aggregated() ? expression.inside("any_value(", ")") : expression;
    }

    private static long rows(Value number, List<Parameter> parameters) throws SQLException {
        Object value = number.of(parameters);
        if (value instanceof BigDecimal large && large.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
            return Long.MAX_VALUE;
        }
        if (value instanceof Number && KeyType.INTEGER.keyOf(value) instanceof Long rows && rows >= 0) {
            return rows;
        }
        throw new SQLException("LIMIT and OFFSET take a whole number that is not negative, not " + value, "42000");
    }
}
