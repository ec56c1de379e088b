package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.syntax.Name;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The rows of a table or a query.
 *
 * @param complete whether the fields are all of its columns, in order
 * @param drivers sets of uses such that splitting their rows over shards splits this relation's rows likewise
 */
record Relation(List<Field> fields, boolean complete, List<Long> drivers) {
    static final Relation UNKNOWN = new Relation(List.of(), false, List.of());

    Relation map(UnaryOperator<Field> change, List<Long> newDrivers) {
        return new Relation(fields.stream().map(change).toList(), complete, newDrivers);
    }

    /** After a LIMIT, which rows there are depends on all the others. */
    Relation limited() {
        return map(Field::unfilterable, List.of());
    }

    /** With other names for its columns, if any are given. */
    Relation renamed(List<Name> given) {
        if (given.isEmpty()) {
            return this;
        }
        List<String> names = given.stream().map(Name::key).toList();
        boolean known = complete && names.size() == fields.size();
        List<Field> renamed = IntStream.range(0, names.size())
                .mapToObj(i -> known ? fields.get(i).named(names.get(i)) : Field.opaque(names.get(i)))
                .toList();
        return new Relation(renamed, true, drivers);
    }

    Relation union(Relation other, boolean keepsDuplicates) {
        if (!complete || !other.complete || fields.size() != other.fields.size()) {
            return UNKNOWN;
        }
        List<Field> united = IntStream.range(0, fields.size())
                .mapToObj(i -> fields.get(i).unitedWith(other.fields.get(i)))
                .toList();
        boolean driven = keepsDuplicates && !drivers.isEmpty() && !other.drivers.isEmpty();
        return new Relation(united, true, driven ? List.of(drivers.get(0) | other.drivers.get(0)) : List.of());
    }
}
