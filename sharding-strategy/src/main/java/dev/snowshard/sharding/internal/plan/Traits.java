package dev.snowshard.sharding.internal.plan;

/**
 * What running a statement has to allow for, whatever its values are.
 *
 * @param readsClock whether its shards have to agree on the time
 * @param changesSession whether it may leave something in a shard's session that the next borrower must not find
 */
public record Traits(Kind kind, boolean readsClock, boolean changesSession) {

    public static final Traits NONE = new Traits(Kind.OTHER, false, false);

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
}
