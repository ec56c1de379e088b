package dev.snowshard.sharding.topology;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.placement.Topology;
import dev.snowshard.sharding.refusal.StartRefusedException;
import dev.snowshard.sharding.schema.Schema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A look at a cluster that has been started before, once each database is known to be the shard it is listed as. */
public final class Survey implements AutoCloseable {
    private final Map<String, Site> sites = new LinkedHashMap<>();
    private final Membership members;
    private final Topology topology;

    public Survey(ShardingSettings settings) throws SQLException {
        try {
            Membership.connect(settings, sites);
            Membership found = Membership.read(sites);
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
        return site(topology.home()).dialect();
    }

    /** The configured shards that the application has been started with. */
    public List<String> stamped() {
        return List.copyOf(members.stamped());
    }

    public boolean lists(String shard) {
        return sites.containsKey(shard);
    }

    public Connection connection(String shard) {
        return site(shard).connection();
    }

    public Schema schema(String shard) throws SQLException {
        return site(shard).schema();
    }

    public boolean hasRows(String shard, String table) throws SQLException {
        return site(shard).hasRows(table);
    }

    /** Whether these shards have the same rows in the table. */
    public boolean alikeOn(Collection<String> shards, String table) throws SQLException {
        return new ExistingRows(sites).alikeOn(shards, table);
    }

    private Site site(String shard) {
        return requireNonNull(sites.get(shard));
    }

    @Override
    public void close() {
        sites.values().forEach(Site::close);
    }
}
