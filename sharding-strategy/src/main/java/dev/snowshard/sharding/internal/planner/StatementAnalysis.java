package dev.snowshard.sharding.internal.planner;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.catalog.Table;
import dev.snowshard.sharding.internal.dialect.Trait;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.syntax.Expr;
import dev.snowshard.sharding.internal.syntax.Name;
import dev.snowshard.sharding.internal.syntax.Query;
import dev.snowshard.sharding.internal.syntax.QueryBody;
import dev.snowshard.sharding.internal.syntax.Refusal;
import dev.snowshard.sharding.internal.syntax.Span;
import dev.snowshard.sharding.internal.syntax.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Walks every query block of one statement, and gathers its tables and what is proven about their rows. */
final class StatementAnalysis {

    private static final int MAX_BLOCKS = 2_000;

    private final StatementText statement;
    private final Catalog catalog;
    private final FunctionCalls calls;
    private final Conditions conditions;
    private final FullText fullText = new FullText();
    private final OwnRows ownRows = new OwnRows();
    private final Set<String> tables = new TreeSet<>();
    private final Set<String> lockedTables = new TreeSet<>();
    private final Map<Span, Block> blocks = new HashMap<>();
    private int blocksRead;
    private boolean sortsDerivedTable;

    /**
     * The common table expressions in view, innermost first. Each reference reads the body anew, as its conditions
     * bear on that reference's rows alone.
     *
     * @param reentered whether a recursive one is reading itself
     */
    record CommonTables(
            Query.With innermost,
            boolean reentered,
            @Nullable Scope scope,
            @Nullable CommonTables outer) {}

    StatementAnalysis(StatementText statement, Catalog catalog) {
        this.statement = statement;
        this.catalog = catalog;
        calls = new FunctionCalls(statement.tokens(), catalog.schema());
        conditions = new Conditions(statement.has(Trait.ROW_IDS));
    }

    StatementText statement() {
        return statement;
    }

    Catalog catalog() {
        return catalog;
    }

    FunctionCalls calls() {
        return calls;
    }

    Conditions conditions() {
        return conditions;
    }

    FullText fullText() {
        return fullText;
    }

    OwnRows ownRows() {
        return ownRows;
    }

    Set<String> tables() {
        return tables;
    }

    /** The tables whose rows a locking clause names. */
    Set<String> lockedTables() {
        return lockedTables;
    }

    Block block(Query.Select select) {
        return requireNonNull(blocks.get(select.span()));
    }

    boolean sortsDerivedTable() {
        return sortsDerivedTable;
    }

    Relation query(Query query, @Nullable Scope outer, @Nullable CommonTables visible) {
        if (++blocksRead > MAX_BLOCKS) {
            throw new Refusal("it has more than " + MAX_BLOCKS + " subqueries", "Split it");
        }
        CommonTables with = declare(query.with(), outer, visible);
        Relation rows;
        if (query.body() instanceof Query.Select single) {
            rows = select(single, query.order(), outer, with);
        } else {
            rows = body(query.body(), outer, with);
            subqueries(
                    expressionsOf(query.order()),
                    Scope.of(outer, new Scope.Source("", "", null, Relation.UNKNOWN)),
                    with);
        }
        if (query.locking() != null) {
            query.locking().tables().forEach(named -> noteLocks(query.body(), named));
        }
        return query.limit() == null ? rows : rows.limited();
    }

    static List<Expr> expressionsOf(List<Query.OrderTerm> terms) {
        return terms.stream().map(Query.OrderTerm::expression).toList();
    }

    /** Hibernate cannot name the tables to lock on H2, so there a table that gives no column counts as not named. */
    private static boolean onlyFilters(Scope.Source source, Query.Select select) {
        return select.items().stream()
                .allMatch(item -> item instanceof Query.Selected selected
                        && selected.expression() instanceof Expr.ColumnRef column
                        && column.table() != null
                        && !column.table().key().equals(source.alias()));
    }

    private void noteLocks(QueryBody body, Set<String> named) {
        switch (body) {
            case Query.Select select ->
                block(select).scope().sources().stream()
                        .filter(source -> named.isEmpty() || named.contains(source.alias()))
                        .filter(source -> statement.has(Trait.LOCKS_NAMED_TABLES) || !onlyFilters(source, select))
                        .flatMap(source -> Stream.ofNullable(source.table()))
                        .forEach(lockedTables::add);
            case Query.SetOperation both ->
                Stream.of(both.left(), both.right()).forEach(side -> noteLocks(side, named));
            case Query bracketed -> noteLocks(bracketed.body(), named);
            case Query.WholeTable whole -> lockedTables.add(whole.table().name().key());
            case Query.Values _ -> {}
        }
    }

    @Nullable
    CommonTables declare(List<Query.With> declared, @Nullable Scope scope, @Nullable CommonTables visible) {
        CommonTables with = visible;
        for (Query.With table : declared) {
            String name = table.name().key();
            if (catalog.hasRule(name)
                    || (statement.has(Trait.TABLES_HIDE_WITH_QUERIES)
                            && catalog.schema().tables().containsKey(name))) {
                throw new Refusal("a WITH query has the name of table " + name, "Rename it");
            }
            with = new CommonTables(table, false, scope, with);
        }
        return with;
    }

    private Relation body(QueryBody body, @Nullable Scope outer, @Nullable CommonTables with) {
        return switch (body) {
            case Query bracketed -> query(bracketed, outer, with);
            case Query.Select select -> select(select, List.of(), outer, with);
            case Query.SetOperation both -> {
                Relation left = body(both.left(), outer, with);
                Relation right = body(both.right(), outer, with);
                yield both.union() ? left.union(right, both.keepsDuplicates()) : Relation.UNKNOWN;
            }
            case Query.WholeTable whole -> {
                if (catalog.topology().move() != null) {
                    throw new Refusal("TABLE cannot leave out the copies of moving rows", "Write SELECT * FROM");
                }
                yield table(whole.table(), null, with).relation();
            }
            case Query.Values values -> {
                subqueries(values.values(), Scope.empty(outer), with);
                yield Relation.UNKNOWN;
            }
        };
    }

    private Relation select(
            Query.Select select, List<Query.OrderTerm> order, @Nullable Scope outer, @Nullable CommonTables with) {
        Scope scope = new FromClause(this, outer, with).read(select.tables());
        if (select.from() != null) {
            ownRows.add(statement, select.from().end(), select.where(), scope);
        }
        where(select.where(), scope, with);
        var block = new Block(statement, select, order, scope);
        subqueries(block.afterGrouping(), scope, with);
        subqueries(expressionsOf(select.groupBy()), scope, with);
        subqueries(select.windows(), scope, with);
        block.refuseOuterAggregates();
        blocks.put(select.span(), block);
        return block.relation();
    }

    void where(Query.@Nullable Where where, Scope scope, @Nullable CommonTables with) {
        if (where != null) {
            condition(where.condition(), scope, scope.uses(), with);
        }
    }

    /** @param filtered the uses whose rows the clause discards: not an outer query's, nor those an outer join keeps */
    void condition(Expr condition, Scope scope, long filtered, @Nullable CommonTables with) {
        fullText.filtersBy(condition);
        conditions.read(condition, scope, filtered, subqueries(List.of(condition), scope, with));
    }

    /** Every expression of the statement passes through here. Gives the rows of each subquery by its place. */
    Map<Span, Relation> subqueries(List<Expr> expressions, Scope scope, @Nullable CommonTables with) {
        Map<Span, Relation> results = new HashMap<>();
        for (Expr expression : expressions) {
            fullText.read(expression);
            for (Expr.Subquery subquery : expression.find(Expr.Subquery.class)) {
                results.put(subquery.span(), query(subquery.query(), scope, with));
            }
        }
        return results;
    }

    Scope.Source table(TableName reference, @Nullable Name alias, @Nullable CommonTables visible) {
        Name known = alias == null ? reference.name() : alias;
        for (CommonTables with = visible; with != null && reference.database() == null; with = with.outer()) {
            if (with.innermost().name().key().equals(reference.name().key())) {
                return new Scope.Source(known.key(), known.written(), null, common(with));
            }
        }
        String table = tableName(reference);
        return new Scope.Source(known.key(), known.written(), table, use(table));
    }

    /** Notes a table of the statement, and gives its name. */
    String tableName(TableName reference) {
        String name = reference.name().key();
        String owner =
                reference.database() == null ? null : reference.database().key();
        if (owner != null && !(statement.has(Trait.UPPER_CASE_NAMES) && owner.equals("public"))) {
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

    private Relation common(CommonTables with) {
        Query.With table = with.innermost();
        if (with.reentered()) {
            return Relation.UNKNOWN;
        }
        Relation rows = derived(
                table.query(),
                with.scope(),
                table.recursive() ? new CommonTables(table, true, with.scope(), with.outer()) : with.outer());
        // A recursion can stop on what other rows it has made, so nothing outside it narrows its tables.
        return (table.recursive() ? rows.limited() : rows).renamed(table.columns());
    }

    Relation derived(Query query, @Nullable Scope outer, @Nullable CommonTables with) {
        sortsDerivedTable |= !query.order().isEmpty() && query.limit() == null;
        return query(query, outer, with);
    }

    private Relation use(String name) {
        Table table = catalog.schema().tables().get(name);
        if (table == null) {
            return Relation.UNKNOWN;
        }
        long use = catalog.isSharded(name) ? conditions.addUse(name) : 0;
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
