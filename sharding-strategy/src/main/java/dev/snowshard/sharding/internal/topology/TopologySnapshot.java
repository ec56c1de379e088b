package dev.snowshard.sharding.internal.topology;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.planner.Planner;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** One version of the topology, with the plans that follow from it. */
public final class TopologySnapshot {
    private final Topology topology;

    private final List<String> serving;
    private final Map<String, SlotColumn> keys;
    private volatile Planner planner;
    private final AtomicInteger users = new AtomicInteger();

    TopologySnapshot(Topology topology, Schema schema) {
        this.topology = topology;

        serving = topology.serving();
        keys = topology.rules().values().stream()
                .filter(TableRule::sharded)
                .collect(Collectors.toMap(
                        TableRule::table, rule -> schema.slotColumns(rule).get(0)));
        planner = new Planner(topology, schema);
    }

    public Topology topology() {
        return topology;
    }

    public List<String> serving() {
        return serving;
    }

    /** The key of each sharded table. */
    public Map<String, SlotColumn> keys() {
        return keys;
    }

    public Planner planner() {
        return planner;
    }

    Schema schema() {
        return planner.schema();
    }

    /** Plans by a newer schema from now on, unless a migration has left it without a table or a key for the moment. */
    void follow(Schema newer) {
        if (!newer.equals(schema()) && topology.rules().values().stream().allMatch(newer::fits)) {
            planner = new Planner(topology, newer);
        }
    }

    AtomicInteger users() {
        return users;
    }
}
