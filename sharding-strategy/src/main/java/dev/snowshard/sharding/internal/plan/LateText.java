package dev.snowshard.sharding.internal.plan;

import java.util.List;

/** Text of the query that finishes groups, which is only known when the shards have answered. */
public sealed interface LateText {

    /** A table expression that holds the shards' parts. */
    record Parts() implements LateText {}

    /** The SQL type of a part. */
    record TypeOf(int part) implements LateText {}

    /**
     * The name of a column that has no alias: its expression, with the values of its parameters between these pieces.
     *
     * @param parameters counted from 0
     */
    record Label(List<String> pieces, List<Integer> parameters) implements LateText {}

    /**
     * An aggregate of values that may be quotients. MySQL calculates with more digits of a quotient than its type shows, so
     * the shards send those too, and the result is again a value that has them and does not show them.
     *
     * @param part the part that has the aggregate's own type
     * @param plain the aggregate from the digits that the shards show by themselves
     * @param exact the aggregate from all their digits
     * @param operand whether it is calculated with
     */
    record Quotient(int part, String plain, String exact, boolean operand) implements LateText {}
}
