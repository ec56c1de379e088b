package dev.snowshard.sharding.topology;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.placement.Topology;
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
    static void connect(ShardingSettings settings, Map<String, Site> sites) {
        settings.shards().forEach(shard -> sites.put(shard.name(), Site.connect(shard)));
        refuseSharedDatabase(List.copyOf(sites.values()));
    }

    private static void refuseSharedDatabase(List<Site> sites) {
        Map<String, Site> seen = new HashMap<>();
        for (Site site : sites) {
            Site twin = seen.put(site.database(), site);
            if (twin != null) {
                throw new StartRefusedException(
                        "Shards %s and %s are both the database %s."
                                .formatted(twin.name(), site.name(), site.database()),
                        "Give each shard a database of its own.");
            }
            if (!site.dialect().equals(sites.get(0).dialect())) {
                throw new StartRefusedException(
                        "Shards %s and %s read SQL differently: the first is %s, and the second is %s."
                                .formatted(
                                        sites.get(0).name(),
                                        site.name(),
                                        sites.get(0).dialect().describe(),
                                        site.dialect().describe()),
                        "Use one database product, with one sql_mode and the same such settings, for all shards.");
            }
        }
    }

    /** Null where no database is stamped yet. */
    static @Nullable Membership read(Map<String, Site> sites) throws SQLException {
        Map<String, Stamp> stamps = new LinkedHashMap<>();
        for (Site site : sites.values()) {
            Stamp stamp = Stamp.read(site);
            if (stamp != null) {
                checkStamp(site, stamp, stamps);
                stamps.put(site.name(), stamp);
            }
        }
        if (stamps.isEmpty()) {
            return null;
        }
        Stamp any = stamps.values().iterator().next();
        requireStamped(any.home(), "is the home shard", sites, stamps);
        Topology stored = TopologyStore.read(requireNonNull(sites.get(any.home())));
        if (stored != null) {
            for (String owner : stored.map().shards()) {
                String share = "owns %d of %d slots"
                        .formatted(stored.map().slotsOn(owner), stored.map().slots());
                requireStamped(owner, share, sites, stamps);
            }
        }
        return new Membership(any.cluster(), any.home(), stamps.keySet(), stored);
    }

    private static void checkStamp(Site site, Stamp stamp, Map<String, Stamp> earlier) {
        if (!stamp.shard().equals(site.name())) {
            throw new StartRefusedException(
                    "The database %s is configured as shard %s, but is stored as shard %s."
                            .formatted(site.database(), site.name(), stamp.shard()),
                    "List its URL under snowshard.shards." + stamp.shard() + ".");
        }
        for (Stamp other : earlier.values()) {
            if (!other.cluster().equals(stamp.cluster())) {
                throw new StartRefusedException(
                        "Shard %s is stored as part of cluster %s, but shard %s as part of cluster %s."
                                .formatted(stamp.shard(), stamp.cluster(), other.shard(), other.cluster()),
                        "One of the two URLs leads to another application's or environment's database: correct it.");
            }
        }
    }

    private static void requireStamped(String shard, String role, Map<String, Site> sites, Map<String, Stamp> stamps) {
        Site site = sites.get(shard);
        if (site == null) {
            throw new StartRefusedException(
                    "As stored, shard %s %s, but the configured shards are %s.".formatted(shard, role, sites.keySet()),
                    "List it under snowshard.shards again: without it, its rows would be lost from view.");
        }
        if (!stamps.containsKey(shard)) {
            throw new StartRefusedException(
                    "As stored, shard %s %s, but its configured database %s has never been a shard."
                            .formatted(shard, role, site.database()),
                    "Point its URL at the database that holds its rows.");
        }
    }
}
