package dev.snowshard.sharding.internal.startup;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.catalog.Table;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.placement.KeyType;
import dev.snowshard.sharding.internal.placement.Names;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.placement.SlotMap;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.topology.ShardingSettings;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Looks at the rows that were there before a table had a rule. */
final class ExistingRows {
    /** Migration tools and id tables keep a row or more on every database, which says nothing about the application's. */
    private static final Pattern BOOKKEEPING =
            Pattern.compile("snowshard_.*|flyway_schema_history|databasechangelog.*|.*_seq|hibernate_sequences?");

    private final Map<String, InspectedShard> allShards;

    ExistingRows(Map<String, InspectedShard> allShards) {
        this.allShards = allShards;
    }

    /** The shard that has leases or rows of tables with no rule, else the one with all rows, else the first. */
    String home(ShardingSettings settings) throws SQLException {
        Map<String, String> evidence = new LinkedHashMap<>();
        for (InspectedShard inspected : allShards.values()) {
            if (inspected.hasRows("snowshard_lease")) {
                evidence.put(inspected.name(), "id leases");
            }
            for (Table table : inspected.schema().tables().values()) {
                if (!evidence.containsKey(inspected.name())
                        && hasNoRule(table, settings)
                        && inspected.hasRows(table.name())
                        && !alikeOn(allShards.keySet(), table.name())) {
                    evidence.put(inspected.name(), "rows of " + table.name());
                }
            }
        }
        if (evidence.size() > 1) {
            throw new StartRefusedException(
                    "Tables with no rule live on one shard, but several have some: " + evidence + ".",
                    "Give those tables a rule under snowshard.tables, or move their rows to one shard.");
        }
        Set<String> holders = evidence.isEmpty() ? holders(settings.tables()) : evidence.keySet();
        return (holders.size() == 1 ? holders : allShards.keySet()).iterator().next();
    }

    // One that refers to a sharded table either follows it, or is refused later for that foreign key.
    private static boolean hasNoRule(Table table, ShardingSettings settings) {
        return settings.rule(table.name()).isEmpty()
                && !BOOKKEEPING.matcher(table.name()).matches()
                && table.foreignKeys().stream()
                        .noneMatch(key -> settings.rule(key.parent())
                                .filter(TableRule::sharded)
                                .isPresent());
    }

    /** The map for a first start: all slots to a shard that has all the rows, else an even one. */
    SlotMap firstMap(ShardingSettings settings, Collection<TableRule> rules) throws SQLException {
        SlotMap even = settings.evenMap();
        Set<String> holders = holders(rules);
        return holders.size() == 1 ? SlotMap.allOn(holders.iterator().next(), even.slots()) : even;
    }

    /** The shards with rows of sharded tables or, where none has any, with a broadcast table that others lack. */
    Set<String> holders(Collection<TableRule> rules) throws SQLException {
        Set<String> sharded = new HashSet<>();
        Set<String> broadcast = new HashSet<>();
        for (InspectedShard inspected : allShards.values()) {
            for (TableRule rule : rules) {
                String table = Names.find(
                                rule.table(), inspected.schema().tables().keySet())
                        .orElse("");
                if (inspected.hasRows(table) && (rule.sharded() || !alikeOn(allShards.keySet(), table))) {
                    (rule.sharded() ? sharded : broadcast).add(inspected.name());
                }
            }
        }
        return sharded.isEmpty() ? broadcast : sharded;
    }

    /** Refuses rows that routing by a new rule would not find. */
    void checkFit(TableRule rule, Topology topology) throws SQLException {
        if (!rule.sharded()) {
            if (!alikeOn(topology.serving(), rule.table())) {
                throw new StartRefusedException(
                        "Table %s is broadcast, but its rows are not the same on all of %s."
                                .formatted(rule.table(), topology.serving()),
                        "Copy the same rows to each of them, then start again.");
            }
            return;
        }
        for (InspectedShard inspected : allShards.values()) {
            if (inspected.hasRows(rule.table())) {
                checkKeys(inspected, rule, topology.map());
            }
        }
    }

    static void checkKeys(InspectedShard inspected, TableRule rule, SlotMap map) throws SQLException {
        String stray = strayKey(inspected, rule, map);
        if (stray != null) {
            throw new StartRefusedException(
                    "Shard %s has a row of %s with %s = %s, which the rule '%s' would not look for there."
                            .formatted(inspected.name(), rule.table(), rule.key(), stray, rule),
                    "Give every row a key. Then either put each row on its key's shard or, before the first "
                            + "start, put all rows on one shard, which then owns every slot.");
        }
    }

    /** Refuses to forget the rule of a table that is gone, while its rows may live on under another name. */
    void checkNotRenamed(TableRule gone, Topology topology) throws SQLException {
        for (String shard : topology.serving().subList(1, topology.serving().size())) {
            InspectedShard inspected = requireNonNull(allShards.get(shard));
            for (Table table : inspected.schema().tables().values()) {
                if (!topology.rules().containsKey(table.name())
                        && !BOOKKEEPING.matcher(table.name()).matches()
                        && table.column(gone.key()).isPresent()
                        && inspected.hasRows(table.name())
                        && !alikeOn(topology.serving(), table.name())) {
                    throw new StartRefusedException(
                            "The sharded table %s is gone, and shard %s has rows of %s, which has no rule."
                                    .formatted(gone.table(), shard, table.name()),
                            "If that is its new name, give it the rule '%s'. Otherwise delete those rows, which are never read."
                                    .formatted(gone));
                }
            }
        }
    }

    /** Refuses a shard that owns no slot and has rows, which nothing would ever read. */
    void checkEmpty(InspectedShard inspected, Topology topology) throws SQLException {
        for (TableRule rule : topology.rules().values()) {
            if (rule.sharded() && inspected.hasRows(rule.table())) {
                throw new StartRefusedException(
                        "The new shard %s already has rows of %s, which no statement would find."
                                .formatted(inspected.name(), rule.table()),
                        "Add an empty database as a shard.");
            }
        }
    }

    private static @Nullable String strayKey(InspectedShard inspected, TableRule rule, SlotMap map)
            throws SQLException {
        SlotColumn key = inspected.schema().slotColumns(rule).get(0);
        boolean ownsAll = map.slotsOn(inspected.name()) == map.slots();
        String column = quoted(inspected, rule, key.name());
        String sql = "select distinct %s from %s%s"
                .formatted(column, inspected.quoted(rule.table()), ownsAll ? " where " + column + " is null" : "");
        return first(inspected, sql, row -> {
            Comparable<?> value = keyOf(key, row, 1);
            boolean fits = value != null
                    && map.shardOf(key.strategy().slotOf(value, map.slots())).equals(inspected.name());
            return fits ? null : String.valueOf(value);
        });
    }

    /** Whether every row's id carries the row's slot, as only those from Snowshard's generator do. */
    boolean idsCarrySlots(TableRule rule, int slots) throws SQLException {
        for (InspectedShard inspected : allShards.values()) {
            if (inspected.hasRows(rule.table()) && !idsCarrySlots(inspected, rule, slots)) {
                return false;
            }
        }
        return true;
    }

    private static boolean idsCarrySlots(InspectedShard inspected, TableRule rule, int slots) throws SQLException {
        Table table = inspected.schema().table(rule.table());
        KeyType keyType = table.column(rule.key()).map(Column::keyType).orElse(null);
        if (keyType == null
                || (rule.strategy() == Strategy.MODULO && keyType != KeyType.INTEGER)
                || table.column(rule.id()).map(Column::keyType).orElse(null) != KeyType.INTEGER) {
            return false;
        }
        List<SlotColumn> columns = inspected.schema().slotColumns(rule);
        String sql = "select %s, %s from %s"
                .formatted(
                        quoted(inspected, rule, rule.key()),
                        quoted(inspected, rule, rule.id()),
                        inspected.quoted(rule.table()));
        Jdbc.RowFinder misfit = row -> {
            Comparable<?> key = keyOf(columns.get(0), row, 1);
            boolean fits = key != null && rule.strategy().slotOf(key, slots) == Math.floorMod(row.getLong(2), slots);
            return fits ? null : "";
        };
        // A table from before Snowshard fails within its first rows, and need not be read to its end.
        return first(inspected, sql + " limit 100", misfit) == null && first(inspected, sql, misfit) == null;
    }

    boolean alikeOn(Collection<String> shards, String table) throws SQLException {
        Set<Boolean> filled = new HashSet<>();
        for (String shard : shards) {
            filled.add(requireNonNull(allShards.get(shard)).hasRows(table));
        }
        if (shards.size() == 1 || !filled.equals(Set.of(true))) {
            return filled.size() == 1;
        }
        Set<BigInteger> digests = new HashSet<>();
        for (String shard : shards) {
            digests.add(digest(requireNonNull(allShards.get(shard)), table));
        }
        return digests.size() == 1;
    }

    /** The same for the same rows in any order. */
    private static BigInteger digest(InspectedShard inspected, String table) throws SQLException {
        var sum = new AtomicReference<>(BigInteger.ZERO);
        first(inspected, "select * from " + inspected.quoted(table), row -> {
            List<@Nullable String> values = new ArrayList<>();
            for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                values.add(
                        row.getObject(i) instanceof byte[] bytes
                                ? HexFormat.of().formatHex(bytes)
                                : row.getString(i));
            }
            UUID md5 = UUID.nameUUIDFromBytes(values.toString().getBytes(StandardCharsets.UTF_8));
            sum.accumulateAndGet(BigInteger.valueOf(md5.getLeastSignificantBits()), BigInteger::add);
            return null;
        });
        return requireNonNull(sum.get());
    }

    private static @Nullable Comparable<?> keyOf(SlotColumn column, ResultSet row, int index) throws SQLException {
        Object value = row.getObject(index);
        return value == null ? null : column.type().keyOf(value);
    }

    private static String quoted(InspectedShard inspected, TableRule rule, @Nullable String column)
            throws SQLException {
        return inspected
                .dialect()
                .quote(inspected
                        .schema()
                        .table(rule.table())
                        .column(column)
                        .orElseThrow()
                        .storedName());
    }

    private static @Nullable String first(InspectedShard inspected, String sql, Jdbc.RowFinder reader)
            throws SQLException {
        return Jdbc.first(inspected.connection(), inspected.dialect(), sql, reader);
    }
}
