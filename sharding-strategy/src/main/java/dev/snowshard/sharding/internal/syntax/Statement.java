package dev.snowshard.sharding.internal.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One statement. */
public sealed interface Statement
        permits Query, Statement.Insert, Statement.Modify, Statement.Truncate, Statement.Other {

    /**
     * An INSERT or a REPLACE.
     *
     * @param columns empty where it lists none
     * @param rows those of VALUES, or the one of SET
     * @param source where the rows come from instead
     * @param renamesColumns whether the new row's alias gives its columns other names
     */
    record Insert(
            TableName table,
            List<Name> columns,
            List<Expr.Row> rows,
            @Nullable Query source,
            List<Assignment> onDuplicate,
            boolean renamesColumns)
            implements Statement {}

    /**
     * An UPDATE, which has assignments, or a DELETE.
     *
     * @param from its tables, as written
     * @param deleted the tables that a DELETE of several names; else empty
     * @param beforeWhere where the clause ends that WHERE follows, or would
     * @param whereEnd where the clauses after WHERE start, or the statement ends
     */
    record Modify(
            List<Query.With> with,
            Span from,
            List<FromItem> tables,
            List<Assignment> assignments,
            List<Name> deleted,
            int beforeWhere,
            Query.@Nullable Where where,
            int whereEnd,
            List<Query.OrderTerm> order,
            boolean limited)
            implements Statement {}

    /** A TRUNCATE, with its table's name as written. */
    record Truncate(TableName table, Span written) implements Statement {}

    /** Any other statement, of which only the tables are read. It is never routed. */
    record Other(List<TableName> tables) implements Statement {}

    /** {@code column = value}. */
    record Assignment(Span span, Expr.ColumnRef column, Expr value) {}
}
