package dev.snowshard.sharding.internal.planner;

import com.google.common.base.Suppliers;
import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.placement.KeyRouter;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.syntax.Refusal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The topology and the schema together: what the check knows about each name. */
final class Catalog {
    private final Topology topology;
    private final Schema schema;
    private final Supplier<KeyRouter> router;
    private final List<String> owners;
    private final List<String> serving;
    private final Map<String, List<SlotColumn>> slotColumns = new HashMap<>();
    private final Map<Schema.Program, Set<String>> tablesOfPrograms;
    private final Map<Schema.Program, String> triggerFaults = new HashMap<>();
    private final Set<String> knownNames = new HashSet<>();

    Catalog(Topology topology, Schema schema) {
        this.topology = topology;
        this.schema = schema;
        // A migration reads the schema after each change, and seldom routes by it.
        router = Suppliers.memoize(() -> new KeyRouter(topology));
        owners = topology.map().shards();
        serving = topology.serving();
        topology.rules().forEach((table, rule) -> slotColumns.put(table, schema.slotColumns(rule)));
        tablesOfPrograms = StoredPrograms.tablesUsed(schema);
        var proof = new TriggerProof(schema, topology.rules());
        for (Schema.Program program : schema.programs()) {
            knownNames.add(program.name());
            if (program.table() != null) {
                proof.faultOf(program).ifPresent(fault -> triggerFaults.put(program, fault));
            }
        }
        schema.tables().values().forEach(table -> {
            knownNames.add(table.name());
            knownNames.addAll(table.columnNames());
        });
    }

    Topology topology() {
        return topology;
    }

    Schema schema() {
        return schema;
    }

    KeyRouter router() {
        return router.get();
    }

    /** The shards that hold rows of sharded tables. */
    List<String> owners() {
        return owners;
    }

    /** The shards that hold the broadcast tables, the home shard first. */
    List<String> serving() {
        return serving;
    }

    boolean hasRule(String table) {
        return slotColumns.containsKey(table);
    }

    boolean isSharded(String table) {
        return !slotColumns(table).isEmpty();
    }

    boolean isBroadcast(String table) {
        return hasRule(table) && !isSharded(table);
    }

    /** The key, then the id where it carries the slot. Empty for a table that is not sharded. */
    List<SlotColumn> slotColumns(String table) {
        return slotColumns.getOrDefault(table, List.of());
    }

    @Nullable
    SlotColumn slotColumn(String table, String column) {
        return slotColumns(table).stream()
                .filter(candidate -> candidate.name().equals(column))
                .findFirst()
                .orElse(null);
    }

    /** The views and routines among these names, each with the tables that it may use. */
    Map<Schema.Program, Set<String>> programsAmong(Set<String> names) {
        Map<Schema.Program, Set<String>> found = new HashMap<>(tablesOfPrograms);
        found.keySet().removeIf(program -> !StoredPrograms.isNamedIn(program, names));
        return found;
    }

    /** Whether a table, a column or a stored program has this name. */
    boolean knows(String name) {
        return knownNames.contains(name);
    }

    /** Refuses a write that could fire a trigger which was made after the start, and would have refused it. */
    void checkTriggers(Set<String> written) {
        Set<String> reached = new HashSet<>(written);
        for (int before = 0; before < reached.size() && !triggerFaults.isEmpty(); ) {
            before = reached.size();
            tablesOfPrograms.forEach((program, used) -> {
                if (program.table() != null && reached.contains(program.table())) {
                    reached.addAll(used);
                }
            });
        }
        triggerFaults.forEach((trigger, fault) -> {
            if (reached.contains(trigger.table())) {
                throw new Refusal(fault, TriggerProof.FIX);
            }
        });
    }
}
