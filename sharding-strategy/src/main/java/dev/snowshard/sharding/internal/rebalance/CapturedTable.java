package dev.snowshard.sharding.internal.rebalance;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.catalog.Table;
import dev.snowshard.sharding.internal.dialect.mysql.CaptureTriggers;
import dev.snowshard.sharding.internal.dialect.mysql.ChangeLog;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table whose changes are logged during a move.
 *
 * @param moving null for a table that only starts cascades into moving rows
 */
record CapturedTable(String name, ChangeLog log, @Nullable MovingTable moving, List<Cascade> cascades) {
    static List<CapturedTable> of(Schema schema, List<MovingTable> tables) {
        List<CapturedTable> captured = new ArrayList<>();
        for (Table table : schema.tables().values()) {
            MovingTable moving = tables.stream()
                    .filter(candidate -> candidate.table().equals(table))
                    .findFirst()
                    .orElse(null);
            List<Cascade> cascades = Cascade.from(table, tables);
            if (moving != null || !cascades.isEmpty()) {
                var log = new ChangeLog(
                        captured.size(),
                        schema.dialect(),
                        moving == null ? null : moving::moves,
                        moving == null ? List.of() : moving.handle(),
                        cascades.stream().map(Cascade::referenced).toList());
                captured.add(new CapturedTable(table.name(), log, moving, cascades));
            }
        }
        return captured;
    }

    /** The statements that create the triggers which fill these tables' logs. */
    static List<String> triggers(Schema schema, List<CapturedTable> captured) {
        Map<String, ChangeLog> logs = new LinkedHashMap<>();
        captured.forEach(table -> logs.put(table.name, table.log));
        return new CaptureTriggers(schema, logs).createTriggers();
    }

    void replay(List<ChangeLog.Entry> entries, CopyRepair repair) {
        if (moving != null) {
            repair.rewrite(
                    moving,
                    entries.stream().map(ChangeLog.Entry::handle).distinct().toList());
        }
        for (ChangeLog.Entry entry : entries) {
            for (int i = 0; entry.rekeyed() && i < cascades.size(); i++) {
                repair.checkChildren(cascades.get(i), entry.values().get(i));
            }
        }
    }
}
