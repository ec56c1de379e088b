package dev.snowshard.sharding.schema;

import dev.snowshard.sharding.key.KeyHash;
import dev.snowshard.sharding.placement.KeyType;
import dev.snowshard.sharding.placement.SlotColumn;
import dev.snowshard.sharding.placement.Strategy;
import java.util.Collection;
import java.util.UUID;

/** A condition in SQL that holds for the rows of some slots. It computes what {@code Strategy.slotOf} does. */
public final class SlotFilter {
    /** H2 has no CRC32, so it needs this function while a move is under way. */
    public static final String H2_FUNCTION = "snowshard_position";

    private final Dialect dialect;
    private final String chosen;

    public SlotFilter(Dialect dialect, int slots, Collection<Integer> wanted) {
        this.dialect = dialect;
        char[] flags = "0".repeat(slots).toCharArray();
        wanted.forEach(slot -> flags[slot] = '1');
        chosen = new String(flags);
    }

    /** The body of {@link #H2_FUNCTION}. */
    public static long position(String key) {
        return KeyHash.CRC32.position(key);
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
        if (dialect.h2()) {
            String key = column.type() == KeyType.UUID ? "cast(" + value + " as uuid)" : value;
            return H2_FUNCTION + "(rtrim(cast(" + key + " as varchar))) * " + slots + " / 4294967296";
        }
        String text = switch (column.type()) {
            // Adding 0 drops the padding of ZEROFILL. The MD5 of MySQL's hashing component takes only text.
            case INTEGER -> "cast(" + value + " + 0 as char character set utf8mb4)";
            case TEXT -> "rtrim(convert(" + value + " using utf8mb4))";
            case UUID -> "bin_to_uuid(" + value + ")";
        };
        return "(crc32(md5(" + text + ")) * " + slots + " >> 32)";
    }
}
