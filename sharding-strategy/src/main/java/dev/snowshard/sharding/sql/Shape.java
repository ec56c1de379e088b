package dev.snowshard.sharding.sql;

import dev.snowshard.sharding.internal.catalog.Column;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.LockClauseListContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.OrderByItemContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QueryExpressionContext;
import org.jspecify.annotations.Nullable;

/**
 * The outermost block of a query that runs on several shards, with the clauses around it.
 *
 * @param columns those of all its tables
 */
record Shape(
        Parsed statement,
        Block block,
        QueryExpressionContext query,
        @Nullable LockClauseListContext lock,
        List<Column> columns) {

    int fromStart() {
        return Parsed.start(block.select().fromClause());
    }

    /** Where LIMIT starts, or would. */
    int limitStart() {
        return statement.startOfFirst(query.limitClause(), lock);
    }

    Sql lockClause() {
        return lock == null
                ? new Sql()
                : Sql.of(" ")
                        .add(statement.copy(
                                Parsed.start(lock), statement.tokens().end()));
    }

    Merge.Direction direction(OrderByItemContext term) {
        boolean descending = term.direction() != null && term.direction().DESC() != null;
        int next = statement.tokens().at(Parsed.end(term));
        boolean stated = statement.tokens().are(next, "nulls");
        return new Merge.Direction(descending, stated ? statement.tokens().are(next + 1, "first") : !descending);
    }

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
        int select = statement.tokens().at(Parsed.start(block.select()));
        return statement
                .tokens()
                .sql()
                .substring(statement.tokens().end(select), statement.tokens().start(select + 1));
    }
}
