package dev.snowshard.sharding.internal.syntax;

import static dev.snowshard.sharding.internal.syntax.ParseTrees.find;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.name;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.parts;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.ruleOf;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.span;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.unknown;

import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.AggregationFunctionContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.AssignmentValueContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.BitExprContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.BooleanPrimaryContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.CaseExpressionContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ColumnRefContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.DistinctContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ExprContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.FunctionCallContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.GroupConcatFunctionContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.HexadecimalLiteralsContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.IdentifierContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.LimitOffsetContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.LimitRowCountContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.LiteralsContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.MatchExpressionContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.NotOperatorContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.NullValueLiteralsContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.NumberLiteralsContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.OrOperatorContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.OverClauseContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ParameterMarkerContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.PredicateContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.SimpleExprContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.SpecialFunctionContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.StringLiteralsContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.String_Context;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.SubqueryContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.WindowFunctionContext;
import org.jspecify.annotations.Nullable;

/** Reads expressions from the parse tree. */
final class ExpressionReader {

    /** The grammar's rules that only hold keywords, types and other expressions, so that reading those leaves nothing out. */
    private static final Set<String> PLAIN_RULES = Set.of("""
            aggregationExpression aggregationFunction aggregationFunctionName ascii assignmentOperator assignmentValue
            assignmentValues blobValue booleanPrimary caseElse caseExpression caseWhen castFunction castType charFunction charset charsetName
            charsetWithOptBinary collateClause collationName columnRefList comparisonOperator completeRegularFunction
            convertFunction currentUserFunction dataType direction distinct extractFunction fieldLength fieldOptions
            frameBetween frameClause frameEnd frameStart functionName groupConcatFunction groupingFunction
            intervalExpression intervalUnit intervalValue ipAddress jsonFunction jsonFunctionName jsonTableColumn
            jsonTableColumnOnEmpty jsonTableColumnOnError jsonTableColumns jsonTableFunction leadLagInfo levelClause
            levelInWeightListElement name notOperator nullTreatment onEmpty onError orderByClause orderByItem overClause owner path
            positionFunction precision predicate regularFunction regularFunctionName rowConstructorList rvalueSystemVariable separatorName
            shorthandRegularFunction simpleExpr specialFunction stringList substringFunction systemVariable textOrIdentifier
            textString timeStampDiffFunction trimFunction typeDatetimePrecision udfFunction unicode userVariable
            valuesFunction variable weightStringFunction windowClause windowFunction windowItem windowSpecification
            windowingClause""".split("\\s+", -1));

    private final Tokens tokens;
    private final Function<SubqueryContext, Query> queries;

    ExpressionReader(Tokens tokens, Function<SubqueryContext, Query> queries) {
        this.tokens = tokens;
        this.queries = queries;
    }

    Expr read(ParserRuleContext whole) {
        ParserRuleContext node = whole;
        while (node.getChildCount() == 1 && node.getChild(0) instanceof ParserRuleContext only && onlyWraps(node)) {
            node = only;
        }
        Expr known = readKnown(node);
        return known != null ? known : new Expr.Operation(span(node), Expr.Operator.OTHER, operands(node));
    }

    private static boolean onlyWraps(ParserRuleContext node) {
        return node instanceof ExprContext
                || node instanceof BooleanPrimaryContext
                || node instanceof PredicateContext
                || node instanceof BitExprContext
                || (node instanceof SimpleExprContext term && term.subquery() == null)
                || node instanceof AssignmentValueContext
                || node instanceof LimitRowCountContext
                || node instanceof LimitOffsetContext;
    }

    private @Nullable Expr readKnown(ParserRuleContext node) {
        Span span = span(node);
        return switch (node) {
            case ColumnRefContext column -> column(column);
            case ParameterMarkerContext _ -> new Expr.Marker(span, tokens.markersBefore(span.start()));
            case LiteralsContext _, NumberLiteralsContext _, StringLiteralsContext _, String_Context _ -> literal(node);
            case SubqueryContext subquery -> new Expr.Subquery(span, queries.apply(subquery));
            case ExprContext logic -> logic(logic);
            case BitExprContext arithmetic -> arithmetic(arithmetic);
            case FunctionCallContext call -> call(call);
            case CaseExpressionContext _ -> new Expr.Operation(span, Expr.Operator.TERM, operands(node));
            case MatchExpressionContext match ->
                new Expr.Match(
                        span,
                        find(match.columnRefList(), ColumnRefContext.class).stream()
                                .map(this::column)
                                .toList(),
                        read(match.expr()),
                        match.matchSearchModifier() == null
                                ? ""
                                : match.matchSearchModifier().getText().toLowerCase(Locale.ROOT));
            case BooleanPrimaryContext comparison
            when comparison.comparisonOperator() != null && comparison.predicate() != null ->
                new Expr.Comparison(
                        span,
                        read(comparison.booleanPrimary()),
                        comparison.comparisonOperator().getText(),
                        read(comparison.predicate()));
            case PredicateContext in
            when in.IN() != null ->
                new Expr.In(
                        span,
                        read(in.bitExpr(0)),
                        in.NOT() != null,
                        parts(in).stream().skip(1).map(this::read).toList());
            case SimpleExprContext term -> term(term);
            default -> null;
        };
    }

    /** The outermost expressions inside a node. */
    List<Expr> operands(@Nullable ParserRuleContext node) {
        if (node == null || node instanceof IdentifierContext) {
            return List.of();
        }
        if (!PLAIN_RULES.contains(ruleOf(node))) {
            throw unknown(node);
        }
        List<Expr> operands = new ArrayList<>();
        for (ParserRuleContext part : parts(node)) {
            if (PLAIN_RULES.contains(ruleOf(part))
                    ? onlyWraps(part) || part instanceof SimpleExprContext
                    : !(part instanceof IdentifierContext)) {
                operands.add(read(part));
            } else {
                operands.addAll(operands(part));
            }
        }
        return List.copyOf(operands);
    }

    Expr.ColumnRef column(ColumnRefContext column) {
        return new Expr.ColumnRef(
                span(column),
                column.identifier().stream().map(part -> name(tokens, part)).toList());
    }

    private @Nullable Expr term(SimpleExprContext term) {
        Span span = span(term);
        if (term.LP_() != null && term.expr().size() > 1) {
            return new Expr.Row(span, operands(term));
        }
        if ((term.LP_() != null && term.getChildCount() == 3) || (term.PLUS_() != null && term.getChildCount() == 2)) {
            return new Expr.Brackets(span, read(parts(term).getFirst()));
        }
        if (term.identifier() != null && term.LBE_() == null) {
            // A JSON path after a column.
            return new Expr.Operation(
                    span,
                    Expr.Operator.TERM,
                    List.of(new Expr.ColumnRef(span(term.identifier()), List.of(name(tokens, term.identifier())))));
        }
        boolean unit = term.subquery() != null || term.LP_() != null || term.LBE_() != null;
        return new Expr.Operation(
                span,
                unit ? Expr.Operator.TERM : term.notOperator() != null ? Expr.Operator.NOT : Expr.Operator.OTHER,
                operands(term));
    }

    private Expr call(FunctionCallContext call) {
        ParserRuleContext node = parts(call).getFirst();
        node = node instanceof SpecialFunctionContext ? parts(node).getFirst() : node;
        Span span = span(call);
        int first = tokens.at(span.start());
        boolean windowed =
                node instanceof WindowFunctionContext || node.getRuleContext(OverClauseContext.class, 0) != null;
        if (!windowed && (node instanceof AggregationFunctionContext || node instanceof GroupConcatFunctionContext)) {
            return new Expr.Aggregate(
                    span,
                    tokens.name(first),
                    node.getRuleContext(DistinctContext.class, 0) != null,
                    new Span(tokens.start(first + 1), span.end()),
                    operands(node));
        }
        return new Expr.Call(span, tokens.name(first), windowed, operands(node));
    }

    // A long chain is a deep tree, so these two are read without recursion.
    private Expr arithmetic(BitExprContext whole) {
        List<Expr> operands = flattened(whole).stream()
                .filter(ParserRuleContext.class::isInstance)
                .map(part -> read((ParserRuleContext) part))
                .toList();
        return new Expr.Operation(span(whole), Expr.Operator.ARITHMETIC, operands);
    }

    private Expr logic(ExprContext whole) {
        List<Expr> operands = new ArrayList<>();
        List<List<Expr>> alternatives = new ArrayList<>();
        List<Expr> terms = new ArrayList<>();
        boolean negated = false;
        boolean exclusive = false;
        for (ParseTree part : flattened(whole)) {
            switch (part) {
                case BooleanPrimaryContext term -> {
                    operands.add(read(term));
                    if (!negated) {
                        terms.add(operands.getLast());
                    }
                    negated = false;
                }
                case OrOperatorContext _ -> {
                    alternatives.add(exclusive ? List.of() : terms);
                    terms = new ArrayList<>();
                    exclusive = false;
                }
                default -> {
                    negated |= part instanceof NotOperatorContext;
                    exclusive |= part instanceof TerminalNode;
                }
            }
        }
        alternatives.add(exclusive ? List.of() : terms);
        return new Expr.Logic(span(whole), alternatives, operands);
    }

    /** The parts of a chain of nodes of one rule, in the order of the text. */
    private static List<ParseTree> flattened(ParserRuleContext chain) {
        List<ParseTree> parts = new ArrayList<>();
        Deque<ParseTree> pending = new ArrayDeque<>(List.of(chain));
        while (!pending.isEmpty()) {
            ParseTree node = pending.pop();
            if (chain.getClass().isInstance(node)) {
                ((ParserRuleContext) node).children.reversed().forEach(pending::push);
            } else {
                parts.add(node);
            }
        }
        return parts;
    }

    private Expr literal(ParserRuleContext whole) {
        ParserRuleContext node = whole;
        while (node.getChildCount() == 1 && node.getChild(0) instanceof ParserRuleContext only) {
            node = only;
        }
        String text = node instanceof String_Context ? tokens.text(span(node)) : node.getText();
        Object value = switch (node) {
            // An exponent makes it a floating-point number, which several large ids can equal.
            case NumberLiteralsContext _ ->
                text.contains("e") || text.contains("E") ? Double.valueOf(text) : (Object) new BigDecimal(text);
            case String_Context _
            when !(tokens.dialect().backslashEscapes() && text.contains("\\")) -> Tokens.unquoted(text);
            case HexadecimalLiteralsContext _
            when text.matches("(?i)x'(\\p{XDigit}{2})*'|0x(\\p{XDigit}{2})+") ->
                HexFormat.of().parseHex(text.substring(2).replace("'", ""));
            default -> null;
        };
        return new Expr.Literal(span(whole), value != null || node instanceof NullValueLiteralsContext, value);
    }
}
