package dev.snowshard.sharding.sql;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.catalog.Table;
import dev.snowshard.sharding.internal.placement.KeyType;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.AssignmentContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.AssignmentValueContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.AssignmentValuesContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.DerivedColumnsContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.InsertIdentifierContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.OnDuplicateKeyClauseContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ReplaceContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.SelectContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.SetAssignmentsClauseContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.TableNameContext;
import org.jspecify.annotations.Nullable;

/** Plans an INSERT or a REPLACE. */
final class InsertPlanner {
    private final Analysis analysis;
    private final Parsed statement;
    private final Catalog catalog;

    InsertPlanner(Analysis analysis) {
        this.analysis = analysis;
        statement = analysis.statement();
        catalog = analysis.catalog();
    }

    Plan plan(ParserRuleContext insert) {
        String table = analysis.tableName(insert.getRuleContext(TableNameContext.class, 0));
        Plan plan = plan(insert, table);
        return catalog.hasRule(table) ? withoutCounters(insert, table, plan) : plan;
    }

    private Plan plan(ParserRuleContext insert, String table) {
        Set<String> read = readSources(insert);
        Plan unsharded = Mixing.unshardedWrite(
                analysis, Set.of(table), statement.tokens().contain("limit"));
        if (unsharded != null) {
            return unsharded;
        }
        List<ParserRuleContext> rows = rows(insert);
        if (rows.isEmpty() || !read.isEmpty()) {
            throw new Refusal(
                    "the new rows' keys, or the rows that it reads, cannot be located before it runs",
                    "Read the rows first, then insert them with VALUES");
        }
        List<SlotColumn> slotColumns = catalog.slotColumns(table);
        boolean upserts = insert instanceof ReplaceContext
                || statement.tokens().contain("ignore")
                || statement.tokens().contain("on", "duplicate");
        if (upserts) {
            checkUpsert(insert.getRuleContext(OnDuplicateKeyClauseContext.class, 0), table);
        }
        if (rows.size() > 1) {
            analysis.checkAcrossShards();
        }
        List<String> columns = columns(insert, table);
        return new InsertPlan(
                catalog,
                slotColumns,
                statement.tokens().sql(),
                statement.copy(0, Parsed.start(rows.get(0))),
                rows.stream()
                        .map(row -> new InsertPlan.Row(
                                slotColumns.stream()
                                        .map(column -> given(row, columns, column.name(), "decides a new row's shard"))
                                        .toList(),
                                statement.copy(row)))
                        .toList(),
                statement.copy(
                        Parsed.end(rows.get(rows.size() - 1)),
                        statement.tokens().sql().length()),
                upserts ? Route.Spread.PARTS : Route.Spread.NEW_ROWS,
                adjustsValues(statement.tokens()));
    }

    private static boolean adjustsValues(Tokens tokens) {
        return !tokens.dialect().h2()
                && (tokens.contain("ignore") || !tokens.dialect().strict() || tokens.setVariable());
    }

    /** Each shard has its own AUTO_INCREMENT counter, so a table that still has one must never be left to it. */
    private Plan withoutCounters(ParserRuleContext insert, String table, Plan plan) {
        Optional<Column> counted = catalog.schema().table(table).columns().stream()
                .filter(Column::identity)
                .findFirst();
        if (counted.isEmpty()) {
            return plan;
        }
        String column = counted.get().name();
        String why = "would be counted up on each shard by itself";
        List<String> columns = columns(insert, table);
        List<Value> values = rows(insert).stream()
                .map(row -> given(row, columns, column, why))
                .toList();
        return parameters -> {
            if (values.isEmpty()
                    || values.stream()
                            .map(value -> Objects.requireNonNullElse(value.of(parameters), 0))
                            .anyMatch(value -> Long.valueOf(0).equals(KeyType.INTEGER.keyOf(value)))) {
                throw new Refusal(column + " " + why, "Give it a value, as @SnowflakeId does").on(Set.of(table));
            }
            return plan.route(parameters);
        };
    }

    /** Reads the statement's queries, and gives the sharded tables in them. */
    private Set<String> readSources(ParserRuleContext insert) {
        for (SelectContext select : Trees.find(insert, SelectContext.class)) {
            if (select.selectWithInto() != null) {
                throw Refusal.selectInto();
            }
            analysis.query(
                    select.queryExpression() != null
                            ? select.queryExpression()
                            : Trees.query(select.queryExpressionParens()),
                    null,
                    null);
        }
        for (AssignmentValueContext value : Trees.find(insert, AssignmentValueContext.class)) {
            analysis.subqueries(value, Scope.empty(null), null);
        }
        return analysis.colocation().tables(-1);
    }

    private void checkUpsert(@Nullable OnDuplicateKeyClauseContext upsert, String table) {
        String key = catalog.slotColumns(table).get(0).name();
        List<String> primaryKey = catalog.schema().table(table).primaryKey();
        if (!primaryKey.isEmpty()
                && !primaryKey.contains(key)
                && catalog.slotColumns(table).size() == 1) {
            throw new Refusal(
                    "the row with the same primary key can be on another shard, where an upsert would miss it",
                    "Look the row up, then insert or update it");
        }
        for (AssignmentContext assignment : upsert == null ? List.<AssignmentContext>of() : upsert.assignment()) {
            String column = statement.columnName(assignment.columnRef());
            if (catalog.slotColumn(table, column) != null
                    && !keepsValue(assignment, catalog.schema().table(table))) {
                throw new Refusal(
                        "the upsert can change " + column + ", which decides the shard that a row is on",
                        "Leave it out of ON DUPLICATE KEY UPDATE, or look the row up, then insert or update it");
            }
        }
    }

    /** Whether it assigns the column's own value, or the new row's where only an equal one makes a duplicate. */
    private boolean keepsValue(AssignmentContext assignment, Table table) {
        String column = statement.columnName(assignment.columnRef());
        String value = statement.shape(assignment.assignmentValue());
        boolean identifies = table.uniques().isEmpty() && table.primaryKey().contains(column);
        if (!Trees.find(statement.root(), DerivedColumnsContext.class).isEmpty()) {
            // The new row's columns have other names, so the key's name may stand for any of them.
            return value.equals(table.name() + " . " + column);
        }
        return value.equals(column)
                || value.equals(table.name() + " . " + column)
                || (identifies
                        && (value.equals("values ( " + column + " )")
                                || value.matches("\\w+ \\. " + Pattern.quote(column))));
    }

    /** The rows of VALUES, or the one of SET. */
    private static List<ParserRuleContext> rows(ParserRuleContext insert) {
        ParserRuleContext set = insert.getRuleContext(SetAssignmentsClauseContext.class, 0);
        if (set != null) {
            return List.of(set);
        }
        return Trees.find(insert, AssignmentValuesContext.class).stream()
                .filter(row -> insert.equals(row.getParent().getParent()))
                .map(ParserRuleContext.class::cast)
                .toList();
    }

    private List<String> columns(ParserRuleContext insert, String table) {
        SetAssignmentsClauseContext set = insert.getRuleContext(SetAssignmentsClauseContext.class, 0);
        List<String> listed = (set != null
                        ? set.assignment().stream().map(AssignmentContext::columnRef)
                        : Trees.find(insert, InsertIdentifierContext.class).stream()
                                .map(InsertIdentifierContext::columnRef))
                .map(column -> column == null ? "" : statement.columnName(column))
                .toList();
        return listed.isEmpty() ? catalog.schema().table(table).visibleColumnNames() : listed;
    }

    private Value given(ParserRuleContext row, List<String> columns, String column, String role) {
        List<AssignmentValueContext> values = Trees.find(row, AssignmentValueContext.class);
        if (columns.size() != values.size()) {
            throw new Refusal(
                    "it gives %d values for %d columns".formatted(values.size(), columns.size()),
                    "List the columns, with one value for each");
        }
        int position = columns.indexOf(column);
        Value value = position < 0 ? null : Value.read(statement, values.get(position));
        if (value == null) {
            throw new Refusal(column + " " + role + ", and is not given as a plain value", "Bind it as a parameter");
        }
        return value;
    }
}
