package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.syntax.FromItem;
import dev.snowshard.sharding.internal.syntax.Name;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the tables and joins of one FROM clause. */
final class FromClause {

    private final StatementAnalysis analysis;
    private final @Nullable Scope outer;
    private final StatementAnalysis.@Nullable CommonTables with;
    private Scope earlier;

    FromClause(StatementAnalysis analysis, @Nullable Scope outer, StatementAnalysis.@Nullable CommonTables with) {
        this.analysis = analysis;
        this.outer = outer;
        this.with = with;
        earlier = Scope.empty(outer);
    }

    Scope read(List<FromItem> items) {
        Scope all = Scope.empty(outer);
        for (FromItem item : items) {
            all = all.join(read(item), false);
        }
        return all;
    }

    private Scope read(FromItem item) {
        return switch (item) {
            case FromItem.Product product -> read(product.items());
            case FromItem.Join join -> join(join);
            case FromItem.Named named -> only(analysis.table(named.table(), named.alias(), with));
            case FromItem.Derived derived ->
                only(
                        derived.alias(),
                        analysis.derived(derived.query(), derived.lateral() ? earlier : outer, with)
                                .renamed(derived.columns()));
            case FromItem.JsonTable json -> {
                analysis.subqueries(List.of(json.call()), earlier, with);
                yield only(json.alias(), Relation.UNKNOWN);
            }
        };
    }

    private Scope join(FromItem.Join join) {
        Scope left = read(join.left());
        Scope right = read(join.right());
        long filtered = (join.keepsLeft() ? 0 : left.uses()) | (join.keepsRight() ? 0 : right.uses());
        if (join.on() != null) {
            analysis.condition(join.on(), left.join(right, false), filtered, with);
        }
        join.using()
                .forEach(column -> analysis.conditions().equate(origin(left, column), origin(right, column), filtered));
        return (join.keepsRight() ? left.optional() : left)
                .join(join.keepsLeft() ? right.optional() : right, join.on() == null);
    }

    private static Field.@Nullable Origin origin(Scope side, Name column) {
        Field field = side.field(column.key());
        return field == null ? null : field.origin();
    }

    private Scope only(@Nullable Name alias, Relation rows) {
        return only(
                alias == null
                        ? new Scope.Source("", "", null, rows)
                        : new Scope.Source(alias.key(), alias.written(), null, rows));
    }

    private Scope only(Scope.Source source) {
        Scope scope = Scope.of(outer, source);
        // An outer join may yet make these tables optional, after a lateral subquery has looked at them.
        earlier = earlier.join(scope.optional(), false);
        return scope;
    }
}
