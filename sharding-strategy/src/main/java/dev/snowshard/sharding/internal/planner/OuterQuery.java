package dev.snowshard.sharding.internal.planner;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.plan.Plan;
import dev.snowshard.sharding.internal.plan.Spread;
import dev.snowshard.sharding.internal.syntax.Query;
import dev.snowshard.sharding.internal.syntax.Tokens;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The outermost block of a query that runs on several shards, with the clauses around it.
 *
 * @param columns those of all its tables
 */
record OuterQuery(StatementText statement, Block block, Query query, List<Column> columns) {

    int fromStart() {
        return requireNonNull(block.select().from()).start();
    }

    /** Where the locking clause starts, or would. */
    int lockStart() {
        return query.locking() == null
                ? statement.tokens().end()
                : query.locking().span().start();
    }

    /** Where LIMIT starts, or would. */
    int limitStart() {
        return query.limit() == null ? lockStart() : query.limit().span().start();
    }

    Sql lockClause() {
        return query.locking() == null
                ? new Sql()
                : statement.copy(lockStart(), statement.tokens().end()).inside(" ", "");
    }

    Plan.Send send(boolean locks, Sql sql) {
        return new Plan.Send(Spread.PARTS, locks, null, sql.build());
    }

    /** The expression as a number that is printed in full, where the database would not print it so. */
    Optional<Sql> exactly(Sql expression) {
        Tokens tokens = readsDerivedTable()
                ? statement.tokens()
                : new Tokens(expression.text(), statement.tokens().dialect());
        Set<String> names = tokens.names(0, tokens.size());
        List<Column> used =
                columns.stream().filter(column -> names.contains(column.name())).toList();
        return statement
                .queries()
                .exactly(
                        names.contains("float") || used.stream().anyMatch(Column::approximate),
                        used.stream().anyMatch(column -> column.type().startsWith("bit(")))
                .map(expression::into);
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
