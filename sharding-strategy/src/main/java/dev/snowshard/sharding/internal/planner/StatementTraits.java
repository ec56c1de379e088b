package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.plan.Traits;
import dev.snowshard.sharding.internal.plan.Traits.Kind;
import dev.snowshard.sharding.internal.planner.KnownFunctions.Dependence;
import dev.snowshard.sharding.internal.syntax.Tokens;
import java.util.Set;

/** Reads from a statement's words what running it has to allow for. */
final class StatementTraits {

    private StatementTraits() {}

    static Traits of(Tokens tokens, Schema schema) {
        var calls = new FunctionCalls(tokens, schema);
        Set<String> written = StatementEffect.of(tokens).tables();
        Kind kind = switch (tokens.verb()) {
            case "select", "table" -> Kind.QUERY;
            case "with" -> written.isEmpty() ? Kind.QUERY : Kind.CHANGE;
            case "update", "delete" -> Kind.CHANGE;
            case "insert" -> insertsOneRow(tokens) && !calls.has(Dependence.UNKNOWN) ? Kind.INSERT_ONE : Kind.OTHER;
            case "truncate" -> Kind.TRUNCATE;
            default -> Kind.OTHER;
        };
        // The driver joins a batch's entries with semicolons, which a comment at the end would swallow.
        boolean joinable = tokens.end() == tokens.sql().stripTrailing().length()
                && written.stream()
                        .filter(schema.tables()::containsKey)
                        .allMatch(table -> schema.table(table).transactional());
        return new Traits(
                joinable || (kind != Kind.CHANGE && kind != Kind.INSERT_ONE) ? kind : Kind.OTHER,
                StatementClock.isReadBy(calls, written, schema),
                false);
    }

    // Outside strict mode, a null for a NOT NULL column fails one row, but is adjusted in one of several.
    private static boolean insertsOneRow(Tokens tokens) {
        return tokens.dialect().strict()
                && !tokens.setVariable()
                && !tokens.contain("ignore")
                && !tokens.contain("on", "duplicate")
                && !tokens.contain("select")
                && tokens.find(0, ",", "table") == tokens.size();
    }
}
