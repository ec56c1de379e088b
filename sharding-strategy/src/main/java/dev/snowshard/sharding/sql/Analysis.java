package dev.snowshard.sharding.sql;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.catalog.Table;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.ParseTree;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.AliasContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ColumnNamesContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ColumnRefContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.CombineClauseContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.CteClauseContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ExprContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.OrderByClauseContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QueryExpressionBodyContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QueryExpressionContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QueryExpressionParensContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QueryPrimaryContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QuerySpecificationContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.SubqueryContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.TableNameContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.WhereClauseContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.WithClauseContext;
import org.jspecify.annotations.Nullable;

/** Walks every query block of one statement, and gathers its tables and what is proven about their rows. */
final class Analysis {
    private static final int MAX_BLOCKS = 2_000;

    private final Parsed statement;
    private final Catalog catalog;
    private final FunctionCalls calls;
    private final Colocation colocation = new Colocation();
    private final Set<String> tables = new TreeSet<>();
    private final Map<QuerySpecificationContext, Block> blocks = new HashMap<>();
    private final OwnRows ownRows = new OwnRows();
    private int blocksRead;
    private boolean sortsDerivedTable;

    /**
     * The common table expressions in view, innermost first. Each reference reads the body anew, as its conditions
     * bear on that reference's rows alone.
     *
     * @param body null while a recursive expression reads itself
     */
    record With(
            String name,
            @Nullable CteClauseContext body,
            boolean recursive,
            @Nullable Scope scope,
            @Nullable With outer) {}

    Analysis(Parsed statement, Catalog catalog) {
        this.statement = statement;
        this.catalog = catalog;
        calls = new FunctionCalls(statement.tokens(), catalog.schema());
    }

    Parsed statement() {
        return statement;
    }

    Catalog catalog() {
        return catalog;
    }

    Colocation colocation() {
        return colocation;
    }

    OwnRows ownRows() {
        return ownRows;
    }

    Set<String> tables() {
        return tables;
    }

    Block block(QuerySpecificationContext select) {
        return requireNonNull(blocks.get(select));
    }

    /** The tables of a block's FROM clause. None for one that the statement never uses. */
    List<Scope.Source> sourcesOf(QuerySpecificationContext select) {
        Block block = blocks.get(select);
        return block == null ? List.of() : block.scope().sources();
    }

    FunctionCalls calls() {
        return calls;
    }

    /** Refuses what each shard would evaluate in its own way. */
    void checkAcrossShards() {
        calls.checkAcrossShards();
        if (statement.tokens().setVariable()) {
            throw new Refusal(
                    "a SET_VAR hint would hold for each shard's part, and not for the whole",
                    "Leave the hint out, or confine the statement to one key");
        }
    }

    Relation query(QueryExpressionContext query, @Nullable Scope outer, @Nullable With visible) {
        if (++blocksRead > MAX_BLOCKS) {
            throw new Refusal("it has more than " + MAX_BLOCKS + " subqueries", "Split it");
        }
        With with = declare(query.withClause(), outer, visible);
        QuerySpecificationContext single = Trees.only(query.queryExpressionBody(), QuerySpecificationContext.class);
        Relation rows;
        if (single != null) {
            rows = select(single, query.orderByClause(), outer, with);
        } else {
            rows = query.queryExpressionBody() != null
                    ? body(query.queryExpressionBody(), outer, with)
                    : query(Trees.query(query.queryExpressionParens()), outer, with);
            subqueries(query.orderByClause(), Scope.of(outer, new Scope.Source("", "", null, Relation.UNKNOWN)), with);
        }
        return query.limitClause() == null ? rows : rows.limited();
    }

    @Nullable
    With declare(@Nullable WithClauseContext clause, @Nullable Scope scope, @Nullable With visible) {
        With with = visible;
        if (clause != null) {
            for (CteClauseContext body : clause.cteClause()) {
                String name = statement.name(body.alias());
                if (catalog.hasRule(name)
                        || (statement.h2() && catalog.schema().tables().containsKey(name))) {
                    throw new Refusal("a WITH query has the name of table " + name, "Rename it");
                }
                with = new With(name, body, clause.RECURSIVE() != null, scope, with);
            }
        }
        return with;
    }

    private Relation body(QueryExpressionBodyContext body, @Nullable Scope outer, @Nullable With with) {
        Relation left = body.queryExpressionBody() != null
                ? body(body.queryExpressionBody(), outer, with)
                : operand(body.queryPrimary(), body.queryExpressionParens(), outer, with);
        CombineClauseContext combine = body.combineClause();
        if (combine == null) {
            return left;
        }
        Relation right = operand(combine.queryPrimary(), combine.queryExpressionParens(), outer, with);
        boolean all = combine.combineOption() != null && combine.combineOption().ALL() != null;
        return combine.UNION() != null ? left.union(right, all) : Relation.UNKNOWN;
    }

    private Relation operand(
            @Nullable QueryPrimaryContext primary,
            QueryExpressionParensContext brackets,
            @Nullable Scope outer,
            @Nullable With with) {
        if (primary == null) {
            return query(Trees.query(brackets), outer, with);
        }
        if (primary.querySpecification() != null) {
            return select(primary.querySpecification(), null, outer, with);
        }
        if (primary.tableStatement() != null) {
            if (catalog.topology().move() != null) {
                throw new Refusal("TABLE cannot leave out the copies of moving rows", "Write SELECT * FROM");
            }
            return table(primary.tableStatement().tableName(), null, with).relation();
        }
        subqueries(primary, Scope.empty(outer), with);
        return Relation.UNKNOWN;
    }

    private Relation select(
            QuerySpecificationContext select,
            @Nullable OrderByClauseContext order,
            @Nullable Scope outer,
            @Nullable With with) {
        if (select.selectIntoExpression() != null) {
            throw Refusal.selectInto();
        }
        Scope scope = select.fromClause() == null || select.fromClause().tableReferences() == null
                ? Scope.empty(outer)
                : new FromClause(this, outer, with).read(select.fromClause().tableReferences());
        where(select.fromClause(), select.whereClause(), scope, with);
        var block = new Block(statement, select, order, scope);
        block.afterGrouping().forEach(clause -> subqueries(clause, scope, with));
        subqueries(select.groupByClause(), scope, with);
        subqueries(select.windowClause(), scope, with);
        refuseOuterAggregates(block);
        blocks.put(select, block);
        return block.relation();
    }

    // SQL moves an aggregate over only an outer query's columns to that query, which silently groups it.
    private void refuseOuterAggregates(Block block) {
        Scope scope = block.scope();
        for (ParserRuleContext call : Stream.concat(
                        block.afterGrouping(), Stream.ofNullable(block.select().whereClause()))
                .flatMap(clause -> Trees.aggregates(clause).stream())
                .toList()) {
            List<ColumnRefContext> columns = Trees.find(call, ColumnRefContext.class);
            if (columns.stream().allMatch(column -> scope.resolveHere(statement, column) == null)
                    && columns.stream().anyMatch(column -> scope.resolve(statement, column) != null)) {
                throw new Refusal(
                        statement.text(call) + " aggregates an outer query's rows from inside a subquery",
                        "Move the aggregate to the outer query");
            }
        }
    }

    /** @param before the clause that WHERE follows, or would */
    void where(
            @Nullable ParserRuleContext before, @Nullable WhereClauseContext where, Scope scope, @Nullable With with) {
        if (before != null) {
            ownRows.add(statement, before, where, scope);
        }
        if (where != null) {
            condition(where.expr(), scope, scope.uses(), with);
        }
    }

    void condition(ExprContext condition, Scope scope, long filtered, @Nullable With with) {
        new Conditions(statement, colocation, scope, filtered).read(condition, subqueries(condition, scope, with));
    }

    Map<SubqueryContext, Relation> subqueries(@Nullable ParseTree clause, Scope scope, @Nullable With with) {
        Map<SubqueryContext, Relation> results = new HashMap<>();
        for (SubqueryContext subquery : Trees.find(clause, SubqueryContext.class)) {
            results.put(subquery, query(Trees.query(subquery.queryExpressionParens()), scope, with));
        }
        return results;
    }

    Scope.Source table(TableNameContext reference, @Nullable AliasContext alias, @Nullable With visible) {
        String name = statement.name(reference.name());
        ParserRuleContext known = alias == null ? reference.name() : alias;
        for (With with = visible; with != null && reference.owner() == null; with = with.outer()) {
            if (with.name().equals(name)) {
                return new Scope.Source(statement.name(known), statement.text(known), null, common(with));
            }
        }
        String table = tableName(reference);
        return new Scope.Source(statement.name(known), statement.text(known), table, use(table));
    }

    /** Notes a table of the statement, and gives its name. */
    String tableName(TableNameContext reference) {
        String name = statement.name(reference.name());
        String owner = reference.owner() == null ? null : statement.name(reference.owner());
        if (owner != null && !(statement.h2() && owner.equals("public"))) {
            if (catalog.hasRule(name) && !owner.matches("(information|performance)_schema")) {
                tables.add(name);
                throw new Refusal(
                        owner + "." + name + " names one database, and each shard is its own",
                        "Leave the database's name out");
            }
            name = owner + "." + name;
        }
        tables.add(name);
        return name;
    }

    private Relation common(With with) {
        CteClauseContext body = with.body();
        if (body == null) {
            return Relation.UNKNOWN;
        }
        With inside = with.recursive() ? new With(with.name(), null, true, with.scope(), with.outer()) : with.outer();
        Relation rows = derived(body.subquery(), with.scope(), inside);
        // A recursion can stop on what other rows it has made, so nothing outside it narrows its tables.
        return renamed(with.recursive() ? rows.limited() : rows, body.columnNames());
    }

    Relation derived(SubqueryContext table, @Nullable Scope outer, @Nullable With with) {
        QueryExpressionContext query = Trees.query(table.queryExpressionParens());
        sortsDerivedTable |= query.orderByClause() != null && query.limitClause() == null;
        return query(query, outer, with);
    }

    boolean sortsDerivedTable() {
        return sortsDerivedTable;
    }

    Relation renamed(Relation rows, @Nullable ColumnNamesContext names) {
        return names == null
                ? rows
                : rows.renamed(names.columnName().stream().map(statement::name).toList());
    }

    private Relation use(String name) {
        Table table = catalog.schema().tables().get(name);
        if (table == null) {
            return Relation.UNKNOWN;
        }
        long use = catalog.isSharded(name) ? colocation.addUse(name) : 0;
        List<Field> fields = new ArrayList<>();
        for (Column column : table.columns()) {
            SlotColumn slot = catalog.slotColumn(name, column.name());
            fields.add(new Field(
                    column.name(),
                    column,
                    column.invisible(),
                    slot == null ? null : new Field.Origin(slot, use, true, false)));
        }
        return new Relation(fields, true, use == 0 ? List.of() : List.of(use));
    }
}
