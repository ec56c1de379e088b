package dev.snowshard.sharding.internal.catalog;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.placement.KeyType;
import dev.snowshard.sharding.internal.placement.Names;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables and stored programs of one shard.
 *
 * @param tables by name, in lower case
 */
public record Schema(Dialect dialect, Map<String, Table> tables, List<Program> programs) {

    /**
     * A view, function, procedure, trigger or event: SQL that runs inside a shard, where no router sees it.
     *
     * @param table the table that fires a trigger
     * @param body with or without its CREATE clause; null where the account may not read it
     */
    public record Program(
            String kind,
            String name,
            @Nullable String table,
            @Nullable String body) {}

    public static Schema read(Connection connection, Dialect dialect) throws SQLException {
        return new SchemaReader(connection, dialect).read();
    }

    /** A table that is known to exist. */
    public Table table(String name) {
        return requireNonNull(tables.get(name), name);
    }

    /** The columns that give a sharded table's slots: the key, then the id where it carries the slot. */
    public List<SlotColumn> slotColumns(TableRule rule) {
        return Stream.of(rule.key(), rule.id())
                .flatMap(name -> table(rule.table()).column(name).stream())
                .map(column -> new SlotColumn(
                        rule.table(),
                        column.name(),
                        requireNonNull(rule.strategyOf(column.name())),
                        requireNonNull(column.keyType())))
                .toList();
    }

    /** Whether it has the rule's table, with columns that can give the slots. */
    public boolean fits(TableRule rule) {
        Table table = tables.get(rule.table());
        return table != null
                && Stream.of(rule.key(), rule.id())
                        .filter(Objects::nonNull)
                        .allMatch(name -> table.column(name)
                                .map(Column::keyType)
                                .filter(type -> type == KeyType.INTEGER || rule.strategyOf(name) == Strategy.RING)
                                .isPresent());
    }

    /** A rule with its table and key spelled as here, where both exist. */
    public Optional<TableRule> resolve(TableRule rule) {
        try {
            return Names.find(rule.table(), tables.keySet())
                    .map(this::table)
                    .map(table -> rule.resolved(table.name(), table.columnNames(), table.primaryKey())
                            .withId(rule.id()));
        } catch (StartRefusedException noSuchKey) {
            return Optional.empty();
        }
    }
}
