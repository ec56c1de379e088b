package dev.snowshard.sharding.internal.syntax;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A query with the clauses around its body, as a statement or as a part of one. */
public record Query(
        List<With> with,
        QueryBody body,
        List<OrderTerm> order,
        @Nullable Limit limit,
        @Nullable Locking locking) implements Statement, QueryBody {

    /**
     * One {@code SELECT ... FROM}.
     *
     * @param from the FROM clause, with its keyword
     * @param rowsEnd where the clauses that choose its rows end
     * @param windows the expressions of its WINDOW clause
     */
    public record Select(
            Span span,
            boolean distinct,
            List<SelectItem> items,
            @Nullable Span from,
            List<FromItem> tables,
            @Nullable Where where,
            int rowsEnd,
            List<OrderTerm> groupBy,
            boolean rollsUp,
            @Nullable Expr having,
            List<Expr> windows)
            implements QueryBody {}

    /** UNION, INTERSECT or EXCEPT. */
    public record SetOperation(QueryBody left, QueryBody right, boolean union, boolean keepsDuplicates)
            implements QueryBody {}

    /** {@code TABLE post}. */
    public record WholeTable(TableName table) implements QueryBody {}

    /** {@code VALUES ROW(...)}. */
    public record Values(List<Expr> values) implements QueryBody {}

    /** An item of a select list. */
    public sealed interface SelectItem {}

    /** {@code *}, of all tables or of one. */
    public record AllColumns(@Nullable Name table) implements SelectItem {}

    /** An expression, with any alias. */
    public record Selected(Expr expression, @Nullable Name alias) implements SelectItem {}

    /** A common table expression, with any names for its columns. */
    public record With(Name name, List<Name> columns, Query query, boolean recursive) {}

    /** A WHERE clause, with its keyword. */
    public record Where(Span span, Expr condition) {}

    /** A term of ORDER BY or GROUP BY. */
    public record OrderTerm(Expr expression, boolean descending, boolean nullsFirst) {}

    /** A limit, an offset, or both. */
    public record Limit(
            Span span, @Nullable Expr offset, @Nullable Expr count) {}

    /** The locking clauses, with the tables that each names after OF. One that names none locks all. */
    public record Locking(Span span, List<Set<String>> tables) {}

    Query locked(@Nullable Locking clauses) {
        return clauses == null ? this : new Query(with, body, order, limit, clauses);
    }
}
