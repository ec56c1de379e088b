package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.plan.Plan;
import dev.snowshard.sharding.internal.syntax.Query;
import dev.snowshard.sharding.internal.plan.Spread;
import dev.snowshard.sharding.internal.syntax.Tokens;
import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.catalog.Column;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The outermost block of a query that runs on several shards, with the clauses around it.
 *
 * @param columns those of all its tables
 */
record OuterQuery(StatementText statement, Block block, Query query, List<Column> columns) {

int fromStart() { return requireNonNull(block.select().from()).start(); }

/** Where the locking clause starts, or would. */
int lockStart() { return query.locking() == null ? statement.tokens().end() : query.locking().span().start(); }

    /** Where LIMIT starts, or would. */
int limitStart() { return query.limit() == null ? lockStart() : query.limit().span().start(); }

Sql lockClause() { return query.locking() == null ? new Sql() : statement.copy(lockStart(), statement.tokens().end()).inside(" ", ""); }

Plan.Send send(boolean locks, Sql sql) { return new Plan.Send(Spread.PARTS, locks, null, sql.build()); }

    /**
     * The expression as a number that MySQL prints in full, where it may be a FLOAT, of which it prints six digits, or a BIT,
     * which it sends as bytes or as digits, depending on its plan.
     */
    Optional<Sql> exactly(Sql expression) {
        if (statement.h2()) {
            return Optional.empty();
        }
        Tokens tokens = readsDerivedTable()
                ? statement.tokens()
                : new Tokens(expression.text(), statement.tokens().dialect());
        Set<String> names = tokens.names(0, tokens.size());
        List<Column> used =
                columns.stream().filter(column -> names.contains(column.name())).toList();
        if (names.contains("float") || used.stream().anyMatch(Column::approximate)) {
            return Optional.of(expression.inside("cast(", " as double)"));
        }
        return used.stream().anyMatch(column -> column.type().startsWith("bit("))
                ? Optional.of(expression.inside("cast(", " as unsigned)"))
                : Optional.empty();
    }

    /** Whether a column's name may stand for an expression that the outermost block does not show. */
    boolean readsDerivedTable() {
        return block.scope().sources().stream().anyMatch(source -> source.table() == null);
    }

    /** The optimizer hints and other comments after SELECT. */
    String hints() {
        int select = statement.tokens().at(block.select().span().start());
        return statement
                .tokens()
                .sql()
                .substring(statement.tokens().end(select), statement.tokens().start(select + 1));
    }
}
