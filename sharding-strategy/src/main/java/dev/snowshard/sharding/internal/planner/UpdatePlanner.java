package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.plan.KeyProof;
import dev.snowshard.sharding.internal.plan.Plan;
import dev.snowshard.sharding.internal.plan.Spread;
import dev.snowshard.sharding.internal.plan.SqlText;
import dev.snowshard.sharding.internal.plan.Value;
import dev.snowshard.sharding.internal.syntax.Expr;
import dev.snowshard.sharding.internal.syntax.Name;
import dev.snowshard.sharding.internal.syntax.Query;
import dev.snowshard.sharding.internal.syntax.Refusal;
import dev.snowshard.sharding.internal.syntax.Statement;
import dev.snowshard.sharding.internal.syntax.Statement.Assignment;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plans an UPDATE or a DELETE. */
final class UpdatePlanner {

    private final StatementAnalysis analysis;
    private final StatementText statement;
    private final Catalog catalog;
    private final Statement.Modify modify;
    private final Scope scope;

    UpdatePlanner(StatementAnalysis analysis, Statement.Modify modify) {
        this.analysis = analysis;
        this.modify = modify;
        statement = analysis.statement();
        catalog = analysis.catalog();
        StatementAnalysis.CommonTables with = analysis.declare(modify.with(), null, null);
        scope = new FromClause(analysis, null, with).read(modify.tables());
        analysis.ownRows().add(statement, modify.beforeWhere(), modify.where(), scope);
        analysis.where(modify.where(), scope, with);
        analysis.subqueries(modify.assignments().stream().map(Assignment::value).toList(), scope, with);
        analysis.subqueries(StatementAnalysis.expressionsOf(modify.order()), scope, with);
    }

    Plan plan() {
        Set<String> written =
                written().map(source -> Objects.toString(source.table(), "")).collect(Collectors.toSet());
        Plan unsharded = PlacementRules.unshardedWrite(
                analysis, written, statement.tokens().contain("limit"));
        if (unsharded != null) {
            return unsharded;
        }
        List<Assignment> keys = modify.assignments().stream()
                .filter(assignment -> targets(assignment).anyMatch(table -> assignsKey(table, assignment)))
                .toList();
        return keys.isEmpty() ? byKeys(SqlText.of(statement.tokens().sql())) : keepingKey(keys);
    }

    private Stream<Scope.Source> written() {
        if (!modify.assignments().isEmpty()) {
            return modify.assignments().stream().flatMap(this::targets);
        }
        return modify.deleted().isEmpty()
                ? scope.sources().stream()
                : modify.deleted().stream().flatMap(target -> scope.source(target.key()).stream());
    }

    private Stream<Scope.Source> targets(Assignment assignment) {
        Name table = assignment.column().table();
        List<Scope.Source> found = table != null
                ? scope.source(table.key()).stream().toList()
                : scope.sources().stream()
                        .filter(source ->
                                source.field(assignment.column().name().key()).isPresent())
                        .toList();
        return (found.isEmpty() ? scope.sources() : found).stream();
    }

    private boolean assignsKey(Scope.Source target, Assignment assignment) {
        return target.table() != null
                && catalog.slotColumn(target.table(), assignment.column().name().key()) != null
                && !statement.shape(assignment.column()).equals(statement.shape(assignment.value()));
    }

    private Plan byKeys(SqlText sql) {
        return PlacementRules.byKeys(analysis, sql, true, () -> {
            if (scope.drivers().stream().noneMatch(analysis.conditions().proof()::leadsToAll)) {
                throw PlacementRules.notColocated(analysis, scope.drivers());
            }
            if (modify.limited()) {
                throw new Refusal(
                        "each shard would apply the LIMIT to its own rows",
                        "Select the ids first and change those rows, or confine it to one key");
            }
            return new Plan.Send(Spread.PARTS, true, null, sql);
        });
    }

    /**
     * Hibernate assigns every column, the key too. Such an update runs with the condition that the key already has
     * that value, which needs no read first and holds whatever slot another value would have.
     */
    private Plan keepingKey(List<Assignment> keys) {
        Assignment key = keys.getFirst();
        Value value = StatementText.valueOf(key.value());
        Field.Origin origin = scope.origin(key.column());
        var refusal = new Refusal(
                "it changes " + key.column().name().key() + ", which decides the shard that a row is on",
                "To move a row, save a copy with the new key and delete the old row");
        Query.Where where = modify.where();
        if (keys.size() > 1 || value == null || origin == null || where == null || !allOrNone(where, origin)) {
            throw refusal;
        }
        analysis.conditions()
                .anchor(new KeyProof.Anchor(origin.uses(), List.of(new KeyProof.Pin(origin.column(), value))));
        Sql condition = statement
                .copy(where.condition().span().start(), modify.whereEnd())
                .inside(" where (", ") and ");
        Sql unchanged = statement.copy(key.span()).inside("(", ")");
        Sql sql = statement
                .copy(0, where.span().start())
                .add(condition)
                .add(unchanged)
                .add(" ")
                .add(statement.copy(modify.whereEnd(), statement.tokens().end()));
        Sql probe = statement
                .copy(modify.from())
                .inside("select 1 from ", "")
                .add(condition)
                .add(unchanged.inside("", " is not true limit 1"));
        return new Plan.KeepKey(byKeys(sql.build()), probe.build(), Planner.refuse(refusal, analysis.tables()));
    }

    /** Whether all the matching rows have one key, so that the guard never lets only some of them be changed. */
    private boolean allOrNone(Query.Where where, Field.Origin key) {
        Set<String> fixed = new HashSet<>();
        for (Expr term : where.condition().conjuncts()) {
            if (term instanceof Expr.Comparison equality
                    && equality.operator().equals("=")
                    && StatementText.valueOf(equality.right()) != null
                    && equality.left().bare() instanceof Expr.ColumnRef column) {
                fixed.add(column.name().key());
            }
        }
        List<String> primaryKey = catalog.schema().table(key.column().table()).primaryKey();
        return scope.sources().size() == 1
                && (fixed.contains(key.column().name()) || (!primaryKey.isEmpty() && fixed.containsAll(primaryKey)));
    }
}
