package dev.snowshard.boot.internal.latest;

import dev.snowshard.sharding.internal.ShardedDataSource;
import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.connection.Dialects;
import dev.snowshard.sharding.internal.placement.KeyType;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.refusal.StartRefusedException;
import jakarta.persistence.EntityManager;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.hibernate.FlushMode;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The lists of one persistence unit on shards: which tables have them, and when a reader may go by them. */
final class ListCache implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger("dev.snowshard.latest");

    private final ShardedDataSource source;
    private final List<ListedTable> tables;
    private final IdLists lists;
    private final ListWriteListener writes;

    ListCache(
            ShardedDataSource source,
            SessionFactoryImplementor factory,
            List<ListedTable> declared,
            GuardedRedis.Script script) {
        this.source = source;
        tables = declared.stream().filter(table -> routedById(table, source)).toList();

        var redis = new GuardedRedis(script);
        redis.connect();
        lists = new IdLists(redis, source.clusterId(), System.nanoTime());
        writes = new ListWriteListener(tables, lists);
        writes.listenTo(factory);
    }

    private static boolean routedById(ListedTable table, ShardedDataSource source) {
        TableRule rule = source.topology().rules().get(table.tableName());
        boolean routed = rule != null && rule.strategyOf(table.idName()) != null;
        if (!routed) {
            LOG.warn(
                    "The ids of table {} do not tell their rows' shards, so a list of them would spare no shard."
                            + " Its latest rows come from the shards, and not through Redis.",
                    table.tableName());
        }
        return routed;
    }

    /** Refuses text that the shards take as equal and Redis does not: a new row would go on one spelling's list only. */
    static void checkCollation(ListedTable table, ShardedDataSource source) {
        if (table.type() != KeyType.TEXT) {
            return;
        }
        source.topology();
        try (Connection connection = source.homeDirectly().getConnection()) {
            if (Schema.read(connection, Dialects.of(source.home(), connection))
                    .table(table.tableName())
                    .column(table.columnName())
                    .filter(Column::foldsText)
                    .isPresent()) {
                throw new StartRefusedException(
                        "The latest rows of %s are listed by %s, whose collation takes 'Ann' and 'ann' as equal, while each would have its own list."
                                .formatted(table.tableName(), table.columnName()),
                        "Give the column a binary collation, such as utf8mb4_bin, or list by an id.");
            }
        } catch (SQLException e) {
            throw new StartRefusedException(
                    "The columns of table " + table.tableName() + " cannot be read: " + e.getMessage(),
                    "Correct that, then start again.",
                    e);
        }
    }

    /** @param current the caller's EntityManager, if it has one */
    ListedIds read(ListedTable table, Object value, @Nullable Long before, int count, @Nullable EntityManager current) {
        if (!tables.contains(table) || ListedTable.padded(value)) {
            return ListedIds.UNKNOWN;
        }
        String list = table.listOf(value);
        if (current != null && hasOwnRows(current.unwrap(SessionImplementor.class), list)) {
            return ListedIds.UNKNOWN;
        }
        return lists.read(list, table.length(), before, count, () -> table.newestIds(value, source));
    }

    private boolean hasOwnRows(SessionImplementor session, String list) {
        // As a query would.
        if (session.isTransactionInProgress()
                && !session.getHibernateFlushMode().lessThan(FlushMode.AUTO)) {
            session.flush();
        }
        return writes.owes(session, list);
    }

    @Override
    public void close() {
        lists.close();
    }
}
