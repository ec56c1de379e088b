package dev.snowshard.sharding.internal.plan;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * SQL that is ready to send, but for its values and any late text.
 *
 * @param parameters for each marker, the statement's parameter that it stands for, counted from 0, or {@link #ADDED}. Null where they are all of the statement's, in order
 */
public record SqlText(String text, @Nullable List<Integer> parameters, List<Gap> gaps) {

    /** Stands for the values that the plan adds to the statement's own. */
    public static final int ADDED = -1;

    /** A place for late text. */
    public record Gap(int offset, LateText text) {}

    /** A statement as it was written. */
    public static SqlText of(String sql) {
        return new SqlText(sql, null, List.of());
    }

    public String filled(Function<LateText, String> filling) {
        var filled = new StringBuilder(text);
        gaps.reversed().forEach(gap -> filled.insert(gap.offset(), filling.apply(gap.text())));
        return filled.toString();
    }

    @Override
    public String toString() {
        return filled(late -> "<" + late.getClass().getSimpleName() + ">").strip();
    }
}
