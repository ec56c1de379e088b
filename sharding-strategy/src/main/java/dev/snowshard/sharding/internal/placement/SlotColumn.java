package dev.snowshard.sharding.internal.placement;

/** A column whose value gives its row's slot: a table's key, or an id that carries the slot. */
public record SlotColumn(String table, String name, Strategy strategy, KeyType type) {

    /** Whether rows with equal values in the two columns share a slot. */
    public boolean colocatedWith(SlotColumn other) {
        return strategy == other.strategy && type == other.type;
    }

    @Override
    public String toString() {
        return table + "." + name;
    }
}
