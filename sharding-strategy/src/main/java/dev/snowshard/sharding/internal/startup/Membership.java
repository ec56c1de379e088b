package dev.snowshard.sharding.internal.startup;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.topology.ShardingSettings;
import dev.snowshard.sharding.internal.topology.TopologyStore;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which cluster the configured databases belong to, once it is known that each is the shard it is listed as.
 *
 * @param stored null until the first start has run to its end
 */
record Membership(
        String cluster,
        String home,
        Set<String> stamped,
        @Nullable Topology stored) {

    /** Fills the map as it goes, so that the caller can close what was opened before a refusal. */
    static void connect(ShardingSettings settings, Map<String, InspectedShard> allShards) {
        settings.shards().forEach(shard -> allShards.put(shard.name(), InspectedShard.connect(shard)));
        refuseSharedDatabase(List.copyOf(allShards.values()));
    }

    private static void refuseSharedDatabase(List<InspectedShard> allShards) {
        Map<String, InspectedShard> seen = new HashMap<>();
        for (InspectedShard inspected : allShards) {
            InspectedShard twin = seen.put(inspected.database(), inspected);
            if (twin != null) {
                throw new StartRefusedException(
                        "Shards %s and %s are both the database %s."
                                .formatted(twin.name(), inspected.name(), inspected.database()),
                        "Give each shard a database of its own.");
            }
            if (!inspected.dialect().equals(allShards.get(0).dialect())) {
                throw new StartRefusedException(
                        "Shards %s and %s read SQL differently: the first is %s, and the second is %s."
                                .formatted(
                                        allShards.get(0).name(),
                                        inspected.name(),
                                        allShards.get(0).dialect().describe(),
                                        inspected.dialect().describe()),
                        "Use one database product, with one sql_mode and the same such settings, for all shards.");
            }
        }
    }

    /** Null where no database is stamped yet. */
    static @Nullable Membership read(Map<String, InspectedShard> allShards) throws SQLException {
        Map<String, ShardStamp> stamps = new LinkedHashMap<>();
        for (InspectedShard inspected : allShards.values()) {
            ShardStamp stamp = ShardStamp.read(inspected);
            if (stamp != null) {
                checkStamp(inspected, stamp, stamps);
                stamps.put(inspected.name(), stamp);
            }
        }
        if (stamps.isEmpty()) {
            return null;
        }
        ShardStamp any = stamps.values().iterator().next();
        requireStamped(any.home(), "is the home shard", allShards, stamps);
        InspectedShard home = requireNonNull(allShards.get(any.home()));
        Topology stored = home.hasRows("snowshard_slot") ? TopologyStore.read(home.connection(), home.name(), 0) : null;
        if (stored != null) {
            for (String owner : stored.map().shards()) {
                String share = "owns %d of %d slots"
                        .formatted(stored.map().slotsOn(owner), stored.map().slots());
                requireStamped(owner, share, allShards, stamps);
            }
        }
        return new Membership(any.cluster(), any.home(), stamps.keySet(), stored);
    }

    private static void checkStamp(InspectedShard inspected, ShardStamp stamp, Map<String, ShardStamp> earlier) {
        if (!stamp.shard().equals(inspected.name())) {
            throw new StartRefusedException(
                    "The database %s is configured as shard %s, but is stored as shard %s."
                            .formatted(inspected.database(), inspected.name(), stamp.shard()),
                    "List its URL under snowshard.shards." + stamp.shard() + ".");
        }
        for (ShardStamp other : earlier.values()) {
            if (!other.cluster().equals(stamp.cluster())) {
                throw new StartRefusedException(
                        "Shard %s is stored as part of cluster %s, but shard %s as part of cluster %s."
                                .formatted(stamp.shard(), stamp.cluster(), other.shard(), other.cluster()),
                        "One of the two URLs leads to another application's or environment's database: correct it.");
            }
        }
    }

    private static void requireStamped(
            String shard, String role, Map<String, InspectedShard> allShards, Map<String, ShardStamp> stamps) {
        InspectedShard inspected = allShards.get(shard);
        if (inspected == null) {
            throw new StartRefusedException(
                    "As stored, shard %s %s, but the configured shards are %s."
                            .formatted(shard, role, allShards.keySet()),
                    "List it under snowshard.shards again: without it, its rows would be lost from view.");
        }
        if (!stamps.containsKey(shard)) {
            throw new StartRefusedException(
                    "As stored, shard %s %s, but its configured database %s has never been a shard."
                            .formatted(shard, role, inspected.database()),
                    "Point its URL at the database that holds its rows.");
        }
    }
}
