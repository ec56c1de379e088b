package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.catalog.Table;
import dev.snowshard.sharding.internal.dialect.Trait;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.plan.Plan;
import dev.snowshard.sharding.internal.plan.Spread;
import dev.snowshard.sharding.internal.plan.SqlText;
import dev.snowshard.sharding.internal.plan.Value;
import dev.snowshard.sharding.internal.syntax.Expr;
import dev.snowshard.sharding.internal.syntax.Name;
import dev.snowshard.sharding.internal.syntax.Refusal;
import dev.snowshard.sharding.internal.syntax.Statement;
import dev.snowshard.sharding.internal.syntax.Tokens;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Plans an INSERT or a REPLACE. */
final class InsertPlanner {

    private final StatementAnalysis analysis;
    private final StatementText statement;
    private final Catalog catalog;
    private final Statement.Insert insert;
    private final String table;

    InsertPlanner(StatementAnalysis analysis, Statement.Insert insert) {
        this.analysis = analysis;
        this.insert = insert;
        statement = analysis.statement();
        catalog = analysis.catalog();
        table = analysis.tableName(insert.table());
    }

    Plan plan() {
        if (insert.source() != null) {
            analysis.query(insert.source(), null, null);
        }
        insert.rows().forEach(row -> analysis.subqueries(row.operands(), Scope.empty(null), null));
        analysis.subqueries(
                insert.onDuplicate().stream().map(Statement.Assignment::value).toList(), Scope.empty(null), null);
        Plan unsharded = PlacementRules.unshardedWrite(
                analysis, Set.of(table), statement.tokens().contain("limit"));
        Plan plan = unsharded != null ? unsharded : sharded();
        return catalog.hasRule(table) ? withoutCounters(plan) : plan;
    }

    private Plan sharded() {
        List<Expr.Row> rows = insert.rows();
        if (rows.isEmpty() || !analysis.conditions().proof().uses().isEmpty()) {
            throw new Refusal(
                    "the new rows' keys, or the rows that it reads, cannot be located before it runs",
                    "Read the rows first, then insert them with VALUES");
        }
        Tokens tokens = statement.tokens();
        boolean upserts = tokens.verb().equals("replace")
                || tokens.contain("ignore")
                || !insert.onDuplicate().isEmpty();
        if (upserts) {
            checkUpsert();
        }
        if (rows.size() > 1) {
            PlacementRules.checkAcrossShards(analysis);
        }
        List<SlotColumn> slotColumns = catalog.slotColumns(table);
        boolean adjustsValues = statement.has(Trait.ADJUSTS_VALUES)
                && (tokens.contain("ignore") || !tokens.dialect().strict() || tokens.setVariable());
        List<String> columns = columns();
        return new Plan.InsertRows(
                upserts ? Spread.PARTS : Spread.NEW_ROWS,
                slotColumns,
                slotColumns.stream()
                        .filter(_ -> adjustsValues)
                        .flatMap(column -> catalog.schema().table(table).column(column.name()).stream())
                        .toList(),
                SqlText.of(tokens.sql()),
                statement.copy(0, rows.getFirst().span().start()).build(),
                rows.stream()
                        .map(row -> new Plan.NewRow(
                                slotColumns.stream()
                                        .map(column -> given(row, columns, column.name(), "decides a new row's shard"))
                                        .toList(),
                                statement.copy(row).build()))
                        .toList(),
                statement
                        .copy(rows.getLast().span().end(), tokens.sql().length())
                        .build());
    }

    /** Each shard has its own AUTO_INCREMENT counter, so a table that still has one must never be left to it. */
    private Plan withoutCounters(Plan plan) {
        Optional<Column> counted = catalog.schema().table(table).columns().stream()
                .filter(Column::identity)
                .findFirst();
        if (counted.isEmpty()) {
            return plan;
        }
        String column = counted.get().name();
        String why = "would be counted up on each shard by itself";
        List<String> columns = columns();
        List<Value> values = insert.rows().stream()
                .map(row -> given(row, columns, column, why))
                .toList();
        var refuse = new Plan.Refuse(Set.of(table), column + " " + why, "Give it a value, as @SnowflakeId does");
        return values.isEmpty() ? refuse : new Plan.Require(Plan.Need.OWN_NUMBER, values, refuse, plan);
    }

    private void checkUpsert() {
        String key = catalog.slotColumns(table).getFirst().name();
        List<String> primaryKey = catalog.schema().table(table).primaryKey();
        if (!primaryKey.isEmpty()
                && !primaryKey.contains(key)
                && catalog.slotColumns(table).size() == 1) {
            throw new Refusal(
                    "the row with the same primary key can be on another shard, where an upsert would miss it",
                    "Look the row up, then insert or update it");
        }
        for (Statement.Assignment assignment : insert.onDuplicate()) {
            String column = assignment.column().name().key();
            if (catalog.slotColumn(table, column) != null && !keepsValue(column, statement.shape(assignment.value()))) {
                throw new Refusal(
                        "the upsert can change " + column + ", which decides the shard that a row is on",
                        "Leave it out of ON DUPLICATE KEY UPDATE, or look the row up, then insert or update it");
            }
        }
    }

    /** Whether it assigns the column's own value, or the new row's where only an equal one makes a duplicate. */
    private boolean keepsValue(String column, String value) {
        Table stored = catalog.schema().table(table);
        boolean identifies = stored.uniques().isEmpty() && stored.primaryKey().contains(column);
        // Where the new row's columns have other names, the key's name may stand for any of them.
        return value.equals(table + " . " + column)
                || (!insert.renamesColumns()
                        && (value.equals(column)
                                || (identifies
                                        && (value.equals("values ( " + column + " )")
                                                || value.matches("\\w+ \\. " + Pattern.quote(column))))));
    }

    private List<String> columns() {
        return insert.columns().isEmpty()
                ? catalog.schema().table(table).visibleColumnNames()
                : insert.columns().stream().map(Name::key).toList();
    }

    private static Value given(Expr.Row row, List<String> columns, String column, String role) {
        if (columns.size() != row.operands().size()) {
            throw new Refusal(
                    "it gives %d values for %d columns".formatted(row.operands().size(), columns.size()),
                    "List the columns, with one value for each");
        }
        int position = columns.indexOf(column);
        Value value = position < 0 ? null : StatementText.valueOf(row.operands().get(position));
        if (value == null) {
            throw new Refusal(column + " " + role + ", and is not given as a plain value", "Bind it as a parameter");
        }
        return value;
    }
}
