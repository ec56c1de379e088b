package dev.snowshard.sharding.internal.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table or a join of a FROM clause. */
public sealed interface FromItem {

    /** A table, a view or a common table expression. */
    record Named(TableName table, @Nullable Name alias) implements FromItem {}

    /** A subquery, with any names for its columns. */
    record Derived(Query query, boolean lateral, @Nullable Name alias, List<Name> columns) implements FromItem {}

    /** A call of JSON_TABLE. */
    record JsonTable(Expr call, @Nullable Name alias) implements FromItem {}

    /** Items with no condition between them, as a comma or CROSS JOIN gives. */
    record Product(List<FromItem> items) implements FromItem {}

    /**
     * A join by ON, by USING, or with neither a natural one.
     *
     * @param keepsLeft whether it is a left outer join
     */
    record Join(
            FromItem left,
            FromItem right,
            boolean keepsLeft,
            boolean keepsRight,
            @Nullable Expr on,
            List<Name> using) implements FromItem {}
}
