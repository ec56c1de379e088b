package dev.snowshard.sharding.internal.dialect;

import java.util.List;
import java.util.Optional;

/** The SQL that the planner adds to a statement. In a template, each <code>{}</code> stands for the same expression. */
public interface QuerySql {

    /** A query for the database's time, as text that the other methods take. */
    String clock();

    /** An optimizer hint that gives a statement this time. Empty where calls are replaced instead. */
    default Optional<String> timeHint(String time) {
        return Optional.empty();
    }

    /**
     * What stands for a call of a clock function at this time.
     *
     * @param digits the call's precision in brackets, or empty
     */
    default String timeLiteral(String function, String digits, String time) {
        return function + digits;
    }

    /** The template for a value that Java can put in the database's order, where a column of this type is not one. */
    default Optional<String> sortable(String type, boolean enumerated) {
        return Optional.empty();
    }

    /**
     * The templates for a text's sort key and for the key of the space that pads it, which is left out where none does.
     *
     * @param collation empty where it is not known
     */
    default List<String> weights(String collation, boolean distinct) {
        return List.of();
    }

    /** The template for a number that is printed in full, for an expression over approximate numbers or over bits. */
    default Optional<String> exactly(boolean approximate, boolean bits) {
        return Optional.empty();
    }

    /** The template for the name of a value's collation. */
    default Optional<String> collationOf() {
        return Optional.empty();
    }

    /** What follows SELECT to allow items that are not grouped by. */
    default String lenientGrouping(String sqlMode) {
        return "";
    }

    /** What follows a term of ORDER BY to place its nulls. */
    default String nullOrder(boolean nullsFirst) {
        return "";
    }

    /** The template that gives a sum of counts the type of a count. */
    default String asCount() {
        return "({})";
    }
}
