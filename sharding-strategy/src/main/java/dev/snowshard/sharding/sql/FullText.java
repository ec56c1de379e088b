package dev.snowshard.sharding.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.BooleanPrimaryContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ColumnRefContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ExprContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.JoinSpecificationContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.MatchExpressionContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.SelectContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.SimpleExprContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.WhereClauseContext;

/** Each shard ranks words by its own rows, so a search of a sharded table can tell only whether a row matches. */
final class FullText {

    private FullText() {}

    /** The plan, with a check of the values that are only known when it runs. */
    static Plan checked(Analysis analysis, Plan plan) {
        Parsed statement = analysis.statement();
        if (!statement.tokens().contain("against") || !Mixing.usesSharded(analysis)) {
            return plan;
        }
        List<Predicate<List<Parameter>>> conditions = new ArrayList<>();
        for (MatchExpressionContext match : Trees.findInAllBlocks(statement.root(), MatchExpressionContext.class)) {
            if (searchesShardedTable(match, analysis)) {
                checkMode(match, statement);
                conditions.add(filterCondition(match, statement));
            }
        }
        Set<String> tables = analysis.tables();
        return parameters -> {
            if (!conditions.stream().allMatch(condition -> condition.test(parameters))) {
                throw needsRelevance().on(tables);
            }
            return plan.route(parameters);
        };
    }

    private static boolean searchesShardedTable(MatchExpressionContext match, Analysis analysis) {
        String column = analysis.statement()
                .columnName(Trees.find(match, ColumnRefContext.class).getFirst());
        return analysis.tables().stream()
                .anyMatch(table -> analysis.catalog().isSharded(table)
                        && analysis.catalog()
                                .schema()
                                .table(table)
                                .column(column)
                                .isPresent());
    }

    private static void checkMode(MatchExpressionContext match, Parsed statement) {
        String mode = match.matchSearchModifier() == null ? "" : statement.shape(match.matchSearchModifier());
        // Left to itself, MySQL gives the rows of a natural-language search by relevance.
        boolean sortsByRelevance = !mode.contains("boolean")
                && statement.root() instanceof SelectContext
                && statement.tokens().find(0, "order") == statement.tokens().size()
                && Trees.aggregates(statement.root()).isEmpty();
        if (sortsByRelevance || mode.contains("expansion")) {
            throw needsRelevance();
        }
    }

    /** What has to hold of the values for the search to be a filter and no more. */
    private static Predicate<List<Parameter>> filterCondition(MatchExpressionContext match, Parsed statement) {
        ParserRuleContext whole = match;

        while (onlyWrapsOrNegates(whole.getParent())) {
            whole = whole.getParent();
        }
        ParserRuleContext user = whole.getParent();
        if (user instanceof WhereClauseContext
                || user instanceof JoinSpecificationContext
                || user instanceof ExprContext) {
            return _ -> true;
        }
        if (!(user instanceof BooleanPrimaryContext comparison)
                || comparison.comparisonOperator() == null
                || !whole.equals(comparison.booleanPrimary())
                || !comparison.comparisonOperator().getText().matches(">|=|<>|!=")) {
            throw needsRelevance();
        }
        Value bound = Value.read(statement, comparison.predicate());
        Value words = Value.read(statement, match.expr());
        // These two operators can take a matching row's relevance below zero.
        return parameters -> bound != null
                && bound.of(parameters) instanceof Number zero
                && zero.doubleValue() == 0
                && words != null
                && !String.valueOf(words.of(parameters)).matches("(?s).*[~<].*");
    }

    // The grammar ties NOT to the term after it, where MySQL negates the whole comparison.
    private static boolean onlyWrapsOrNegates(ParserRuleContext node) {
        return node instanceof SimpleExprContext term
                ? term.getChildCount() == 1
                        || term.notOperator() != null
                        || (term.LP_() != null && term.getChildCount() == 3)
                : node.getChildCount() == 1;
    }

    private static Refusal needsRelevance() {
        return new Refusal(
                "full-text relevance depends on all the table's rows, and each shard would work it out from its own",
                "Use MATCH ... AGAINST only as a filter, by itself or as '> 0', with no query expansion, and sort by a column");
    }
}
