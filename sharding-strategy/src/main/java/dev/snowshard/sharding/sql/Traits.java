package dev.snowshard.sharding.sql;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.sql.KnownFunctions.Dependence;

/**
 * What running a statement has to allow for, whatever its values are.
 *
 * @param readsClock whether its shards have to agree on the time
 * @param changesSession whether it may leave something in a shard's session that the next borrower must not find
 */
public record Traits(Kind kind, boolean readsClock, boolean changesSession) {

    static final Traits NONE = new Traits(Kind.OTHER, false, false);

    /** The kinds of statement that are run differently. */
    public enum Kind {
        /** It gives rows, and may lock them. */
        QUERY,
        /** It adds exactly one row or fails, and does the same as one row of a longer insert. */
        INSERT_ONE,
        /** An UPDATE or a DELETE that can be sent together with others, and taken back. */
        CHANGE,
        /** A DELETE that stands for a TRUNCATE, and so commits before and after itself. */
        TRUNCATE,
        OTHER
    }

    static Traits of(Tokens tokens, Schema schema) {
        var calls = new FunctionCalls(tokens, schema);
        Kind kind = switch (tokens.verb()) {
            case "select", "table" -> Kind.QUERY;
            case "with" -> Change.of(tokens).tables().isEmpty() ? Kind.QUERY : Kind.CHANGE;
            case "update", "delete" -> Kind.CHANGE;
            case "insert" -> insertsOneRow(tokens) && !calls.has(Dependence.UNKNOWN) ? Kind.INSERT_ONE : Kind.OTHER;
            case "truncate" -> Kind.TRUNCATE;
            default -> Kind.OTHER;
        };
        // The driver joins a batch's entries with semicolons, which a comment at the end would swallow.
        boolean joinable = tokens.end() == tokens.sql().stripTrailing().length()
                && Change.of(tokens).tables().stream()
                        .filter(schema.tables()::containsKey)
                        .allMatch(table -> schema.table(table).transactional());
        return new Traits(
                joinable || (kind != Kind.CHANGE && kind != Kind.INSERT_ONE) ? kind : Kind.OTHER,
                StatementClock.isReadBy(tokens, calls, schema),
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
