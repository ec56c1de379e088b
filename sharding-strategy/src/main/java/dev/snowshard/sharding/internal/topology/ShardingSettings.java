package dev.snowshard.sharding.internal.topology;

import dev.snowshard.sharding.internal.connection.Shard;
import dev.snowshard.sharding.internal.placement.Names;
import dev.snowshard.sharding.internal.placement.NaturalOrder;
import dev.snowshard.sharding.internal.placement.SlotMap;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The shards and table rules as configured.
 *
 * @param slots null for the stored number, or at the first start for the default
 */
public record ShardingSettings(
        List<Shard> shards,
        List<TableRule> tables,
        @Nullable Integer slots) {

    public ShardingSettings {
        shards = shards.stream()
                .sorted(Comparator.comparing(Shard::name, NaturalOrder.NAMES))
                .toList();
        tables = List.copyOf(tables);
        refuseTwins("shards", shards.stream().map(Shard::name).toList(), String::equals);
        refuseTwins("tables", tables.stream().map(TableRule::table).toList(), Names::alike);
        if (shards.stream().allMatch(shard -> shard.weight() == 0)) {
            throw new StartRefusedException("No shard has a weight above 0.", "Give at least one shard a weight.");
        }
        if (slots != null && (slots < 1 || slots > SlotMap.MAX_SLOTS)) {
            throw new StartRefusedException(
                    "snowshard.slots is " + slots + ".",
                    "Use 1 to " + SlotMap.MAX_SLOTS + ", or leave it out for the default.");
        }
        for (TableRule rule : tables) {
            if (!rule.sharded() && rule.key() != null) {
                throw new StartRefusedException(
                        "Table %s is broadcast, and so has no use for key %s.".formatted(rule.table(), rule.key()),
                        "Remove the key, or choose modulo or ring.");
            }
        }
    }

    /** The configured rule of a table, however its name was spelled. */
    public Optional<TableRule> rule(String table) {
        return tables.stream().filter(rule -> Names.alike(rule.table(), table)).findFirst();
    }

    /** Every shard's name, in the order in which they are migrated and stamped. */
    public List<String> homeFirst(String home) {
        return Stream.concat(Stream.of(home), shards.stream().map(Shard::name))
                .distinct()
                .toList();
    }

    /** The map of a cluster that starts empty. */
    public SlotMap evenMap() {
        Map<String, Integer> weights = shards.stream().collect(Collectors.toMap(Shard::name, Shard::weight));
        int weighted =
                (int) weights.values().stream().filter(weight -> weight > 0).count();
        return SlotMap.deal(weights, slots != null ? slots : SlotMap.defaultSlots(weighted));
    }

    private static void refuseTwins(
            String setting, List<String> names, java.util.function.BiPredicate<String, String> same) {
        for (int i = 0; i < names.size(); i++) {
            for (String other : names.subList(0, i)) {
                if (same.test(other, names.get(i))) {
                    throw new StartRefusedException(
                            "snowshard.%s has both '%s' and '%s'.".formatted(setting, other, names.get(i)),
                            "Keep one of them.");
                }
            }
        }
    }
}
