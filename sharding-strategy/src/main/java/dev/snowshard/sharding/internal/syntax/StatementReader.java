package dev.snowshard.sharding.internal.syntax;

import static dev.snowshard.sharding.internal.syntax.ParseTrees.expect;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.find;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.name;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.parts;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.span;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.startOfFirst;
import static dev.snowshard.sharding.internal.syntax.ParseTrees.tableName;

import java.util.List;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.AssignmentContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.AssignmentValuesContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.DeleteContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.DerivedColumnsContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.FieldsContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.InsertContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.InsertIdentifierContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.MultipleTablesClauseContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.OnDuplicateKeyClauseContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ReplaceContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.RowConstructorListContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.SelectContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.SingleTableClauseContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.TableNameContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.TruncateTableContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.UpdateContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ValueReferenceContext;

/** Reads a statement from its text. */
public final class StatementReader {

    private final Tokens tokens;
    private final QueryReader queries;

    /**
     * A statement, and the text that it was read from.
     *
     * @param hidesClause whether an aggregate has a clause that the grammar lacks, so that its record does not say what it computes
     */
    public record Parsed(Tokens tokens, Statement statement, boolean hidesClause) {}

    private StatementReader(Tokens tokens) {
        this.tokens = tokens;
        queries = new QueryReader(tokens);
    }

    /** Throws a {@link Refusal} where the grammar does not accept the text, or it has a part that no record holds. */
    public static Parsed read(Tokens tokens) {
        var respelled = new Respelling(tokens);
        ParserRuleContext root = Grammar.parse(respelled.text());
        if (root == null) {
            throw new Refusal(
                    "ShardingSphere's MySQL grammar does not accept it, so its rows cannot be located",
                    "Check its syntax, write it in plain MySQL, or " + Refusal.EACH_SHARD);
        }
        return new Parsed(tokens, new StatementReader(tokens).statement(root), respelled.hidesClause());
    }

    private Statement statement(ParserRuleContext root) {
        return switch (root) {
            case SelectContext _ -> queries.query(root);
            case InsertContext _, ReplaceContext _ -> insert(root);
            case UpdateContext update -> update(update);
            case DeleteContext delete -> delete(delete);
            case TruncateTableContext truncate ->
                new Statement.Truncate(tableName(tokens, truncate.tableName()), span(truncate.tableName()));
            default ->
                new Statement.Other(find(root, TableNameContext.class).stream()
                        .map(table -> tableName(tokens, table))
                        .toList());
        };
    }

    private Statement insert(ParserRuleContext insert) {
        expect(
                insert,
                "insertSpecification replaceSpecification tableName partitionNames insertValuesClause replaceValuesClause setAssignmentsClause insertSelectClause replaceSelectClause onDuplicateKeyClause");
        OnDuplicateKeyClauseContext onDuplicate = insert.getRuleContext(OnDuplicateKeyClauseContext.class, 0);
        ParserRuleContext clause = parts(insert).get(parts(insert).size() - (onDuplicate == null ? 1 : 2));
        expect(clause, "fields assignmentValues rowConstructorList assignment select valueReference");
        List<Statement.Assignment> set = assignments(clause);
        List<Name> listed = find(clause.getRuleContext(FieldsContext.class, 0), InsertIdentifierContext.class).stream()
                .map(column -> column.columnRef() == null
                        ? new Name("", "")
                        : queries.expressions().column(column.columnRef()).name())
                .toList();
        List<Expr.Row> rows = clause.getRuleContexts(AssignmentValuesContext.class).stream()
                .map(row -> new Expr.Row(span(row), queries.expressions().operands(row)))
                .toList();
        SelectContext select = clause.getRuleContext(SelectContext.class, 0);
        RowConstructorListContext constructed = clause.getRuleContext(RowConstructorListContext.class, 0);
        return new Statement.Insert(
                tableName(tokens, insert.getRuleContext(TableNameContext.class, 0)),
                set.isEmpty()
                        ? listed
                        : set.stream()
                                .map(assignment -> assignment.column().name())
                                .toList(),
                set.isEmpty()
                        ? rows
                        : List.of(new Expr.Row(
                                span(clause),
                                set.stream().map(Statement.Assignment::value).toList())),
                select != null
                        ? queries.query(select)
                        : constructed == null
                                ? null
                                : new Query(
                                        List.of(),
                                        new Query.Values(queries.expressions().operands(constructed)),
                                        List.of(),
                                        null,
                                        null),
                onDuplicate == null ? List.of() : assignments(onDuplicate),
                !find(clause.getRuleContext(ValueReferenceContext.class, 0), DerivedColumnsContext.class)
                                .isEmpty()
                        || (onDuplicate != null && onDuplicate.derivedColumns() != null));
    }

    private Statement update(UpdateContext update) {
        expect(
                update,
                "withClause updateSpecification_ tableReferences setAssignmentsClause whereClause orderByClause limitClause");
        return new Statement.Modify(
                queries.with(update.withClause()),
                span(update.tableReferences()),
                queries.tables(update.tableReferences()),
                assignments(update.setAssignmentsClause()),
                List.of(),
                span(update.setAssignmentsClause()).end(),
                queries.where(update.whereClause()),
                startOfFirst(tokens.end(), update.orderByClause(), update.limitClause()),
                queries.order(update.orderByClause()),
                update.limitClause() != null);
    }

    private Statement delete(DeleteContext delete) {
        expect(
                delete,
                "deleteSpecification singleTableClause multipleTablesClause whereClause orderByClause limitClause");
        SingleTableClauseContext single = delete.singleTableClause();
        MultipleTablesClauseContext several = delete.multipleTablesClause();
        Span from = span(single != null ? single : several);
        return new Statement.Modify(
                List.of(),
                from,
                single != null
                        ? List.of(new FromItem.Named(
                                tableName(tokens, single.tableName()), queries.alias(single.alias())))
                        : queries.tables(several.tableReferences()),
                List.of(),
                single != null
                        ? List.of()
                        : find(several.tableAliasRefList(), TableNameContext.class).stream()
                                .map(table -> name(tokens, table.name()))
                                .toList(),
                from.end(),
                queries.where(delete.whereClause()),
                startOfFirst(tokens.end(), delete.orderByClause(), delete.limitClause()),
                queries.order(delete.orderByClause()),
                delete.limitClause() != null);
    }

    private List<Statement.Assignment> assignments(ParserRuleContext clause) {
        return clause.getRuleContexts(AssignmentContext.class).stream()
                .map(assignment -> new Statement.Assignment(
                        span(assignment),
                        queries.expressions().column(assignment.columnRef()),
                        queries.expressions().read(assignment.assignmentValue())))
                .toList();
    }
}
