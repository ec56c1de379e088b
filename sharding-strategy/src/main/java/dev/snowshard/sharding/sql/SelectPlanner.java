package dev.snowshard.sharding.sql;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.sql.Route.Spread;
import java.util.List;
import java.util.stream.Stream;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ParameterMarkerContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QueryExpressionContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QuerySpecificationContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.SelectContext;

/** Plans a query. */
final class SelectPlanner {
    private final Analysis analysis;
    private final Parsed statement;
    private final boolean locks;

    SelectPlanner(Analysis analysis) {
        this.analysis = analysis;
        statement = analysis.statement();
        locks = Change.locks(statement.tokens());
    }

    Plan plan(SelectContext select) {
        if (select.selectWithInto() != null) {
            throw Refusal.selectInto();
        }
        QueryExpressionContext query = select.queryExpression() != null
                ? select.queryExpression()
                : Trees.query(select.queryExpressionParens());
        analysis.query(query, null, null);
        if (Mixing.usesSharded(analysis)) {
            Mixing.checkAwayFromHome(analysis);
            return new KeyedPlan(analysis, null, locks, () -> across(select));
        }
        Catalog catalog = analysis.catalog();
        Tokens tokens = statement.tokens();
        // Those who lock a row of a broadcast table have to meet on one copy of it.
        boolean stateful = FunctionCalls.sessionStateIn(tokens).isPresent();
        return locks || stateful || !Mixing.atHome(analysis).isEmpty()
                ? Planner.fixed(
                        stateful ? Spread.SESSION : Spread.PARTS,
                        locks,
                        List.of(catalog.topology().home()),
                        tokens.sql())
                : Planner.fixed(Spread.ANY, false, catalog.serving(), tokens.sql());
    }

    private KeyedPlan.Across across(SelectContext select) {
        QueryExpressionContext query = select.queryExpression();
        QuerySpecificationContext only =
                query == null ? null : Trees.only(query.queryExpressionBody(), QuerySpecificationContext.class);
        if (query == null || only == null) {
            throw new Refusal(
                    "a UNION or a bracketed query over several keys would be evaluated on each shard's rows alone",
                    "Run its parts as queries of their own, or confine every part to the same key");
        }
        Block block = analysis.block(only);
        List<Long> drivers = block.scope().drivers().stream()
                .filter(analysis.colocation()::leadsToAll)
                .toList();
        if (drivers.isEmpty()) {
            throw Mixing.notColocated(analysis, block.scope().drivers());
        }
        checkMergeable(block, query);
        var shape = new Shape(statement, block, query, select.lockClauseList(), columns());
        return drivers.stream().anyMatch(block::staysWithin)
                ? new RowsPlanner(shape).plan(locks)
                : new GroupsPlanner(shape, drivers).plan(locks);
    }

    private void checkMergeable(Block block, QueryExpressionContext query) {
        if (block.windowed()) {
            throw Refusal.acrossShards("a window function would start again on each shard");
        }
        if (block.rollsUp() || statement.hidesClause()) {
            throw Refusal.acrossShards("ROLLUP, FILTER and WITHIN GROUP are not merged across shards");
        }
        if (Stream.concat(block.groupBy().stream(), block.orderBy().stream().map(term -> block.term(term, true)))
                .anyMatch(term -> !block.items().contains(term)
                        && Trees.only(term.expression(), ParameterMarkerContext.class) != null)) {
            throw new Refusal(
                    "a parameter alone in ORDER BY or GROUP BY may be taken for a position", "Name the column");
        }
        if (analysis.sortsDerivedTable() && block.orderBy().isEmpty() && !block.aggregated()) {
            throw new Refusal("a derived table's order is not kept across shards", "Put ORDER BY on the outer query");
        }
        if (locks && query.limitClause() != null) {
            throw Refusal.acrossShards("with a LIMIT, each shard would lock rows that the result then leaves out");
        }
        if ((!block.orderBy().isEmpty() || block.aggregated())
                && analysis.calls().has(KnownFunctions.Dependence.EACH_CALL)) {
            throw Refusal.acrossShards("rows cannot be sorted or grouped across shards by a random value");
        }
    }

    private List<Column> columns() {
        Schema schema = analysis.catalog().schema();
        return analysis.tables().stream()
                .filter(schema.tables()::containsKey)
                .flatMap(table -> schema.table(table).columns().stream())
                .toList();
    }
}
