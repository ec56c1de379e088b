package dev.snowshard.sharding.internal.syntax;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An expression. ShardingSphere's grammar ranks operators otherwise than the databases do, so only brackets, calls and
 * single terms are trusted to be units.
 */
public sealed interface Expr {

    Span span();

    /** The expressions directly inside it, in the order of the text. Those of a subquery belong to another block. */
    default List<Expr> operands() {
        return List.of();
    }

    /** A column, with any table and database before it. */
    record ColumnRef(Span span, List<Name> parts) implements Expr {
        public Name name() {
            return parts.getLast();
        }

        public @Nullable Name table() {
            return parts.size() > 1 ? parts.get(parts.size() - 2) : null;
        }
    }

    /** A {@code ?}, counted from 0. */
    record Marker(Span span, int index) implements Expr {}

    /**
     * A constant.
     *
     * @param known false where its value depends on how the database reads it, as that of a date or of a text with escapes does
     */
    record Literal(Span span, boolean known, @Nullable Object value) implements Expr {}

    /** An expression in brackets, or after a plus sign, which the databases drop as they parse. */
    record Brackets(Span span, Expr inner) implements Expr {
        @Override
        public List<Expr> operands() {
            return List.of(inner);
        }
    }

    /** {@code (a, b)}. */
    record Row(Span span, List<Expr> operands) implements Expr {}

    /** A query in brackets. As a value or after EXISTS, it is the operand of a {@link Operator#TERM}. */
    record Subquery(Span span, Query query) implements Expr {}

    /**
     * A call that folds a block's rows into groups.
     *
     * @param brackets from its opening bracket to its end
     */
    record Aggregate(Span span, String function, boolean distinct, Span brackets, List<Expr> operands)
            implements Expr {}

    /** Any other call of a function. */
    record Call(Span span, String function, boolean windowed, List<Expr> operands) implements Expr {}

    /**
     * Terms that are joined by AND, OR and XOR, or negated.
     *
     * @param alternatives split at OR, then at AND. A term that is negated or takes part in XOR says nothing about where rows are, and is left out
     */
    record Logic(Span span, List<List<Expr>> alternatives, List<Expr> operands) implements Expr {}

    /** Two values and an operator such as {@code =}. */
    record Comparison(Span span, Expr left, String operator, Expr right) implements Expr {
        @Override
        public List<Expr> operands() {
            return List.of(left, right);
        }
    }

    /** A value, and a list or one {@link Subquery} that it is looked for in. */
    record In(Span span, Expr value, boolean negated, List<Expr> list) implements Expr {
        @Override
        public List<Expr> operands() {
            return Stream.concat(Stream.of(value), list.stream()).toList();
        }
    }

    /** A full-text search, with the words that give its mode. */
    record Match(Span span, List<ColumnRef> columns, Expr words, String mode) implements Expr {
        @Override
        public List<Expr> operands() {
            return Stream.concat(columns.stream(), Stream.of(words)).toList();
        }
    }

    /** Anything else, of which only the operands matter. */
    record Operation(Span span, Operator operator, List<Expr> operands) implements Expr {}

    /** As much as the planner tells operations apart. */
    enum Operator {
        ARITHMETIC,
        NOT,
        /** A unit by its own form, as a CASE is. */
        TERM,
        OTHER
    }

    /** Itself, without any brackets around it. */
    default Expr bare() {
        return this instanceof Brackets brackets ? brackets.inner().bare() : this;
    }

    /** It and all the expressions inside it that have a type, in the order of the text. Subqueries are found but not entered. */
    default <T extends Expr> List<T> find(Class<T> type) {
        List<T> found = new ArrayList<>();
        Deque<Expr> pending = new ArrayDeque<>(List.of(this));
        while (!pending.isEmpty()) {
            Expr next = pending.pop();
            if (type.isInstance(next)) {
                found.add(type.cast(next));
            }
            next.operands().reversed().forEach(pending::push);
        }
        return found;
    }

    default boolean has(Class<? extends Expr> type) {
        return !find(type).isEmpty();
    }

    /** As a condition: the choices of which one has to hold, each with terms that all have to. */
    default List<List<Expr>> alternatives() {
        return List.of(List.of(this));
    }

    /** As a condition: the terms that all have to hold, with brackets opened. A bracketed choice stays one term. */
    default List<Expr> conjuncts() {
        List<Expr> terms = new ArrayList<>();
        for (Expr term :
                alternatives().size() > 1 ? List.<Expr>of() : alternatives().getFirst()) {
            terms.addAll(
                    term instanceof Brackets(Span _, Expr inner)
                                    && inner.alternatives().size() == 1
                            ? inner.conjuncts()
                            : List.of(term));
        }
        return terms;
    }
}
