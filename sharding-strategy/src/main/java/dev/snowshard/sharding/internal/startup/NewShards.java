package dev.snowshard.sharding.internal.startup;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.catalog.Table;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.placement.Names;
import dev.snowshard.sharding.internal.placement.TableRule;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The shards that join with no rows. They replay every migration, and then lose the sharded rows that this gave them. */
final class NewShards {

    /** For each such shard, the tables that had rows before. Those are never touched. */
    private final Map<String, Set<String>> filledBefore = new HashMap<>();

    void add(InspectedShard inspected) throws SQLException {
        Set<String> filled = new HashSet<>();
        for (String table : inspected.schema().tables().keySet()) {
            if (inspected.hasRows(table)) {
                filled.add(table);
            }
        }
        filledBefore.put(inspected.name(), filled);
    }

    boolean has(String shard) {
        return filledBefore.containsKey(shard);
    }

    /** The caller keeps other starts out, and has seen that none of them has put the shard to use. */
    void deleteReplayedRows(InspectedShard inspected, Collection<TableRule> rules) throws SQLException {
        Schema schema = inspected.schema();
        Set<String> tables = new TreeSet<>();
        rules.stream()
                .filter(TableRule::sharded)
                .flatMap(rule -> Names.find(rule.table(), schema.tables().keySet()).stream())
                .forEach(tables::add);
        // A table that refers to a sharded one follows it, though its rule may not be known yet.
        for (int before = 0; before < tables.size(); ) {
            before = tables.size();
            schema.tables().values().stream()
                    .filter(table -> table.foreignKeys().stream().anyMatch(key -> tables.contains(key.parent())))
                    .map(Table::name)
                    .toList()
                    .forEach(tables::add);
        }
        tables.removeAll(requireNonNull(filledBefore.get(inspected.name())));
        for (String table : tables) {
            if (inspected.hasRows(table)) {
                inspected.dialect().sessions().checkForeignKeys(inspected.connection(), false);
                try {
                    Jdbc.execute(inspected.connection(), "truncate table " + inspected.quoted(table));
                } finally {
                    inspected.dialect().sessions().checkForeignKeys(inspected.connection(), true);
                }
            }
        }
    }
}
