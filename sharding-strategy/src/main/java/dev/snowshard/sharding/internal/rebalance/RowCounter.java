package dev.snowshard.sharding.internal.rebalance;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.startup.InspectedCluster;
import dev.snowshard.sharding.internal.topology.InstanceTable;
import dev.snowshard.sharding.internal.topology.TopologyStore;
import dev.snowshard.sharding.move.ClusterStatus;
import dev.snowshard.sharding.move.PlannedMove;
import dev.snowshard.sharding.placement.Move;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** Counts rows where they are. It works slots out in Java, and so also checks the SQL by which a move selects them. */
public final class RowCounter {
    private static final int COPY_COMPARISONS = 5;

    private final InspectedCluster inspected;
    private final Topology topology;
    private final Map<String, Integer> weights;
    private final Map<List<String>, long[]> counted = new HashMap<>();

    public RowCounter(InspectedCluster inspected, Map<String, Integer> weights) {
        this.inspected = inspected;
        topology = inspected.topology();
        this.weights = weights;
    }

    public ClusterStatus status() throws SQLException {
        List<ClusterStatus.ShardStatus> shards = new ArrayList<>();
        for (Map.Entry<String, Integer> weight : weights.entrySet()) {
            String shard = weight.getKey();
            long rows = 0;
            long bytes = 0;
            for (TableRule rule : shardedOn(shard)) {
                rows += topology.hasCopies(shard)
                        ? sum(bySlot(shard, rule), topology.map().slotsOf(shard))
                        : Long.parseLong(
                                Jdbc.text(inspected.connection(shard), "select count(*) from " + name(shard, rule)));
                bytes += bytes(shard, rule);
            }
            shards.add(new ClusterStatus.ShardStatus(
                    shard, weight.getValue(), topology.map().slotsOn(shard), rows, bytes));
        }
        return new ClusterStatus(
                topology.home(),
                topology.map().owners(),
                shards,
                InstanceTable.live(inspected.connection(topology.home()), inspected.dialect()),
                topology.move());
    }

    public List<PlannedMove> plan() throws SQLException {
        List<PlannedMove> plan = new ArrayList<>();
        for (Move move : MoveChecks.moves(topology, weights)) {
            long rows = 0;
            long bytes = 0;
            for (TableRule rule : shardedOn(move.source())) {
                long[] counts = bySlot(move.source(), rule);
                long moving = sum(counts, move.slots());
                rows += moving;
                bytes += (long) ((double) bytes(move.source(), rule)
                        * moving
                        / Math.max(1, LongStream.of(counts).sum()));
            }
            plan.add(new PlannedMove(move.source(), move.target(), move.slots(), rows, bytes));
        }
        return plan;
    }

    /** What is wrong, in sentences. */
    public List<String> verify() throws SQLException {
        if (topology.move() != null) {
            return List.of("A move of " + topology.move()
                    + " is under way, so rows are on two shards. Finish the rebalance or cancel it.");
        }
        List<String> problems = new ArrayList<>();
        for (String shard : inspected.stamped()) {
            for (TableRule rule : shardedOn(shard)) {
                long[] counts = bySlot(shard, rule);
                long misplaced =
                        LongStream.of(counts).sum() - sum(counts, topology.map().slotsOf(shard));
                if (misplaced > 0) {
                    problems.add("Shard %s has %d rows of %s whose keys do not belong there."
                            .formatted(shard, misplaced, rule.table()));
                }
            }
        }
        for (TableRule rule : new TreeMap<>(topology.rules()).values()) {
            for (String shard : topology.serving()) {
                if (!inspected.schema(shard).tables().containsKey(rule.table())) {
                    problems.add("Shard %s has no table %s.".formatted(shard, rule.table()));
                } else if (!rule.sharded() && !shard.equals(topology.home()) && !copyAgrees(shard, rule)) {
                    problems.add(
                            "The copy of %s on shard %s differs from the home shard's.".formatted(rule.table(), shard));
                }
            }
        }
        return TopologyStore.version(inspected.connection(topology.home())) == topology.version()
                ? problems
                : List.of("The topology changed during the check. Run it again.");
    }

    // A write that is being committed shows on one copy a moment before the other.
    private boolean copyAgrees(String shard, TableRule rule) throws SQLException {
        for (int i = 0; i < COPY_COMPARISONS; i++) {
            if (inspected.alikeOn(List.of(topology.home(), shard), rule.table())) {
                return true;
            }
            ProgressThrottle.sleep(Duration.ofMillis(100));
        }
        return false;
    }

    private List<TableRule> shardedOn(String shard) throws SQLException {
        Set<String> tables = inspected.schema(shard).tables().keySet();
        return new TreeMap<>(topology.rules())
                .values().stream()
                        .filter(rule -> rule.sharded() && tables.contains(rule.table()))
                        .toList();
    }

    /** One more count follows the slots', for rows whose key is null. */
    private long[] bySlot(String shard, TableRule rule) throws SQLException {
        long[] known = counted.get(List.of(shard, rule.table()));
        if (known != null) {
            return known;
        }
        int slots = topology.map().slots();
        long[] counts = new long[slots + 1];
        Schema schema = inspected.schema(shard);
        SlotColumn key = schema.slotColumns(rule).get(0);
        String column = inspected
                .dialect()
                .quote(schema.table(rule.table())
                        .column(key.name())
                        .orElseThrow()
                        .storedName());
        Jdbc.stream(
                inspected.connection(shard),
                inspected.dialect(),
                "select " + column + " from " + name(shard, rule),
                row -> {
                    Object value = row.getObject(1);
                    Object keyValue = value == null ? null : key.type().keyOf(value);
                    counts[keyValue == null ? slots : key.strategy().slotOf(keyValue, slots)]++;
                });
        counted.put(List.of(shard, rule.table()), counts);
        return counts;
    }

    private long bytes(String shard, TableRule rule) throws SQLException {
        String table = inspected.schema(shard).table(rule.table()).storedName();
        return inspected.dialect().catalog().bytes(inspected.connection(shard), table);
    }

    private String name(String shard, TableRule rule) throws SQLException {
        return inspected
                .dialect()
                .quote(inspected.schema(shard).table(rule.table()).storedName());
    }

    private static long sum(long[] counts, List<Integer> slots) {
        return slots.stream().mapToLong(slot -> counts[slot]).sum();
    }
}
