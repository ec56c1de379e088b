package dev.snowshard.sharding.sql;

import java.util.List;
import java.util.Map;

/** How the answers of several shards become the answer of one database. */
public sealed interface Merge {

    /** Whether a shard's answer may be too large to hold in memory. */
    boolean streams();

    /**
     * Each shard's rows are rows of the result.
     *
     * @param order the keys' columns follow the statement's own
     * @param count the most rows to return, after skipping {@code offset}
     */
    record Rows(List<SortKey> order, long offset, long count, boolean streams) implements Merge {}

    /** The direction of one term of ORDER BY. */
    record Direction(boolean descending, boolean nullsFirst) {}

    /**
     * One term of ORDER BY. Its first column is its value.
     *
     * @param weighed whether two more follow: MySQL's weight of a text, and that of the space which its collation pads with
     * @param widened whether a last one has the value as a number with all its digits
     */
    record SortKey(Direction direction, boolean weighed, boolean widened) {
        public int columns() {
            return 1 + (weighed ? 2 : 0) + (widened ? 1 : 0);
        }
    }

    /**
     * Each shard's rows are parts of groups, which one shard then puts together.
     *
     * @param columns how many columns a part has; any after them name their collations
     * @param enums the declared types of the columns that a result shows as mere text, by index
     * @param widened for each part that may be a FLOAT or a BIT, the column that has it as a number with all its digits
     * @param passedOn for each column of the result that is just one of a part's values, that part
     */
    record Groups(
            int columns,
            Map<Integer, String> enums,
            Map<Integer, Integer> widened,
            Map<Integer, Integer> passedOn,
            boolean streams,
            Finish finish)
            implements Merge {
        public static final int MAX_PARTS = 100_000;
    }

    /** Writes the query that evaluates the statement over the gathered parts. */
    @FunctionalInterface
    interface Finish {
        /**
         * The statement that makes the result.
         *
         * @param table a table expression that holds the parts, in columns {@code snowshard_0} and up
         * @param types the SQL type of each column
         */
        Route.Step step(String shard, String table, List<Parameter> contents, List<String> types);
    }

    static String partColumn(int index) {
        return "snowshard_" + index;
    }
}
