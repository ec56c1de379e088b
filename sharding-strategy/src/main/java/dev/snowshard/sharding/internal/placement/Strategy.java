package dev.snowshard.sharding.internal.placement;

import java.util.Locale;

/** How a table's rows are spread over the shards. */
public enum Strategy {
    /** The slot is {@code floorMod(key, slots)}. For whole-number keys. */
    MODULO,
    /** The slot is the arc of the 2^32 ring that holds {@code crc32(md5_hex(key))}. For numbers, text and UUIDs. */
    RING,
    /** Every shard has a copy of every row. */
    BROADCAST;

    /** The slot of a key in the form that {@link KeyType#keyOf} gives. */
    public int slotOf(Object key, int slots) {
        return switch (this) {
            case MODULO -> Math.floorMod((Long) key, slots);
            case RING -> (int) ((KeyHash.CRC32.position(key.toString()) * slots) >> 32);
            case BROADCAST -> throw new IllegalStateException("A broadcast table has no slots");
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
