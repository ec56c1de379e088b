package dev.snowshard.sharding.internal.startup;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.catalog.Table;
import dev.snowshard.sharding.internal.placement.KeyType;
import dev.snowshard.sharding.internal.placement.Names;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.planner.FunctionCalls;
import dev.snowshard.sharding.internal.planner.StoredPrograms;
import dev.snowshard.sharding.internal.planner.TriggerProof;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Refuses a schema that promises something which one shard cannot keep by itself. */
final class SchemaCheck {
    private final String shard;
    private final Schema schema;
    private final Map<String, TableRule> rules;

    SchemaCheck(String shard, Schema schema, Map<String, TableRule> rules) {
        this.shard = shard;
        this.schema = schema;
        this.rules = rules;
    }

    void run(Schema home) {
        rules.values().forEach(this::checkTable);
        rules.keySet().forEach(table -> checkAlike(schema.table(table), home.table(table)));
        schema.tables().values().forEach(table -> table.foreignKeys().forEach(key -> checkForeignKey(table, key)));
        var proof = new TriggerProof(schema, rules);
        StoredPrograms.tablesUsed(schema).forEach((program, used) -> checkProgram(program, used, proof));
    }

    private void checkTable(TableRule rule) {
        Table table = schema.tables().get(rule.table());
        if (table == null) {
            throw new StartRefusedException(
                    "Shard %s has no table %s.".formatted(shard, rule.table()),
                    "Create the schema on every shard: ddl-auto, Flyway, Liquibase and schema.sql all do.");
        }
        if (!table.transactional()) {
            throw new StartRefusedException(
                    "On shard %s, table %s has an engine that cannot roll back, so a write could reach only some of its shards."
                            .formatted(shard, rule.table()),
                    "Run: alter table " + rule.table() + " engine = InnoDB");
        }
        if (!rule.sharded()) {
            table.columns().forEach(column -> checkCopied(table, column));
            return;
        }
        checkKey(rule, table);
        for (Table.Unique unique : table.uniques()) {
            rule.checkUnique("Unique constraint " + unique.name(), unique.columns());
        }
        if (table.primaryKey().size() > 1) {
            rule.checkUnique("The primary key", table.primaryKey());
        }
    }

    // Rows are merged by position and by their texts' weights.
    private void checkAlike(Table table, Table atHome) {
        if (!table.columnShapes().equals(atHome.columnShapes())) {
            throw new StartRefusedException(
                    "Table %s has the columns %s on shard %s, but %s on the home shard."
                            .formatted(table.name(), table.columnShapes(), shard, atHome.columnShapes()),
                    "Give it the same columns, in the same order and with the same collations, on every shard.");
        }
    }

    void checkKey(TableRule rule, Table table) {
        for (String name :
                Stream.of(rule.key(), rule.id()).filter(Objects::nonNull).toList()) {
            Column column = table.column(name)
                    .orElseThrow(() -> new StartRefusedException(
                            "On shard %s, table %s has no column %s.".formatted(shard, table.name(), name),
                            Names.suggestion(name, table.columnNames())));
            String key = "On shard %s, key %s.%s".formatted(shard, table.name(), name);
            if (column.keyType() == null || column.computed()) {
                throw new StartRefusedException(
                        key + (column.computed() ? " is a generated column." : " has type " + column.type() + "."),
                        "Choose a plain column that holds whole numbers, text or UUIDs.");
            }
            if (rule.strategyOf(name) == Strategy.MODULO && column.keyType() != KeyType.INTEGER) {
                throw new StartRefusedException(
                        key + " has type " + column.type() + ", and modulo needs whole numbers.",
                        "Use 'strategy: ring'.");
            }
            if (column.foldsText()) {
                throw new StartRefusedException(
                        "%s compares text by %s, under which 'Ann' can equal 'ann', yet the two would be placed on different shards."
                                .formatted(key, Objects.toString(column.collation(), column.type())),
                        "Give the column a binary collation, as in @Column(columnDefinition = \"varchar(255) collate "
                                + "utf8mb4_bin\"), and store the text in one letter case if case must not matter.");
            }
        }
    }

    private void checkCopied(Table table, Column column) {
        FunctionCalls.unsafeForCopies(column.filledBy(), schema).ifPresent(function -> {
            throw new StartRefusedException(
                    "On shard %s, column %s.%s is filled by %s, which would differ between the copies of a broadcast table."
                            .formatted(shard, table.name(), column.name(), function),
                    "Remove that DEFAULT or ON UPDATE, and set the value in Java, as @CreationTimestamp does.");
        });
    }

    private void checkForeignKey(Table table, Table.ForeignKey key) {
        TableRule rule = rules.get(table.name());
        String named = "On shard %s, foreign key %s from %s%s to %s"
                .formatted(shard, key.name(), table.name(), key.columns(), key.parent());
        if (!TableRule.together(rule, key.columns(), rules.get(key.parent()), key.referenced())) {
            throw new StartRefusedException(
                    named + " cannot be enforced, because the row it refers to can be on another shard."
                            + TableRule.whyApart(rule, key.columns(), rules.get(key.parent())),
                    "Drop it on each shard that has it (alter table %s drop constraint %s), or make it a key over columns that place the rows of both tables alike."
                            .formatted(table.name(), key.name()));
        }
        TableRule parent = rules.get(key.parent());
        // A sharded parent's key never changes, so its ON UPDATE never fires.
        boolean rewrites = key.setOnDelete() || (key.setOnUpdate() && (parent == null || !parent.sharded()));
        if (rule != null && rewrites && key.columns().stream().anyMatch(column -> rule.strategyOf(column) != null)) {
            throw new StartRefusedException(
                    named + " can rewrite the column that decides a row's shard.",
                    "Declare it without ON UPDATE CASCADE and without SET NULL.");
        }
    }

    private void checkProgram(Schema.Program program, Set<String> used, TriggerProof proof) {
        if (program.table() != null) {
            proof.faultOf(program).ifPresent(fault -> {
                throw new StartRefusedException("On shard %s, %s.".formatted(shard, fault), TriggerProof.FIX + ".");
            });
        } else if (program.kind().equals("event") && used.stream().anyMatch(rules::containsKey)) {
            throw new StartRefusedException(
                    "On shard %s, event %s uses %s from inside one shard, where nothing routes it and no rebalance can hold it back."
                            .formatted(shard, program.name(), new TreeSet<>(used)),
                    "Drop the event, and run its statements from the application, as a @Scheduled method can.");
        }
    }
}
