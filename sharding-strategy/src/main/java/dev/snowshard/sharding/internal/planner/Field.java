package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import org.jspecify.annotations.Nullable;

/**
 * A column that a table, a derived table or a select list offers.
 *
 * @param column the table's column, where the field is one and nothing more
 * @param invisible whether {@code *} leaves it out
 * @param origin set where the field's values give their rows' slots
 */
record Field(
        String name,
        @Nullable Column column,
        boolean invisible,
        @Nullable Origin origin) {

    /**
     * The slot column behind a field.
     *
     * @param uses the uses of sharded tables that the values come from: several, behind a UNION
     * @param filterable whether a condition on the field could as well be applied to those tables
     * @param nullable whether an outer join can make the field null
     */
    record Origin(SlotColumn column, long uses, boolean filterable, boolean nullable) {}

    static Field opaque(String name) {
        return new Field(name, null, false, null);
    }

    /** The field as a select list offers it. */
    Field named(String other) {
        return new Field(other, column, false, origin);
    }

    Field nullable() {
        return origin == null
                ? this
                : new Field(
                        name, column, invisible, new Origin(origin.column(), origin.uses(), origin.filterable(), true));
    }

    Field unfilterable() {
        return origin == null
                ? this
                : new Field(
                        name, column, invisible, new Origin(origin.column(), origin.uses(), false, origin.nullable()));
    }

    boolean comesFrom(long uses) {
        return origin != null && origin.uses() == uses;
    }

    boolean enumerated() {
        return column != null && column.enumerated();
    }

    /** The column of a UNION that this field and the other branch's make. */
    Field unitedWith(Field other) {
        Origin theirs = other.origin();
        if (origin == null || theirs == null || !origin.column().colocatedWith(theirs.column())) {
            return opaque(name);
        }
        return new Field(
                name,
                null,
                false,
                new Origin(
                        origin.column(),
                        origin.uses() | theirs.uses(),
                        origin.filterable() && theirs.filterable(),
                        origin.nullable() || theirs.nullable()));
    }
}
