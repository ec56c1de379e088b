package dev.snowshard.sharding.internal.planner;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.plan.Plan;
import dev.snowshard.sharding.internal.plan.Spread;
import dev.snowshard.sharding.internal.plan.SqlText;
import dev.snowshard.sharding.internal.syntax.Expr;
import dev.snowshard.sharding.internal.syntax.Query;
import dev.snowshard.sharding.internal.syntax.Refusal;
import dev.snowshard.sharding.internal.syntax.Tokens;
import java.util.List;
import java.util.stream.Stream;

/** Plans a query. */
final class SelectPlanner {
    private final StatementAnalysis analysis;
    private final StatementText statement;
    private final boolean locks;

    SelectPlanner(StatementAnalysis analysis) {
        this.analysis = analysis;
        statement = analysis.statement();
        locks = StatementEffect.locks(statement.tokens());
    }

    Plan plan(Query query) {
        analysis.query(query, null, null);
        if (PlacementRules.usesSharded(analysis)) {
            PlacementRules.checkAwayFromHome(analysis);
            return PlacementRules.byKeys(analysis, SqlText.of(statement.tokens().sql()), locks, () -> across(query));
        }
        Catalog catalog = analysis.catalog();
        Tokens tokens = statement.tokens();
        // Those who lock a row of a broadcast table have to meet on one copy of it.
        boolean stateful = FunctionCalls.sessionStateIn(tokens).isPresent();
        return locks || stateful || !PlacementRules.atHome(analysis).isEmpty()
                ? Planner.fixed(
                        stateful ? Spread.SESSION : Spread.PARTS,
                        locks,
                        List.of(catalog.topology().home()),
                        tokens.sql())
                : Planner.fixed(Spread.ANY, false, catalog.serving(), tokens.sql());
    }

    private Plan across(Query query) {
        if (!(query.body() instanceof Query.Select only)) {
            throw new Refusal(
                    "a UNION or a bracketed query over several keys would be evaluated on each shard's rows alone",
                    "Run its parts as queries of their own, or confine every part to the same key");
        }
        Block block = analysis.block(only);
        List<Long> drivers = block.scope().drivers().stream()
                .filter(analysis.conditions().proof()::leadsToAll)
                .toList();
        if (drivers.isEmpty()) {
            throw PlacementRules.notColocated(analysis, block.scope().drivers());
        }
        checkMergeable(block, query);
        var outer = new OuterQuery(statement, block, query, columns());
        return drivers.stream().anyMatch(block::staysWithin)
                ? new RowsPlanner(outer).plan(locks)
                : new GroupsPlanner(outer, drivers).plan(locks);
    }

    private void checkMergeable(Block block, Query query) {
        if (block.windowed()) {
            throw Refusal.acrossShards("a window function would start again on each shard");
        }
        if (block.select().rollsUp() || statement.hidesClause()) {
            throw Refusal.acrossShards("ROLLUP, FILTER and WITHIN GROUP are not merged across shards");
        }
        if (Stream.concat(block.groupBy().stream(), block.orderBy().stream().map(term -> block.term(term, true)))
                .anyMatch(term -> !block.items().contains(term)
                        && requireNonNull(term.expression()).bare() instanceof Expr.Marker)) {
            throw new Refusal(
                    "a parameter alone in ORDER BY or GROUP BY may be taken for a position", "Name the column");
        }
        if (analysis.sortsDerivedTable() && block.orderBy().isEmpty() && !block.aggregated()) {
            throw new Refusal("a derived table's order is not kept across shards", "Put ORDER BY on the outer query");
        }
        if (locks && query.limit() != null) {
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
