package dev.snowshard.sharding.internal.startup;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.topology.ShardingSettings;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A look at a cluster that has been started before, once each database is known to be the shard it is listed as. */
public final class InspectedCluster implements AutoCloseable {
    private final Map<String, InspectedShard> allShards = new LinkedHashMap<>();
    private final Membership members;
    private final Topology topology;

    public InspectedCluster(ShardingSettings settings) throws SQLException {
        try {
            Membership.connect(settings, allShards);
            Membership found = Membership.read(allShards);
            if (found == null || found.stored() == null) {
                throw new StartRefusedException(
                        "The shards hold no topology yet.", "Start the application on them once.");
            }
            members = found;
            topology = found.stored();
        } catch (SQLException | RuntimeException e) {
            close();
            throw e;
        }
    }

    public String cluster() {
        return members.cluster();
    }

    public Topology topology() {
        return topology;
    }

    public Dialect dialect() {
        return inspected(topology.home()).dialect();
    }

    /** The configured shards that the application has been started with. */
    public List<String> stamped() {
        return List.copyOf(members.stamped());
    }

    public boolean lists(String shard) {
        return allShards.containsKey(shard);
    }

    public Connection connection(String shard) {
        return inspected(shard).connection();
    }

    public Schema schema(String shard) throws SQLException {
        return inspected(shard).schema();
    }

    public boolean hasRows(String shard, String table) throws SQLException {
        return inspected(shard).hasRows(table);
    }

    /** Whether these shards have the same rows in the table. */
    public boolean alikeOn(Collection<String> shards, String table) throws SQLException {
        return new ExistingRows(allShards).alikeOn(shards, table);
    }

    private InspectedShard inspected(String shard) {
        return requireNonNull(allShards.get(shard));
    }

    @Override
    public void close() {
        allShards.values().forEach(InspectedShard::close);
    }
}
