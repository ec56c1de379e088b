package dev.snowshard.sharding.internal.syntax;

import static dev.snowshard.sharding.internal.syntax.ParseTrees.expect;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.find;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.name;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.parts;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.span;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.startOfFirst;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.tableName;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.unknown;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.AliasContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ColumnNameContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ColumnNamesContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.CombineClauseContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.FromClauseContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.JoinSpecificationContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.JoinedTableContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.LimitClauseContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.LockClauseListContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.OrderByItemContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ProjectionContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QualifiedShorthandContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QueryExpressionBodyContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QueryExpressionContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QueryExpressionParensContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QueryPrimaryContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QuerySpecificationContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.SelectContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.TableFactorContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.TableNameContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.TableReferenceContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.TableReferencesContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.TableStatementContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.TableValueConstructorContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.WhereClauseContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.WithClauseContext;
import org.jspecify.annotations.Nullable;

/** Reads queries and FROM clauses from the parse tree. */
final class QueryReader {

    private final Tokens tokens;
    private final ExpressionReader expressions;

    QueryReader(Tokens tokens) {
        this.tokens = tokens;
        expressions = new ExpressionReader(tokens, subquery -> query(subquery.queryExpressionParens()));
    }

    ExpressionReader expressions() {
        return expressions;
    }

    /** Reads a whole SELECT, or a query in brackets, of which the brackets leave no trace. */
    Query query(ParserRuleContext node) {
        expect(node, "queryExpression queryExpressionParens lockClauseList");
        QueryExpressionContext plain = node.getRuleContext(QueryExpressionContext.class, 0);
        Query query = plain != null ? plain(plain) : query(node.getRuleContext(QueryExpressionParensContext.class, 0));
        if (plain == null && node instanceof SelectContext) {
            query = new Query(List.of(), query, List.of(), null, null);
        }
        LockClauseListContext locks = node.getRuleContext(LockClauseListContext.class, 0);
        return locks == null
                ? query
                : query.locked(new Query.Locking(
                        span(locks),
                        locks.lockClause().stream()
                                .map(lock -> find(lock, TableNameContext.class).stream()
                                        .map(table -> name(tokens, table.name()).key())
                                        .collect(Collectors.toSet()))
                                .toList()));
    }

    private Query plain(QueryExpressionContext query) {
        expect(query, "withClause queryExpressionBody queryExpressionParens orderByClause limitClause");
        return new Query(
                with(query.withClause()),
                body(query.queryExpressionBody() != null ? query.queryExpressionBody() : query.queryExpressionParens()),
                order(query.orderByClause()),
                limit(query.limitClause()),
                null);
    }

    List<Query.With> with(@Nullable WithClauseContext clause) {
        return clause == null
                ? List.of()
                : clause.cteClause().stream()
                        .map(table -> new Query.With(
                                name(tokens, table.alias()),
                                names(table.columnNames()),
                                query(table.subquery().queryExpressionParens()),
                                clause.RECURSIVE() != null))
                        .toList();
    }

    private QueryBody body(ParserRuleContext node) {
        return switch (node) {
            case QueryExpressionBodyContext body
            when body.combineClause() != null -> {
                CombineClauseContext combine = body.combineClause();
                yield new Query.SetOperation(
                        body(parts(body).getFirst()),
                        body(parts(combine).getLast()),
                        combine.UNION() != null,
                        combine.combineOption() != null
                                && combine.combineOption().ALL() != null);
            }
            case QueryExpressionBodyContext _, QueryPrimaryContext _ ->
                body(parts(node).getFirst());
            case QueryExpressionParensContext _ -> query(node);
            case QuerySpecificationContext select -> select(select);
            case TableStatementContext table -> new Query.WholeTable(tableName(tokens, table.tableName()));
            case TableValueConstructorContext values ->
                new Query.Values(expressions.operands(values.rowConstructorList()));
            default -> throw unknown(node);
        };
    }

    private Query.Select select(QuerySpecificationContext select) {
        expect(
                select,
                "selectSpecification projections fromClause whereClause groupByClause havingClause windowClause");
        List<Query.SelectItem> items = new ArrayList<>();
        if (select.projections().unqualifiedShorthand() != null) {
            items.add(new Query.AllColumns(null));
        }
        for (ProjectionContext item : select.projections().projection()) {
            QualifiedShorthandContext star = item.qualifiedShorthand();
            items.add(
                    star != null
                            ? new Query.AllColumns(
                                    name(tokens, star.identifier().getLast()))
                            : new Query.Selected(expressions.read(item.expr()), alias(item.alias())));
        }
        FromClauseContext from = select.fromClause();
        return new Query.Select(
                span(select),
                select.selectSpecification().stream()
                        .anyMatch(option -> option.duplicateSpecification() != null
                                && option.duplicateSpecification().ALL() == null),
                items,
                from == null ? null : span(from),
                from == null || from.tableReferences() == null ? List.of() : tables(from.tableReferences()),
                where(select.whereClause()),
                startOfFirst(span(select).end(), select.groupByClause(), select.havingClause(), select.windowClause()),
                order(select.groupByClause()),
                select.groupByClause() != null && select.groupByClause().ROLLUP() != null,
                select.havingClause() == null
                        ? null
                        : expressions.read(select.havingClause().expr()),
                expressions.operands(select.windowClause()));
    }

    Query.@Nullable Where where(@Nullable WhereClauseContext where) {
        return where == null ? null : new Query.Where(span(where), expressions.read(where.expr()));
    }

    List<Query.OrderTerm> order(@Nullable ParserRuleContext clause) {
        return find(clause, OrderByItemContext.class).stream()
                .map(term -> {
                    boolean descending =
                            term.direction() != null && term.direction().DESC() != null;
                    // The parser is not shown H2's NULLS FIRST and NULLS LAST.
                    int next = tokens.at(span(term).end());
                    return new Query.OrderTerm(
                            expressions.read(parts(term).getFirst()),
                            descending,
                            tokens.are(next, "nulls") ? tokens.are(next + 1, "first") : !descending);
                })
                .toList();
    }

    private Query.@Nullable Limit limit(@Nullable LimitClauseContext limit) {
        // A missing count is respelled as -1.
        return limit == null
                ? null
                : new Query.Limit(
                        span(limit),
                        limit.limitOffset() == null ? null : expressions.read(limit.limitOffset()),
                        limit.limitRowCount().getText().equals("-1") ? null : expressions.read(limit.limitRowCount()));
    }

    List<FromItem> tables(TableReferencesContext references) {
        return references.tableReference().stream().map(this::table).toList();
    }

    private FromItem table(TableReferenceContext reference) {
        return joinAll(factor(reference), reference.joinedTable());
    }

    private FromItem joinAll(FromItem first, List<JoinedTableContext> joins) {
        FromItem left = first;
        for (JoinedTableContext join : joins) {
            left = join(left, join);
        }
        return left;
    }

    private FromItem join(FromItem left, JoinedTableContext join) {
        JoinSpecificationContext on = join.joinSpecification();
        if (join.innerJoinType() != null && on == null) {
            // The grammar nests the joins after a cross join under it. The databases take them from left to right.
            TableReferenceContext rest = join.tableReference();
            return joinAll(new FromItem.Product(List.of(left, factor(rest))), rest.joinedTable());
        }
        String kind = join.getChild(0).getText().toLowerCase(Locale.ROOT);
        return new FromItem.Join(
                left,
                join.naturalJoinType() != null ? factor(join) : table(join.tableReference()),
                kind.contains("left"),
                kind.contains("right"),
                on == null || on.expr() == null ? null : expressions.read(on.expr()),
                on == null ? List.of() : names(on.columnNames()));
    }

    private FromItem factor(ParserRuleContext around) {
        TableFactorContext factor = around.getRuleContext(TableFactorContext.class, 0);
        if (factor != null) {
            expect(factor, "tableName partitionNames alias indexHintList subquery columnNames expr tableReferences");
            Name alias = alias(factor.alias());
            if (factor.tableReferences() != null) {
                return new FromItem.Product(tables(factor.tableReferences()));
            } else if (factor.tableName() != null) {
                if (alias != null && alias.written().matches("(?i)natural|full")) {
                    throw new Refusal("the parser misreads " + alias.written() + " joins", "Write the join with ON");
                }
                return new FromItem.Named(tableName(tokens, factor.tableName()), alias);
            } else if (factor.subquery() != null) {
                return new FromItem.Derived(
                        query(factor.subquery().queryExpressionParens()),
                        factor.LATERAL() != null,
                        alias,
                        names(factor.columnNames()));
            } else if (expressions.read(factor.expr()).bare() instanceof Expr.Call call
                    && call.function().equals("json_table")) {
                return new FromItem.JsonTable(call, alias);
            }
        }
        throw new Refusal(
                "its FROM clause has an item that is not a table, a subquery or JSON_TABLE",
                "Name the table plainly, without brackets, or " + Refusal.EACH_SHARD);
    }

    @Nullable
    Name alias(@Nullable AliasContext alias) {
        return alias == null ? null : name(tokens, alias);
    }

    private List<Name> names(@Nullable ColumnNamesContext names) {
        return find(names, ColumnNameContext.class).stream()
                .map(column -> name(tokens, column))
                .toList();
    }
}
