package dev.snowshard.sharding.internal.startup;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.catalog.Table;
import dev.snowshard.sharding.internal.placement.Names;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.topology.ShardingSettings;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Brings the configured rules, those from the entities and the stored ones together. */
final class RuleResolver {
    private RuleResolver() {}

    /** Refuses settings that contradict what is stored. It needs no schema, so it runs before any migration. */
    static void compare(ShardingSettings settings, Topology stored, Schema schema) {
        if (settings.slots() != null && settings.slots() != stored.map().slots()) {
            throw new StartRefusedException(
                    "snowshard.slots is configured as %d, but stored as %d."
                            .formatted(settings.slots(), stored.map().slots()),
                    "Remove the setting: every id and row was placed by the stored number.");
        }
        for (TableRule old : stored.rules().values()) {
            settings.rule(old.table()).ifPresent(rule -> {
                Table table = schema.tables().get(old.table());
                boolean byPrimaryKey = rule.sharded() && rule.key() == null;
                String key =
                        !byPrimaryKey ? rule.key() : table == null ? old.key() : String.join(", ", table.primaryKey());
                compare(new TableRule(old.table(), rule.strategy(), key), old);
            });
        }
    }

    private static void compare(TableRule rule, TableRule stored) {
        if (rule.strategy() != stored.strategy()
                || !Names.alike(Objects.toString(rule.key(), ""), Objects.toString(stored.key(), ""))) {
            throw new StartRefusedException(
                    "Table %s is configured as '%s', but stored as '%s'.".formatted(rule.table(), rule, stored),
                    "Restore the stored rule, by which its rows were placed. To place them otherwise, copy them into a new table.");
        }
    }

    /** Every rule with its table and key spelled as in the schema. */
    static Map<String, TableRule> resolve(
            ShardingSettings settings, Collection<TableRule> mapped, @Nullable Topology stored, Schema schema) {
        Map<String, TableRule> rules = new TreeMap<>();
        mapped.forEach(rule -> rules.put(rule.table(), rule));
        for (TableRule rule : settings.tables()) {
            // The root of a table-per-class hierarchy can have a rule and no table.
            if (mapped.stream()
                    .noneMatch(known -> Names.alike(known.table(), rule.table())
                            || Names.alike(Objects.toString(known.owner(), ""), rule.table()))) {
                TableRule resolved = resolve(rule, schema, mapped);
                rules.put(resolved.table(), resolved);
            }
        }
        for (TableRule old :
                stored == null ? List.<TableRule>of() : stored.rules().values()) {
            TableRule rule = rules.get(old.table());
            if (rule != null) {
                compare(rule, old);
                rules.put(old.table(), rule.withId(old.id()));
            } else if (schema.tables().containsKey(old.table())) {
                if (old.owner() == null) {
                    throw new StartRefusedException(
                            "Table %s is stored as '%s', but is configured with no rule.".formatted(old.table(), old),
                            "Restore it under snowshard.tables: without it, only the home shard's rows would be found.");
                }
                rules.put(old.table(), old);
            }
        }
        return rules;
    }

    private static TableRule resolve(TableRule rule, Schema schema, Collection<TableRule> mapped) {
        List<String> names = Stream.concat(
                        schema.tables().keySet().stream(), mapped.stream().map(TableRule::table))
                .filter(name -> !name.startsWith("snowshard_"))
                .toList();
        Table table = schema.table(Names.require(
                rule.table(),
                names,
                "snowshard.tables has a rule for '%s', but there is no such table.".formatted(rule.table())));
        return rule.resolved(table.name(), table.columnNames(), table.primaryKey());
    }
}
