package dev.snowshard.sharding.topology;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.placement.SlotMap;
import dev.snowshard.sharding.placement.TableRule;
import dev.snowshard.sharding.placement.Topology;
import dev.snowshard.sharding.refusal.Names;
import dev.snowshard.sharding.refusal.StartRefusedException;
import dev.snowshard.sharding.schema.Dialect;
import dev.snowshard.sharding.schema.Schema;
import dev.snowshard.sharding.internal.planner.MigrationCheck;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One start. It first only looks, so that a refusal leaves everything as it was; then lets the schema be changed; then
 * checks the result and stores the topology. A first start keeps other starts out all along.
 */
public final class Startup implements AutoCloseable {
    private final ShardingSettings settings;
    private final Map<String, Site> sites = new LinkedHashMap<>();
    private final ExistingRows rows = new ExistingRows(sites);
    private final Map<String, TableRule> mapped = new HashMap<>();
    private final NewShards newShards = new NewShards();
    private final String cluster;
    private final String home;
    private final SlotMap map;
    private final @Nullable Topology stored;
    private final boolean startsEmpty;
    private @Nullable MoveBlock moveBlock;

    /** What a finished start has settled. */
    public record Outcome(String cluster, Topology topology, Schema schema) {}

    public Startup(ShardingSettings settings) throws SQLException {
        this.settings = settings;
        try {
            Membership.connect(settings, sites);
            lock();
            Membership members = Membership.read(sites);
            cluster = members == null ? UUID.randomUUID().toString() : members.cluster();
            home = members == null ? rows.home(settings) : members.home();
            stored = members == null ? null : members.stored();
            map = stored == null ? firstMap() : checkedMap(stored, requireNonNull(members));
            startsEmpty = stored == null && rows.holders(settings.tables()).isEmpty();
            for (Site site : stored == null ? sites.values() : List.<Site>of()) {
                if (!site.name().equals(home) && (startsEmpty || map.slotsOn(site.name()) == 0)) {
                    newShards.add(site);
                }
            }
        } catch (SQLException | RuntimeException e) {
            close();
            throw e;
        }
    }

    private SlotMap firstMap() throws SQLException {
        SlotMap first = rows.firstMap(settings, settings.tables());
        for (Site site : sites.values()) {
            for (TableRule configured : settings.tables()) {
                TableRule rule = site.schema().resolve(configured).orElse(null);
                if (rule != null && rule.sharded() && first.shards().size() > 1 && site.hasRows(rule.table())) {
                    new SchemaCheck(site.name(), site.schema(), Map.of())
                            .checkKey(rule, site.schema().table(rule.table()));
                    ExistingRows.checkKeys(site, rule, first);
                }
            }
        }
        return first;
    }

    private SlotMap checkedMap(Topology topology, Membership members) throws SQLException {
        Rules.compare(settings, topology, site(home).schema());
        if (!members.stamped().containsAll(topology.involved())) {
            throw new StartRefusedException(
                    "A move of %s is under way, but the listed shards are %s."
                            .formatted(topology.move(), members.stamped()),
                    "List both under snowshard.shards. If one that owns no slot is lost for good, run --snowshard.command=cancel without it.");
        }
        for (Site site : sites.values()) {
            if (!members.stamped().contains(site.name())) {
                rows.checkEmpty(site, topology);
                newShards.add(site);
            }
            site.unlock();
        }
        return topology.map();
    }

    public String cluster() {
        return cluster;
    }

    /** Null at the first start. */
    public @Nullable Topology stored() {
        return stored;
    }

    public String home() {
        return home;
    }

    public Dialect dialect() {
        return site(home).dialect();
    }

    public MigrationCheck migrationCheck(String shard) {
        var topology = new Topology(home, map, knownRules(), 0, stored == null ? null : stored.move());
        MigrationCheck.Role role = newShards.has(shard)
                ? MigrationCheck.Role.REPLAYING
                : startsEmpty && topology.serving().size() > 1
                        ? MigrationCheck.Role.EMPTY_HOME
                        : MigrationCheck.Role.in(topology, shard);
        return new MigrationCheck(shard, role, stored != null, dialect(), topology, this::keepMovesOut);
    }

    private Map<String, TableRule> knownRules() {
        Map<String, TableRule> rules = new HashMap<>(mapped);
        rules.putAll(stored == null ? Map.of() : stored.rules());
        for (TableRule rule : settings.tables()) {
            if (Names.find(rule.table(), rules.keySet()).isEmpty()) {
                rules.put(rule.table(), rule);
            }
        }
        return rules;
    }

    // No move begins before the first start has ended, nor on H2 before this process has started.
    private void keepMovesOut() throws SQLException {
        if (stored != null && !dialect().h2()) {
            if (moveBlock == null) {
                moveBlock = new MoveBlock(
                        settings.shards().stream()
                                .filter(shard -> shard.name().equals(home))
                                .findFirst()
                                .orElseThrow(),
                        stored);
            }
            moveBlock.hold();
        }
    }

    private void letMovesIn() {
        if (moveBlock != null) {
            moveBlock.close();
        }
    }

    private void deleteReplayedRows(Site site, Collection<TableRule> rules) throws SQLException {
        if (newShards.has(site.name()) && (stored == null || Stamp.read(site) == null)) {
            newShards.deleteReplayedRows(site, rules);
        }
    }

    /**
     * Notes that a migration has run on a shard, to its end or not. Its rows in tables with no rule would make a second
     * attempt doubt which shard is home, so that is stamped now. Any earlier, and Flyway would find the schema not empty.
     */
    public void migrated(String shard) throws SQLException {
        Site site = site(shard);
        site.schemaChanged();
        if (newShards.has(shard)) {
            site.lock();
            deleteReplayedRows(site, knownRules().values());
            if (stored != null) {
                site.unlock();
            }
        }
        if (stored == null
                && !site.schema().tables().isEmpty()
                && (shard.equals(home) || Stamp.read(site(home)) != null)) {
            stamp(site, cluster);
        }
    }

    /**
     * Takes a rule from the entities, and gives it back as it will hold: without the id, where ids carry no slot.
     *
     * @param recreated whether the table is about to be dropped and created, rows and all
     */
    public TableRule adopt(TableRule rule, boolean recreated) throws SQLException {
        TableRule old = stored == null ? null : stored.rules().get(rule.table());
        boolean carries = rule.id() != null && old == null && (recreated || rows.idsCarrySlots(rule, map.slots()));
        TableRule adopted = carries ? rule : rule.withId(old == null ? null : old.id());
        mapped.put(adopted.table(), adopted);
        return adopted;
    }

    public Outcome finish() throws SQLException {
        letMovesIn();
        lock();
        // Read again: another instance may have stored new rules, or a migration tool dropped every table.
        Membership members = Membership.read(sites);
        Topology old = members == null ? null : members.stored();
        Schema schema = site(home).schema();
        Map<String, TableRule> rules = Rules.resolve(settings, mapped.values(), old, schema);
        for (Site site : sites.values()) {
            deleteReplayedRows(site, rules.values());
        }
        Topology topology =
                old != null ? old.withRules(rules) : new Topology(home, rows.firstMap(settings, rules.values()), rules);
        for (String shard : topology.serving()) {
            new SchemaCheck(shard, site(shard).schema(), rules).run(schema);
        }
        for (TableRule gone : old == null ? List.<TableRule>of() : old.rules().values()) {
            if (!rules.containsKey(gone.table())) {
                rows.checkNotRenamed(gone, topology);
            }
        }
        for (TableRule rule : rules.values()) {
            if (old == null || !old.rules().containsKey(rule.table())) {
                rows.checkFit(rule, topology);
            }
        }
        for (String shard : settings.homeFirst(home)) {
            stamp(site(shard), members == null ? cluster : members.cluster());
        }
        if (!topology.equals(old)) {
            TopologyStore.write(site(home), topology, old == null);
        }
        return new Outcome(members == null ? cluster : members.cluster(), topology, schema);
    }

    private void stamp(Site site, String identity) throws SQLException {
        if (Stamp.read(site) == null) {
            Stamp.write(site, new Stamp(identity, site.name(), home));
        }
    }

    // By database and not by name, so that two instances lock in one order even if one has its URLs mixed up.
    private void lock() throws SQLException {
        for (Site site : sites.values().stream()
                .sorted(Comparator.comparing(Site::database))
                .toList()) {
            site.lock();
        }
    }

    private Site site(String shard) {
        return requireNonNull(sites.get(shard));
    }

    @Override
    public void close() {
        letMovesIn();
        sites.values().forEach(Site::close);
    }
}
