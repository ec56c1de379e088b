package dev.snowshard.sharding.internal.dialect.mysql;

import static java.util.stream.Collectors.joining;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.catalog.Table;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.move.RebalanceException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the triggers that fill the logs of a move. */
public final class CaptureTriggers {

    /** InnoDB follows a cascade no further. */
    private static final int MAX_DEPTH = 15;

    private static final int MAX_PATHS = 200;

    private final Schema schema;
    private final Map<String, ChangeLog> logs;

    /** @param logs by their tables' names */
    public CaptureTriggers(Schema schema, Map<String, ChangeLog> logs) {
        this.schema = schema;
        this.logs = logs;
    }

    /** The triggers that any move has left on a shard. */
    public static List<String> existing(Connection connection) throws SQLException {
        return Jdbc.list(
                connection,
                "select trigger_name from information_schema.triggers where trigger_schema = database() and "
                        + ChangeLog.own("trigger_name"),
                row -> row.getString(1));
    }

    public static String drop(String trigger) {
        return "drop trigger if exists " + MySqlDialect.quoted(trigger);
    }

    public List<String> createTriggers() {
        List<String> ddl = new ArrayList<>();
        for (Table table : schema.tables().values()) {
            List<String> beforeDelete = new ArrayList<>();
            List<String> beforeUpdate = new ArrayList<>();
            follow(table, null, List.of(), false, beforeDelete);
            follow(table, table.columnNames(), List.of(), true, beforeUpdate);
            ChangeLog log = logs.get(table.name());
            if (log != null) {
                beforeDelete.add(log.insert("old.", "true", "dual", "true"));
                String rekeyed = changed(log.referenced());
                if (log.hasMovingRows()) {
                    add(ddl, "after insert", table, List.of(log.insert("new.", "true", "dual", "true")));
                    add(
                            ddl,
                            "after update",
                            table,
                            List.of(
                                    log.insert("old.", rekeyed, "dual", "true"),
                                    log.insert("new.", rekeyed, "dual", changed(log.columns()))));
                } else {
                    beforeUpdate.add(log.insert("old.", "true", "dual", rekeyed));
                }
            }
            add(ddl, "before delete", table, beforeDelete);
            add(ddl, "before update", table, beforeUpdate);
        }
        return ddl;
    }

    private record Hop(Table child, Table.ForeignKey key) {}

    /**
     * A cascade fires no trigger, so the trigger of the row that starts it logs the rows that it is about to reach.
     *
     * @param assigned the columns that change in the parent's rows; null where the rows are deleted
     */
    private void follow(
            Table parent, @Nullable List<String> assigned, List<Hop> path, boolean byUpdate, List<String> statements) {
        for (Table child : path.size() < MAX_DEPTH ? schema.tables().values() : List.<Table>of()) {
            for (Table.ForeignKey key : child.foreignKeys()) {
                boolean reaches = assigned == null
                        ? key.cascadesDelete() || key.setOnDelete()
                        : key.setOnUpdate() && !Collections.disjoint(assigned, key.referenced());
                if (!key.parent().equals(parent.name()) || !reaches) {
                    continue;
                }
                List<Hop> longer = Stream.concat(path.stream(), Stream.of(new Hop(child, key)))
                        .toList();
                boolean deletes = assigned == null && key.cascadesDelete();
                ChangeLog log = logs.get(child.name());
                if (log != null) {
                    boolean rekeys = deletes || !Collections.disjoint(log.referenced(), columns(child, key.columns()));
                    statements.add(logAtEnd(log, rekeys, longer, byUpdate));
                }
                if (statements.size() > MAX_PATHS) {
                    throw new RebalanceException(
                            "A change can cascade into table %s along more than %d paths of foreign keys."
                                    .formatted(child.name(), MAX_PATHS),
                            "Take ON DELETE or ON UPDATE off the foreign keys that form cycles, for the time of the rebalance.");
                }
                follow(child, deletes ? null : key.columns(), longer, byUpdate, statements);
            }
        }
    }

    private String logAtEnd(ChangeLog log, boolean rekeys, List<Hop> path, boolean byUpdate) {
        List<String> from = new ArrayList<>();
        List<String> conditions = new ArrayList<>();
        for (int i = 0; i < path.size(); i++) {
            Hop hop = path.get(i);
            from.add(schema.dialect().quote(hop.child().storedName()) + " t" + i);
            List<Column> columns = columns(hop.child(), hop.key().columns());
            for (int j = 0; j < columns.size(); j++) {
                String own = "t" + i + "." + quote(columns.get(j));
                String parents = (i == 0 ? "old" : "t" + (i - 1)) + "."
                        + schema.dialect().quote(hop.key().referenced().get(j));
                conditions.add(Timestamps.is(columns.get(j)) ? Timestamps.equal(own, parents) : own + " = " + parents);
            }
        }
        Table.ForeignKey first = path.get(0).key();
        String statement = log.insert(
                        "t" + (path.size() - 1) + ".",
                        String.valueOf(rekeys),
                        String.join(", ", from),
                        String.join(" and ", conditions))
                + " for share";
        List<Column> referenced = columns(schema.table(first.parent()), first.referenced());
        return byUpdate ? "if " + changed(referenced) + " then " + statement + "; end if" : statement;
    }

    // By bytes, as a cascade follows a change of letter case too.
    private String changed(List<Column> columns) {
        return columns.stream()
                .map(column -> " and " + exact("old.", column) + " <=> " + exact("new.", column))
                .collect(joining("", "(not (true", "))"));
    }

    private String exact(String row, Column column) {
        String value = row + quote(column);
        return Timestamps.is(column) ? Timestamps.seconds(value) : "cast(" + value + " as binary)";
    }

    private void add(List<String> ddl, String when, Table table, List<String> statements) {
        if (!statements.isEmpty()) {
            ddl.add("create trigger if not exists %s%d %s on %s for each row begin %s; end"
                    .formatted(
                            ChangeLog.PREFIX,
                            ddl.size(),
                            when,
                            schema.dialect().quote(table.storedName()),
                            String.join("; ", statements)));
        }
    }

    private static List<Column> columns(Table table, List<String> names) {
        return names.stream().map(name -> table.column(name).orElseThrow()).toList();
    }

    private String quote(Column column) {
        return schema.dialect().quote(column.storedName());
    }
}
