package dev.snowshard.sharding.internal.plan;

import java.util.Map;

/**
 * The columns in which each shard sends its parts of the groups.
 *
 * @param columns how many columns a part has; any after them name their collations
 * @param enums the declared types of the columns that a result shows as mere text, by index
 * @param widened for each part that may be a FLOAT or a BIT, the column that has it as a number with all its digits
 * @param passedOn for each column of the result that is just one of a part's values, that part
 * @param many whether a shard can have more than one part
 */
public record PartLayout(
        int columns,
        Map<Integer, String> enums,
        Map<Integer, Integer> widened,
        Map<Integer, Integer> passedOn,
        boolean many) {

    public static final int MAX_PARTS = 100_000;

    /** The name of a column that Snowshard adds. */
    public static String column(int index) {
        return "snowshard_" + index;
    }
}
