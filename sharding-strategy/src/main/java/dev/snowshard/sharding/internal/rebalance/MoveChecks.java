package dev.snowshard.sharding.internal.rebalance;

import dev.snowshard.sharding.fence.Instance;
import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.catalog.Table;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.dialect.mysql.MySqlMoves;
import dev.snowshard.sharding.internal.placement.Balance;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.startup.InspectedCluster;
import dev.snowshard.sharding.internal.topology.InstanceTable;
import dev.snowshard.sharding.move.RebalanceException;
import dev.snowshard.sharding.placement.Move;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Refuses a move that could not finish, before it has changed anything. */
final class MoveChecks {

    private final InspectedCluster inspected;
    private final Topology topology;

    MoveChecks(InspectedCluster inspected) {
        this.inspected = inspected;
        topology = inspected.topology();
    }

    /** The move under way, then those that even out the map. */
    static List<Move> moves(Topology topology, Map<String, Integer> weights) {
        if (weights.getOrDefault(topology.home(), 0) == 0 && topology.map().slotsOn(topology.home()) > 0) {
            throw new RebalanceException(
                    "Shard %s has weight 0, but it is the home shard and cannot be retired: it holds the topology, the id leases and the tables with no rule."
                            .formatted(topology.home()),
                    "Give it a weight of at least 1. Higher weights for the others make its share small.");
        }
        Move unswitched = topology.unswitched();
        List<Move> moves = new ArrayList<>(Stream.ofNullable(unswitched).toList());
        moves.addAll(Balance.moves(
                unswitched == null ? topology.map() : topology.map().after(unswitched), weights));
        return moves;
    }

    /** Looks only. */
    void check(List<Move> moves) throws SQLException {
        List<Instance> instances = InstanceTable.live(inspected.connection(topology.home()), inspected.dialect());
        if (!moves.isEmpty() && topology.serving().size() == 1 && topology.move() == null) {
            checkNoUnshardedInstance();
        }
        for (String shard : shardsOf(moves)) {
            checkTables(shard);
            for (Instance instance : instances) {
                checkInstance(instance, shard);
            }
        }
        if (!moves.isEmpty() && inspected.dialect().moves().online()) {
            Schema schema = inspected.schema(topology.home());
            for (boolean broadcast : new boolean[] {true, false}) {
                // Refuses cascades that it cannot follow.
                CapturedTable.triggers(
                        schema, CapturedTable.of(schema, MovingTable.of(topology, moves.get(0), broadcast, schema)));
            }
            checkRingHash(moves, schema);
        }
    }

    private void checkRingHash(List<Move> moves, Schema schema) throws SQLException {
        List<String> hashed = MovingTable.of(topology, moves.get(0), false, schema).stream()
                .filter(MovingTable::needsRingHash)
                .map(table -> table.table().name())
                .toList();
        if (hashed.isEmpty()) {
            return;
        }
        for (String shard : moves.stream()
                .flatMap(move -> Stream.of(move.source(), move.target()))
                .distinct()
                .toList()) {
            inspected.dialect().moves().checkRingHash(inspected.connection(shard), shard, hashed);
        }
    }

    private Set<String> shardsOf(List<Move> moves) {
        Set<String> shards = new LinkedHashSet<>();
        moves.forEach(move -> shards.addAll(topology.begin(move).involved()));
        return shards;
    }

    // Until the first move, an instance with no snowshard.shards can run beside the others. Only its id lease shows it.
    private void checkNoUnshardedInstance() throws SQLException {
        if (!inspected.hasRows(topology.home(), "snowshard_lease")) {
            return;
        }
        List<String> holders = Jdbc.list(
                inspected.connection(topology.home()),
                "select holder from snowshard_lease where token <> '' and reserved_until > ? and not exists (select 1 from snowshard_instance where locate(process, holder) = 1)",
                row -> row.getString(1),
                System.currentTimeMillis());
        if (!holders.isEmpty()) {
            throw new RebalanceException(
                    "The processes %s lease ids from the home shard without routing to the shards, and would go on using it for all rows."
                            .formatted(holders),
                    "Deploy them with snowshard.shards, or stop them for the first rebalance. The lease of one that was killed ends within 11 minutes.");
        }
    }

    private void checkTables(String shard) throws SQLException {
        if (!inspected.stamped().contains(shard)) {
            throw new RebalanceException(
                    "Shard " + shard
                            + (inspected.lists(shard)
                                    ? " has no schema, as the application has never started with it."
                                    : " is not listed."),
                    "Deploy the application with that shard in its settings first.");
        }
        Schema schema = inspected.schema(shard);
        boolean empty = !topology.serving().contains(shard);
        for (TableRule rule : topology.rules().values()) {
            Table table = schema.tables().get(rule.table());
            List<Object> wanted =
                    shapeOf(inspected.schema(topology.home()).tables().get(rule.table()));
            List<Object> found = shapeOf(table);
            if (table == null || !found.equals(wanted)) {
                throw new RebalanceException(
                        "Table %s differs between shards: %s has %s, where the home shard has %s."
                                .formatted(rule.table(), shard, without(found, wanted), without(wanted, found)),
                        "Give it the same columns, in the same order, and the same keys on every shard.");
            }
            if (empty && rule.sharded() && inspected.hasRows(shard, rule.table())) {
                throw new RebalanceException(
                        "Shard %s owns no slot, but has rows of %s.".formatted(shard, rule.table()),
                        "Delete them: no statement reads them.");
            }
        }
        for (Schema.Program trigger : schema.programs()) {
            if (trigger.table() != null
                    && topology.rules().containsKey(trigger.table())
                    && !String.valueOf(trigger.body()).contains(MySqlMoves.TRIGGER_GUARD)) {
                throw new RebalanceException(
                        "Trigger %s on shard %s would fire again for each row of %s that moves."
                                .formatted(trigger.name(), shard, trigger.table()),
                        "Put its body inside IF " + MySqlMoves.TRIGGER_GUARD + " IS NULL THEN ... END IF.");
            }
        }
    }

    private static List<Object> shapeOf(@Nullable Table table) {
        if (table == null) {
            return List.of("no such table");
        }
        List<Object> shape = new ArrayList<>(table.columnShapes());
        table.columns().stream().filter(Column::computed).forEach(column -> shape.add("generated " + column.name()));
        shape.add("primary key " + table.primaryKey());
        Stream.concat(
                        table.uniques().stream().map(unique -> "unique " + unique.columns()),
                        table.foreignKeys().stream()
                                .map(key -> "foreign key %s to %s%s%s%s"
                                        .formatted(
                                                key.columns(),
                                                key.parent(),
                                                key.cascadesDelete() ? " on delete cascade" : "",
                                                key.setOnDelete() ? " on delete set null" : "",
                                                key.setOnUpdate() ? " with an update action" : "")))
                .sorted()
                .forEach(shape::add);
        return List.copyOf(shape);
    }

    private static List<Object> without(List<Object> all, List<Object> others) {
        return all.stream().filter(part -> !others.contains(part)).toList();
    }

    private void checkInstance(Instance instance, String shard) {
        if (!instance.shards().contains(shard)) {
            throw new RebalanceException(
                    "The live instance %s does not know shard %s.".formatted(instance.process(), shard),
                    "Restart it with the current settings. One that was killed stays listed for "
                            + InstanceTable.LIVE_SECONDS + " seconds.");
        }
        if (!inspected.dialect().moves().online() && !InstanceTable.inThisProcess(instance)) {
            throw new RebalanceException(
                    "The instance %s uses these H2 shards from another process, which a move cannot hold back."
                            .formatted(instance.process()),
                    "Stop it, or rebalance from inside it.");
        }
    }

    void checkRights(List<Move> moves) throws SQLException {
        for (String shard : shardsOf(moves)) {
            inspected.dialect().moves().checkRights(inspected.connection(shard), shard);
        }
    }
}
