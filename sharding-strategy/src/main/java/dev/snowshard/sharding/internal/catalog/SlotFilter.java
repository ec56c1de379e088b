package dev.snowshard.sharding.internal.catalog;

import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.placement.Strategy;
import java.util.Collection;

/** A condition in SQL that holds for the rows of some slots. It computes what {@code Strategy.slotOf} does. */
public final class SlotFilter {

    private final Dialect dialect;
    private final String chosen;

    public SlotFilter(Dialect dialect, int slots, Collection<Integer> wanted) {
        this.dialect = dialect;
        char[] flags = "0".repeat(slots).toCharArray();
        wanted.forEach(slot -> flags[slot] = '1');
        chosen = new String(flags);
    }

    /** The condition on a column, which the statement names as {@code value}. */
    public String on(SlotColumn column, String value) {
        return "substring('" + chosen + "', " + slotOf(column, value) + " + 1, 1) = '1'";
    }

    private String slotOf(SlotColumn column, String value) {
        int slots = chosen.length();
        if (column.strategy() == Strategy.MODULO) {
            return "mod(mod(" + value + ", " + slots + ") + " + slots + ", " + slots + ")";
        }

        return dialect.moves().ringSlot(column.type(), value, slots);
    }
}
