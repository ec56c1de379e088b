package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.plan.KeyProof;
import dev.snowshard.sharding.internal.plan.KeyProof.Anchor;
import dev.snowshard.sharding.internal.plan.Value;
import dev.snowshard.sharding.internal.planner.Field.Origin;
import dev.snowshard.sharding.internal.syntax.Expr;
import dev.snowshard.sharding.internal.syntax.Refusal;
import dev.snowshard.sharding.internal.syntax.Span;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the equalities of a statement's WHERE and ON clauses into the links and anchors of its {@link KeyProof}. */
final class Conditions {

    private final boolean hasRowIds;
    private final List<String> uses = new ArrayList<>();
    private final List<KeyProof.Link> links = new ArrayList<>();
    private final List<Anchor> anchors = new ArrayList<>();

    Conditions(boolean hasRowIds) {
        this.hasRowIds = hasRowIds;
    }

    /** What has been proven so far. */
    KeyProof proof() {
        return new KeyProof(List.copyOf(uses), List.copyOf(links), List.copyOf(anchors));
    }

    /** Gives the bit of one more use of a sharded table. */
    long addUse(String table) {
        if (uses.size() == Long.SIZE) {
            throw new Refusal("it uses sharded tables more than " + Long.SIZE + " times", "Split it");
        }
        uses.add(table);
        return 1L << (uses.size() - 1);
    }

    void anchor(Anchor anchor) {
        anchors.add(anchor);
    }

    /** @param filtered the uses whose rows the clause discards */
    void read(Expr condition, Scope scope, long filtered, Map<Span, Relation> subqueries) {
        anchors.addAll(anchorsOfChoice(condition, scope, filtered));
        Set<Span> required = new HashSet<>();
        for (Expr term : condition.conjuncts()) {
            required.add(term.bare().span());
            if (term instanceof Expr.Comparison(Span _, Expr left, String operator, Expr right)
                    && operator.equals("=")) {
                equate(scope.origin(left), scope.origin(right), filtered);
                equateRows(rowOf(left, scope), rowOf(right, scope), filtered);
            }
        }
        for (Expr.In in : condition.find(Expr.In.class)) {
            Relation list =
                    in.list().getFirst() instanceof Expr.Subquery subquery ? subqueries.get(subquery.span()) : null;
            if (list != null && list.complete() && list.fields().size() == 1) {
                // A leading NOT can reach the tree as part of the left side, which is then no column.
                readIn(
                        scope.origin(in.value()),
                        list.fields().getFirst().origin(),
                        !in.negated() && required.contains(in.span()),
                        filtered);
            }
        }
    }

    void equate(@Nullable Origin one, @Nullable Origin other, long filtered) {
        if (one != null && other != null && one.column().colocatedWith(other.column())) {
            if (filters(other, filtered)) {
                link(one, other);
            }
            if (filters(one, filtered)) {
                link(other, one);
            }
        }
    }

    private void link(Origin from, Origin to) {
        links.add(new KeyProof.Link(from.uses(), to.uses()));
    }

    /** On H2, Hibernate ties the target of an UPDATE or DELETE to a subquery's use of the same table by row id. */
    private void equateRows(@Nullable Origin one, @Nullable Origin other, long filtered) {
        if (one != null && other != null && one.column().equals(other.column())) {
            equate(one, other, filtered);
        }
    }

    private @Nullable Origin rowOf(Expr expression, Scope scope) {
        return hasRowIds
                        && expression.bare() instanceof Expr.ColumnRef column
                        && column.parts().size() == 2
                        && column.name().key().equals("_rowid_")
                ? scope.slotOfTable(column.parts().getFirst().key())
                : null;
    }

    private void readIn(@Nullable Origin value, @Nullable Origin list, boolean mustMatch, long filtered) {
        if (value == null || list == null || !value.column().colocatedWith(list.column())) {
            return;
        }
        // With a null on either side, "no match" is false or unknown depending on rows of other slots.
        if (list.filterable() && (mustMatch || !(value.nullable() || list.nullable()))) {
            link(value, list);
        }
        if (mustMatch && filters(value, filtered)) {
            link(list, value);
        }
    }

    private static boolean filters(Origin origin, long filtered) {
        return origin.filterable() && (origin.uses() & ~filtered) == 0;
    }

    /** A choice anchors the uses that each of its alternatives anchors. */
    private static List<Anchor> anchorsOfChoice(Expr condition, Scope scope, long filtered) {
        List<List<Anchor>> alternatives = condition.alternatives().stream()
                .map(terms -> terms.stream()
                        .flatMap(term -> anchorsOfTerm(term, scope, filtered))
                        .toList())
                .toList();
        if (alternatives.size() == 1) {
            return alternatives.getFirst();
        }
        List<Anchor> common = new ArrayList<>();
        for (long uses :
                alternatives.getFirst().stream().map(Anchor::uses).distinct().toList()) {
            List<Anchor> each = alternatives.stream()
                    .flatMap(anchors -> anchors.stream()
                            .filter(anchor -> anchor.uses() == uses)
                            .limit(1))
                    .toList();
            if (each.size() == alternatives.size()) {
                common.add(new Anchor(
                        uses,
                        each.stream().flatMap(anchor -> anchor.pins().stream()).toList()));
            }
        }
        return common;
    }

    private static Stream<Anchor> anchorsOfTerm(Expr term, Scope scope, long filtered) {
        return switch (term) {
            case Expr.Brackets brackets -> anchorsOfChoice(brackets.inner(), scope, filtered).stream();
            case Expr.Comparison(Span _, Expr left, String operator, Expr right)
            when operator.equals("=") ->
                Stream.concat(
                        anchorsOfList(left, List.of(right), scope, filtered),
                        anchorsOfList(right, List.of(left), scope, filtered));
            case Expr.In in when !in.negated() -> anchorsOfList(in.value(), in.list(), scope, filtered);
            default -> Stream.empty();
        };
    }

    /** The anchors of {@code columns IN (rows)}, where each side is one term or a row of them. */
    private static Stream<Anchor> anchorsOfList(Expr columns, List<Expr> rows, Scope scope, long filtered) {
        List<Expr> members = membersOf(columns);
        return IntStream.range(0, members.size()).boxed().flatMap(i -> {
            Origin origin = scope.origin(members.get(i));
            if (origin == null || !filters(origin, filtered)) {
                return Stream.empty();
            }
            List<KeyProof.Pin> pins = new ArrayList<>();
            for (Expr row : rows) {
                Value value = membersOf(row).size() == members.size()
                        ? StatementText.valueOf(membersOf(row).get(i))
                        : null;
                if (value == null) {
                    return Stream.empty();
                }
                pins.add(new KeyProof.Pin(origin.column(), value));
            }
            return Stream.of(new Anchor(origin.uses(), List.copyOf(pins)));
        });
    }

    private static List<Expr> membersOf(Expr expression) {
        return expression instanceof Expr.Row row ? row.operands() : List.of(expression);
    }
}
