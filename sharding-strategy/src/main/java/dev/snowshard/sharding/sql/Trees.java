package dev.snowshard.sharding.sql;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.AggregationFunctionContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.BooleanPrimaryContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ExprContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.GroupConcatFunctionContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.NotOperatorContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.OrOperatorContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QueryExpressionContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QueryExpressionParensContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.SimpleExprContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.SubqueryContext;
import org.jspecify.annotations.Nullable;

/**
 * Walks ShardingSphere's parse tree. Its grammar ranks operators otherwise than the databases do, so only brackets,
 * calls and single terms are trusted to be units.
 */
final class Trees {
    private Trees() {}

    /** The nodes of a type, inside subqueries too. */
    static <T> List<T> findInAllBlocks(ParseTree root, Class<T> type) {
        List<T> found = new ArrayList<>(find(root, type));
        find(root, SubqueryContext.class)
                .forEach(subquery -> found.addAll(findInAllBlocks(subquery.queryExpressionParens(), type)));
        return found;
    }

    /** The nodes of a type in one query block, in the order of the text. Subqueries are found but not entered. */
    static <T> List<T> find(@Nullable ParseTree root, Class<T> type) {
        List<T> found = new ArrayList<>();
        Deque<ParseTree> pending = new ArrayDeque<>(root == null ? List.of() : List.of(root));
        while (!pending.isEmpty()) {
            ParseTree node = pending.pop();
            if (type.isInstance(node)) {
                found.add(type.cast(node));
            }
            for (int i = node instanceof SubqueryContext ? -1 : node.getChildCount() - 1; i >= 0; i--) {
                pending.push(node.getChild(i));
            }
        }
        return found;
    }

    /** The node of a type that makes up the whole expression, in any number of brackets. */
    static <T> @Nullable T only(@Nullable ParseTree expression, Class<T> type) {
        ParseTree node = expression;
        while (node != null && !type.isInstance(node)) {
            if (node instanceof SimpleExprContext brackets && brackets.LP_() != null && node.getChildCount() == 3) {
                node = brackets.expr(0);
            } else if (node instanceof SimpleExprContext signed
                    && signed.PLUS_() != null
                    && node.getChildCount() == 2) {
                // The databases drop a leading plus as they parse.
                node = node.getChild(1);
            } else {
                node = node.getChildCount() == 1 ? node.getChild(0) : null;
            }
        }
        return type.cast(node);
    }

    /** The members of {@code (a, b)}, or the expression alone. */
    static List<? extends ParseTree> members(ParseTree expression) {
        SimpleExprContext row = only(expression, SimpleExprContext.class);
        return row != null && row.LP_() != null && row.expr().size() > 1 ? row.expr() : List.of(expression);
    }

    /**
     * Splits a condition at OR, then at AND. A term that is negated or takes part in XOR says nothing that the
     * check can use, and is left out.
     */
    static List<List<BooleanPrimaryContext>> alternatives(ExprContext condition) {
        List<List<BooleanPrimaryContext>> alternatives = new ArrayList<>();
        List<BooleanPrimaryContext> terms = new ArrayList<>();
        boolean negated = false;
        boolean exclusive = false;
        Deque<ParseTree> pending = new ArrayDeque<>(List.of(condition));
        while (!pending.isEmpty()) {
            ParseTree node = pending.pop();
            switch (node) {
                case ExprContext _ -> {
                    for (int i = node.getChildCount() - 1; i >= 0; i--) {
                        pending.push(node.getChild(i));
                    }
                }
                case BooleanPrimaryContext term -> {
                    if (!negated) {
                        terms.add(term);
                    }
                    negated = false;
                }
                case OrOperatorContext _ -> {
                    alternatives.add(exclusive ? List.of() : terms);
                    terms = new ArrayList<>();
                    exclusive = false;
                }
                default -> {
                    negated |= node instanceof NotOperatorContext;
                    exclusive |= node instanceof TerminalNode;
                }
            }
        }
        alternatives.add(exclusive ? List.of() : terms);
        return alternatives;
    }

    /** The terms that all have to hold, with brackets opened. */
    static List<BooleanPrimaryContext> conjuncts(ExprContext condition) {
        List<List<BooleanPrimaryContext>> alternatives = alternatives(condition);
        return alternatives.size() > 1 ? List.of() : opened(alternatives.get(0));
    }

    /** Replaces each bracketed conjunction by its terms. A bracketed choice stays one term. */
    static List<BooleanPrimaryContext> opened(List<BooleanPrimaryContext> terms) {
        List<BooleanPrimaryContext> opened = new ArrayList<>();
        for (BooleanPrimaryContext term : terms) {
            ExprContext inner = only(term, ExprContext.class);
            opened.addAll(inner != null && alternatives(inner).size() == 1 ? conjuncts(inner) : List.of(term));
        }
        return opened;
    }

    static boolean isEquality(BooleanPrimaryContext term) {
        return term.comparisonOperator() != null && term.comparisonOperator().EQ_() != null && term.predicate() != null;
    }

    /** The calls that fold a block's rows into groups. */
    static List<ParserRuleContext> aggregates(@Nullable ParseTree root) {
        return find(root, ParserRuleContext.class).stream()
                .filter(Trees::isAggregate)
                .toList();
    }

    static boolean isAggregate(ParseTree node) {
        return node instanceof GroupConcatFunctionContext
                || (node instanceof AggregationFunctionContext call && call.overClause() == null);
    }

    /** The query inside any number of brackets. */
    static QueryExpressionContext query(QueryExpressionParensContext brackets) {
        return brackets.queryExpression() != null
                ? brackets.queryExpression()
                : query(brackets.queryExpressionParens());
    }
}
