package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.syntax.Expr;
import dev.snowshard.sharding.internal.syntax.Name;
import dev.snowshard.sharding.internal.syntax.Refusal;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a part of a FROM clause brings into view.
 *
 * @param drivers as in {@link Relation}: those of every table that no outer join can leave out
 * @param mergesColumns whether USING or NATURAL has changed what {@code *} stands for
 */
record Scope(@Nullable Scope outer, List<Source> sources, List<Long> drivers, boolean mergesColumns) {

    /**
     * One table of a FROM clause.
     *
     * @param written the alias as the statement spells it
     * @param table null for a derived table
     */
    record Source(String alias, String written, @Nullable String table, Relation relation) {

        Optional<Field> field(String name) {
            return relation.fields().stream()
                    .filter(field -> field.name().equals(name))
                    .findFirst();
        }
    }

    static Scope empty(@Nullable Scope outer) {
        return new Scope(outer, List.of(), List.of(), false);
    }

    static Scope of(@Nullable Scope outer, Source source) {
        // Whether such aliases are the same depends on the server's operating system.
        for (Scope around = outer; around != null; around = around.outer) {
            Source twin = around.source(source.alias()).orElse(source);
            if (!twin.written().replace("`", "").equals(source.written().replace("`", ""))) {
                throw new Refusal(
                        "aliases %s and %s differ in spelling only".formatted(twin.written(), source.written()),
                        "Give them different names");
            }
        }
        return new Scope(outer, List.of(source), source.relation().drivers(), false);
    }

    Scope join(Scope other, boolean merges) {
        return new Scope(
                outer,
                Stream.concat(sources.stream(), other.sources.stream()).toList(),
                Stream.concat(drivers.stream(), other.drivers.stream()).toList(),
                merges || mergesColumns || other.mergesColumns);
    }

    /** This scope on the side of an outer join that may be missing. */
    Scope optional() {
        List<Source> nullable = sources.stream()
                .map(source -> new Source(
                        source.alias(),
                        source.written(),
                        source.table(),
                        source.relation().map(Field::nullable, List.of())))
                .toList();
        return new Scope(outer, nullable, List.of(), mergesColumns);
    }

    /** The uses of sharded tables whose slot columns are in view. */
    long uses() {
        return sources.stream()
                .flatMap(source -> source.relation().fields().stream())
                .mapToLong(field -> field.origin() == null ? 0 : field.origin().uses())
                .reduce(0, (one, other) -> one | other);
    }

    /** The field that a name stands for, here or in an outer query. */
    @Nullable
    Field resolve(Expr.ColumnRef column) {
        Field field = resolveHere(column);
        return field != null || outer == null ? field : outer.resolve(column);
    }

    @Nullable
    Field resolveHere(Expr.ColumnRef column) {
        String name = column.name().key();
        Name table = column.table();
        if (table == null) {
            return field(name);
        }
        return source(table.key())
                .map(source -> source.field(name).orElse(Field.opaque(name)))
                .orElse(null);
    }

    Optional<Source> source(String alias) {
        List<Source> named =
                sources.stream().filter(source -> source.alias().equals(alias)).toList();
        if (named.size() > 1) {
            throw new Refusal("two of its tables go by the name " + alias, "Give them different aliases");
        }
        return named.stream().findFirst();
    }

    @Nullable
    Field field(String name) {
        List<Field> found =
                sources.stream().flatMap(source -> source.field(name).stream()).toList();
        if (found.isEmpty()) {
            return sources.stream().allMatch(source -> source.relation().complete()) ? null : Field.opaque(name);
        }
        // Only USING lets several tables share a bare name, which then has the value of a side that is never missing.
        return found.size() == 1
                ? found.get(0)
                : found.stream()
                        .filter(field ->
                                field.origin() != null && !field.origin().nullable())
                        .findFirst()
                        .orElse(Field.opaque(name));
    }

    Field.@Nullable Origin origin(Expr expression) {
        Field field = expression.bare() instanceof Expr.ColumnRef column ? resolve(column) : null;
        return field == null ? null : field.origin();
    }

    /** A slot column of the table with this alias, here or in an outer query. */
    Field.@Nullable Origin slotOfTable(String alias) {
        Source source = source(alias).orElse(null);
        if (source == null) {
            return outer == null ? null : outer.slotOfTable(alias);
        }
        return source.relation().fields().stream()
                .map(Field::origin)
                .filter(origin -> origin != null && source.table() != null)
                .findFirst()
                .orElse(null);
    }
}
