package dev.snowshard.sharding.internal.rebalance;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.catalog.Table;
import java.util.Collection;
import java.util.List;

/**
 * A foreign key by which a change to a parent deletes or sets moving rows.
 *
 * @param referenced the parent's columns
 * @param columns the child's, in the same order
 */
record Cascade(List<Column> referenced, MovingTable child, List<Column> columns) {

    static List<Cascade> from(Table parent, List<MovingTable> children) {
        return children.stream()
                .flatMap(child -> child.table().foreignKeys().stream()
                        .filter(key -> key.parent().equals(parent.name()))
                        .filter(key -> key.cascadesDelete() || key.setOnDelete() || key.setOnUpdate())
                        .map(key -> new Cascade(
                                key.referenced().stream()
                                        .map(name -> parent.column(name).orElseThrow())
                                        .toList(),
                                child,
                                child.columns(key.columns()))))
                .toList();
    }

    /** Holds for the child's rows that refer to one of these tuples. */
    String refersTo(Collection<String> values) {
        return child.among(columns, values);
    }
}
