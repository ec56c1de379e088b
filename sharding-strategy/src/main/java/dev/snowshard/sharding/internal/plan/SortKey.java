package dev.snowshard.sharding.internal.plan;

/**
 * One term of ORDER BY, in the columns that follow the statement's own. Its first column is its value.
 *
 * @param weighed whether two more follow: MySQL's weight of a text, and that of the space which its collation pads with
 * @param widened whether a last one has the value as a number with all its digits
 */
public record SortKey(boolean descending, boolean nullsFirst, boolean weighed, boolean widened) {

    public int columns() {
        return 1 + (weighed ? 2 : 0) + (widened ? 1 : 0);
    }

    @Override
    public String toString() {
        return (descending ? "desc" : "asc")
                + (nullsFirst == descending ? nullsFirst ? " nulls first" : " nulls last" : "")
                + (weighed ? " by weight" : "")
                + (widened ? " in full" : "");
    }
}
