package dev.snowshard.sharding.internal.placement;

import dev.snowshard.sharding.refusal.StartRefusedException;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How one table is sharded. Names are kept in lower case.
 *
 * @param key the column that places a row; null for the primary key, and for a broadcast table
 * @param id the primary key, where it is not the key and its values carry the row's slot
 * @param owner the table that this one follows, where the rule comes from the entities and not from the settings
 */
public record TableRule(
        String table,
        Strategy strategy,
        @Nullable String key,
        @Nullable String id,
        @Nullable String owner) {

    public TableRule {
        table = table.toLowerCase(Locale.ROOT);
        key = key == null ? null : key.toLowerCase(Locale.ROOT);
        id = id == null ? null : id.toLowerCase(Locale.ROOT);
        owner = owner == null ? null : owner.toLowerCase(Locale.ROOT);
    }

    /** A rule as the settings give it. */
    public TableRule(String table, Strategy strategy, @Nullable String key) {
        this(table, strategy, key, null, null);
    }

    /** This rule for a table that has been found, with the key spelled as its column is. */
    public TableRule resolved(String name, List<String> columns, List<String> primaryKey) {
        if (!sharded()) {
            return new TableRule(name, strategy, null);
        }
        if (key != null) {
            String problem = "The rule of table %s has key '%s', but there is no such column.".formatted(name, key);
            return new TableRule(name, strategy, Names.require(key, columns, problem));
        }
        if (primaryKey.size() != 1) {
            throw new StartRefusedException(
                    "The rule of table %s has no key, and its primary key %s is not one column."
                            .formatted(name, primaryKey),
                    "Set snowshard.tables." + name + ".key.");
        }
        return new TableRule(name, strategy, primaryKey.get(0));
    }

    /** Refuses a unique constraint under which equal rows could be on two shards. */
    public void checkUnique(String constraint, List<String> columns) {
        if (sharded() && columns.stream().allMatch(column -> strategyOf(column) == null)) {
            throw new StartRefusedException(
                    "%s on %s%s cannot be enforced: rows with equal values can be on different shards."
                            .formatted(constraint, table, columns),
                    "Remove it, and keep the values in a table of their own, sharded by the value. If they need only be unique for each %s, add that column to it."
                            .formatted(key));
        }
    }

    public TableRule withId(@Nullable String column) {
        return new TableRule(table, strategy, key, column, owner);
    }

    public boolean sharded() {
        return strategy != Strategy.BROADCAST;
    }

    /** The function that takes this column's values to their rows' slots, if there is one. */
    public @Nullable Strategy strategyOf(String column) {
        if (column.equalsIgnoreCase(key)) {
            return strategy;
        }
        return column.equalsIgnoreCase(id) ? Strategy.MODULO : null;
    }

    /**
     * Whether each row finds the row that it refers to on its own shard.
     *
     * @param from the rule of the referring table; null, here and in {@code to}, for a table on the home shard
     */
    public static boolean together(
            @Nullable TableRule from, List<String> columns, @Nullable TableRule to, List<String> referenced) {
        if (to == null) {
            return from == null;
        }
        if (!to.sharded()) {
            return true;
        }
        return from != null
                && IntStream.range(0, Math.min(columns.size(), referenced.size()))
                        .anyMatch(i -> {
                            Strategy strategy = from.strategyOf(columns.get(i));
                            return strategy != null && strategy == to.strategyOf(referenced.get(i));
                        });
    }

    /** A sentence on why a reference that looks colocated is not, or the empty text. */
    public static String whyApart(@Nullable TableRule from, List<String> columns, @Nullable TableRule to) {
        boolean byParentsId = from != null
                && to != null
                && to.sharded()
                && to.id() == null
                && columns.stream().anyMatch(column -> from.strategyOf(column) == Strategy.MODULO);
        return byParentsId && from != null && to != null
                ? " The ids of %s carry no slot, as they are older than its rule or not from @SnowflakeId: give %s the column %s, and the rule '%s'."
                        .formatted(to.table(), from.table(), to.key(), to)
                : "";
    }

    @Override
    public String toString() {
        return key == null ? strategy.toString() : strategy + " by " + key;
    }
}
