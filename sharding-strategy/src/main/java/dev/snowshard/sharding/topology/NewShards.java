package dev.snowshard.sharding.topology;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.placement.TableRule;
import dev.snowshard.sharding.refusal.Names;
import dev.snowshard.sharding.schema.Schema;
import dev.snowshard.sharding.schema.Table;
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

    void add(Site site) throws SQLException {
        Set<String> filled = new HashSet<>();
        for (String table : site.schema().tables().keySet()) {
            if (site.hasRows(table)) {
                filled.add(table);
            }
        }
        filledBefore.put(site.name(), filled);
    }

    boolean has(String shard) {
        return filledBefore.containsKey(shard);
    }

    /** The caller keeps other starts out, and has seen that none of them has put the shard to use. */
    void deleteReplayedRows(Site site, Collection<TableRule> rules) throws SQLException {
        Schema schema = site.schema();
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
        tables.removeAll(requireNonNull(filledBefore.get(site.name())));
        for (String table : tables) {
            if (site.hasRows(table)) {
                site.dialect().sessions().checkForeignKeys(site.connection(), false);
                try {
                    Jdbc.execute(site.connection(), "truncate table " + site.quoted(table));
                } finally {
                    site.dialect().sessions().checkForeignKeys(site.connection(), true);
                }
            }
        }
    }
}
