package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.plan.Plan;
import dev.snowshard.sharding.internal.plan.Value;
import dev.snowshard.sharding.internal.syntax.Expr;
import dev.snowshard.sharding.internal.syntax.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Each shard ranks words by its own rows, so a search of a sharded table can tell only whether a row matches. */
final class FullText {

    private final List<Expr.Match> searches = new ArrayList<>();
    private final Set<Span> usedAsConditions = new HashSet<>();
    private final Map<Span, Expr> comparedWith = new HashMap<>();

    void filtersBy(Expr condition) {
        usedAsConditions.add(inside(condition).span());
    }

    void read(Expr expression) {
        List<Expr.Match> found = expression.find(Expr.Match.class);
        if (found.isEmpty()) {
            return;
        }
        searches.addAll(found);
        expression.find(Expr.Logic.class).forEach(logic -> logic.operands().forEach(this::filtersBy));
        for (Expr.Comparison comparison : expression.find(Expr.Comparison.class)) {
            if (comparison.operator().matches(">|=|<>|!=")) {
                comparedWith.put(inside(comparison.left()).span(), comparison.right());
            }
        }
    }

    // The grammar ties NOT to the term after it, where MySQL negates the whole comparison.
    private static Expr inside(Expr expression) {
        return expression.bare() instanceof Expr.Operation not && not.operator() == Expr.Operator.NOT
                ? inside(not.operands().getFirst())
                : expression.bare();
    }

    /**
     * The plan, behind a check of the values that are only known when it runs.
     *
     * @param unsorted whether the statement is a query whose rows MySQL may give by relevance
     */
    Plan checked(Plan plan, StatementAnalysis analysis, boolean unsorted) {
        var refuse = new Plan.Refuse(
                Set.copyOf(analysis.tables()),
                "full-text relevance depends on all the table's rows, and each shard would work it out from its own",
                "Use MATCH ... AGAINST only as a filter, by itself or as '> 0', with no query expansion, and sort by a column");
        Plan checked = plan;
        for (Expr.Match search : searches) {
            if (!searchesShardedTable(search, analysis)) {
                continue;
            }
            Value bound = StatementText.valueOf(comparedWith.get(search.span()));
            Value words = StatementText.valueOf(search.words());
            if (search.mode().contains("expansion")
                    || (unsorted && !search.mode().contains("boolean"))) {
                return refuse;
            } else if (bound != null && words != null) {
                checked = new Plan.Require(
                        Plan.Need.ZERO,
                        List.of(bound),
                        refuse,
                        new Plan.Require(Plan.Need.NO_NEGATIVE_WEIGHT, List.of(words), refuse, checked));
            } else if (!usedAsConditions.contains(search.span())) {
                return refuse;
            }
        }
        return checked;
    }

    private static boolean searchesShardedTable(Expr.Match search, StatementAnalysis analysis) {
        Catalog catalog = analysis.catalog();
        return analysis.tables().stream()
                .anyMatch(table -> catalog.isSharded(table)
                        && catalog.schema()
                                .table(table)
                                .column(search.columns().getFirst().name().key())
                                .isPresent());
    }
}
