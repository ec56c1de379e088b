package dev.snowshard.sharding.internal.startup;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.placement.Names;
import dev.snowshard.sharding.internal.placement.SlotMap;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.planner.MigrationCheck;
import dev.snowshard.sharding.internal.planner.StatementClock;
import dev.snowshard.sharding.internal.topology.ShardingSettings;
import dev.snowshard.sharding.internal.topology.TopologyStore;
import dev.snowshard.sharding.refusal.StartRefusedException;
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
    private final Map<String, InspectedShard> allShards = new LinkedHashMap<>();
    private final ExistingRows rows = new ExistingRows(allShards);
    private final Map<String, TableRule> mapped = new HashMap<>();
    private final NewShards newShards = new NewShards();
    private final Map<String, StatementClock> migrationTimes = new HashMap<>();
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
            Membership.connect(settings, allShards);
            lock();
            Membership members = Membership.read(allShards);
            cluster = members == null ? UUID.randomUUID().toString() : members.cluster();
            home = members == null ? rows.home(settings) : members.home();
            stored = members == null ? null : members.stored();
            map = stored == null ? firstMap() : checkedMap(stored, requireNonNull(members));
            startsEmpty = stored == null && rows.holders(settings.tables()).isEmpty();
            for (InspectedShard inspected : stored == null ? allShards.values() : List.<InspectedShard>of()) {
                if (!inspected.name().equals(home) && (startsEmpty || map.slotsOn(inspected.name()) == 0)) {
                    newShards.add(inspected);
                }
            }
        } catch (SQLException | RuntimeException e) {
            close();
            throw e;
        }
    }

    private SlotMap firstMap() throws SQLException {
        SlotMap first = rows.firstMap(settings, settings.tables());
        for (InspectedShard inspected : allShards.values()) {
            for (TableRule configured : settings.tables()) {
                TableRule rule = inspected.schema().resolve(configured).orElse(null);
                if (rule != null && rule.sharded() && first.shards().size() > 1 && inspected.hasRows(rule.table())) {
                    new SchemaCheck(inspected.name(), inspected.schema(), Map.of())
                            .checkKey(rule, inspected.schema().table(rule.table()));
                    ExistingRows.checkKeys(inspected, rule, first);
                }
            }
        }
        return first;
    }

    private SlotMap checkedMap(Topology topology, Membership members) throws SQLException {
        RuleResolver.compare(settings, topology, inspected(home).schema());
        if (!members.stamped().containsAll(topology.involved())) {
            throw new StartRefusedException(
                    "A move of %s is under way, but the listed shards are %s."
                            .formatted(topology.move(), members.stamped()),
                    "List both under snowshard.shards. If one that owns no slot is lost for good, run --snowshard.command=cancel without it.");
        }
        for (InspectedShard inspected : allShards.values()) {
            if (!members.stamped().contains(inspected.name())) {
                rows.checkEmpty(inspected, topology);
                newShards.add(inspected);
            }
            inspected.unlock();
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
        return inspected(home).dialect();
    }

    public MigrationCheck migrationCheck(String shard) {
        var topology = new Topology(home, map, knownRules(), 0, stored == null ? null : stored.move());
        MigrationCheck.Role role = newShards.has(shard)
                ? MigrationCheck.Role.REPLAYING
                : startsEmpty && topology.serving().size() > 1
                        ? MigrationCheck.Role.EMPTY_HOME
                        : MigrationCheck.Role.in(topology, shard);
        return new MigrationCheck(shard, role, stored != null, dialect(), topology, this::keepMovesOut, migrationTimes);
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
        if (stored != null && dialect().moves().online()) {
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

    private void deleteReplayedRows(InspectedShard inspected, Collection<TableRule> rules) throws SQLException {
        if (newShards.has(inspected.name()) && (stored == null || ShardStamp.read(inspected) == null)) {
            newShards.deleteReplayedRows(inspected, rules);
        }
    }

    /**
     * Notes that a migration has run on a shard, to its end or not. Its rows in tables with no rule would make a second
     * attempt doubt which shard is home, so that is stamped now. Any earlier, and Flyway would find the schema not empty.
     */
    public void migrated(String shard) throws SQLException {
        InspectedShard inspected = inspected(shard);
        inspected.schemaChanged();
        if (newShards.has(shard)) {
            inspected.lock();
            deleteReplayedRows(inspected, knownRules().values());
            if (stored != null) {
                inspected.unlock();
            }
        }
        if (stored == null
                && !inspected.schema().tables().isEmpty()
                && (shard.equals(home) || ShardStamp.read(inspected(home)) != null)) {
            stamp(inspected, cluster);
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
        Membership members = Membership.read(allShards);
        Topology old = members == null ? null : members.stored();
        Schema schema = inspected(home).schema();
        Map<String, TableRule> rules = RuleResolver.resolve(settings, mapped.values(), old, schema);
        for (InspectedShard inspected : allShards.values()) {
            deleteReplayedRows(inspected, rules.values());
        }
        Topology topology =
                old != null ? old.withRules(rules) : new Topology(home, rows.firstMap(settings, rules.values()), rules);
        for (String shard : topology.serving()) {
            new SchemaCheck(shard, inspected(shard).schema(), rules).run(schema);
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
            stamp(inspected(shard), members == null ? cluster : members.cluster());
        }
        // Statements need them too while a move is unfinished, and an earlier release may have begun it.
        for (String shard : topology.involved()) {
            dialect().moves().createFunctions(inspected(shard).connection());
        }
        if (!topology.equals(old)) {
            TopologyStore.write(inspected(home).connection(), topology, old == null);
        }
        return new Outcome(members == null ? cluster : members.cluster(), topology, schema);
    }

    private void stamp(InspectedShard inspected, String identity) throws SQLException {
        if (ShardStamp.read(inspected) == null) {
            ShardStamp.write(inspected, new ShardStamp(identity, inspected.name(), home));
        }
    }

    // By database and not by name, so that two instances lock in one order even if one has its URLs mixed up.
    private void lock() throws SQLException {
        for (InspectedShard inspected : allShards.values().stream()
                .sorted(Comparator.comparing(InspectedShard::database))
                .toList()) {
            inspected.lock();
        }
    }

    private InspectedShard inspected(String shard) {
        return requireNonNull(allShards.get(shard));
    }

    @Override
    public void close() {
        letMovesIn();
        allShards.values().forEach(InspectedShard::close);
    }
}
