package dev.snowshard.sharding.internal.placement;

import java.math.BigInteger;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The order in which people number things: {@code s2} comes before {@code s10}. */
public final class NaturalOrder {
    /** Compares runs of digits by value and the rest by character. Only equal names tie: {@code s01} precedes {@code s1}. */
    public static final Comparator<String> NAMES =
            ((Comparator<String>) NaturalOrder::compareParts).thenComparing(Comparator.naturalOrder());

    private static final Pattern PART = Pattern.compile("(\\d+)|\\D");

    private NaturalOrder() {}

    private static int compareParts(String leftName, String rightName) {
        Matcher left = PART.matcher(leftName);
        Matcher right = PART.matcher(rightName);
        while (true) {
            boolean moreLeft = left.find();
            boolean moreRight = right.find();
            if (!moreLeft || !moreRight) {
                return Boolean.compare(moreLeft, moreRight);
            }
            int order = left.group(1) != null && right.group(1) != null
                    ? new BigInteger(left.group()).compareTo(new BigInteger(right.group()))
                    : left.group().compareTo(right.group());
            if (order != 0) {
                return order;
            }
        }
    }
}
