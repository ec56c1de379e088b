package dev.snowshard.sharding.sql;

/**
 * An aggregate of values that may be quotients. MySQL calculates with more digits of a quotient than its type shows, so
 * the shards send those too, and the result is again a value that has them and does not show them.
 *
 * @param part the part that has the aggregate's own type
 * @param plain the aggregate from the digits that the shards show by themselves
 * @param exact the aggregate from all their digits
 * @param operand whether it is calculated with
 */
record Quotient(int part, String plain, String exact, boolean operand) implements Sql.Late {

    /** Makes a decimal show 24 more digits. */
    static final String WIDER = " * 1.000000000000000000000000";

    private static final String SHIFT = "1" + "0".repeat(36);

    /** The fewest decimals that a quotient has, with MySQL's default {@code div_precision_increment}. */
    private static final int LEAST_SCALE = 4;

    @Override
    public String text(Sql.Answers answers) {
        String type = answers.types().get(part);
        if (type.startsWith("double(")) {
            return operand ? exact : "round(" + exact + ", " + scaleOf(type) + ")";
        }
        if (!type.startsWith("decimal")) {
            return plain;
        }
        String shown = "cast(" + exact + " as " + type + ")";
        // A divisor's decimals add to the digits that a quotient has, but not to those that it shows.
        return scaleOf(type) < LEAST_SCALE
                ? shown
                : "%1$s + cast((%2$s - %1$s) * %3$s as decimal(65, 0)) / %3$s.%4$s"
                        .formatted(shown, exact, SHIFT, "0".repeat(27));
    }

    private static int scaleOf(String type) {
        return Integer.parseInt(type.replaceAll(".*, |\\)", ""));
    }
}
