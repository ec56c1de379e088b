package dev.snowshard.sharding.internal.planner;

import static java.util.stream.Collectors.joining;

import dev.snowshard.sharding.internal.dialect.QuerySql;
import dev.snowshard.sharding.internal.dialect.Trait;
import dev.snowshard.sharding.internal.plan.Value;
import dev.snowshard.sharding.internal.syntax.Expr;
import dev.snowshard.sharding.internal.syntax.Span;
import dev.snowshard.sharding.internal.syntax.Tokens;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One statement's text, from which the planner copies the pieces of the SQL that it writes. */
record StatementText(Tokens tokens, boolean hidesClause) {

    boolean has(Trait trait) {
        return tokens.dialect().has(trait);
    }

    QuerySql queries() {
        return tokens.dialect().queries();
    }

    String text(Expr node) {
        return tokens.text(node.span());
    }

    /** Equal for two spellings of one expression. Parameters are never taken to be equal. */
    String shape(Expr node) {
        return IntStream.range(
                        tokens.at(node.span().start()), tokens.at(node.span().end()))
                .mapToObj(i -> switch (tokens.word(i).charAt(0)) {
                    case '?' -> "?" + i;
                    case '\'', '"' -> tokens.text(i, i + 1);
                    default -> tokens.name(i);
                })
                .collect(joining(" "));
    }

    Sql copy(Expr node) {
        return copy(node.span());
    }

    Sql copy(Span span) {
        return copy(span.start(), span.end());
    }

    Sql copy(int from, int to) {
        Sql piece = Sql.of(tokens.sql().substring(from, to));
        IntStream.range(tokens.markersBefore(from), tokens.markersBefore(to)).forEach(piece::parameter);
        return piece;
    }

    /** Copies an expression, with those of its parts replaced for which {@code replacement} has other text. */
    Sql copy(Expr node, Function<Expr, @Nullable Sql> replacement) {
        Sql whole = replacement.apply(node);
        if (whole != null) {
            return whole;
        }
        Sql copy = new Sql();
        int copied = node.span().start();
        for (Expr operand : node.operands()) {
            copy.add(copy(copied, operand.span().start())).add(copy(operand, replacement));
            copied = operand.span().end();
        }
        return copy.add(copy(copied, node.span().end()));
    }

    /** Null for an expression whose value is not known before the statement runs. */
    static @Nullable Value valueOf(@Nullable Expr expression) {
        return switch (expression == null ? null : expression.bare()) {
            case Expr.Marker marker -> new Value.Bound(marker.index());
            case Expr.Literal literal when literal.known() -> new Value.Constant(literal.value());
            case null, default -> null;
        };
    }
}
