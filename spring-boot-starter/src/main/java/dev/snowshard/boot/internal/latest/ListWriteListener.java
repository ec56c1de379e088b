package dev.snowshard.boot.internal.latest;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.event.spi.AbstractDatabaseOperationEvent;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.PostInsertEvent;
import org.hibernate.event.spi.PostInsertEventListener;
import org.hibernate.event.spi.PostUpdateEvent;
import org.hibernate.event.spi.PostUpdateEventListener;
import org.hibernate.event.spi.PostUpsertEvent;
import org.hibernate.event.spi.PostUpsertEventListener;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.resource.transaction.spi.TransactionCoordinator;
import org.jspecify.annotations.Nullable;

/**
 * Puts the rows that Hibernate writes on their lists. It takes none off: a late removal could undo another
 * transaction's add, while an id too many only costs a look.
 */
final class ListWriteListener implements PostInsertEventListener, PostUpdateEventListener, PostUpsertEventListener {
    private final List<ListedTable> tables;
    private final IdLists lists;

    // Weak, as a session may be dropped without ending its transaction.
    private final Map<TransactionCoordinator, PendingIds> pending = Collections.synchronizedMap(new WeakHashMap<>());

    ListWriteListener(List<ListedTable> tables, IdLists lists) {
        this.tables = tables;
        this.lists = lists;
    }

    void listenTo(SessionFactoryImplementor factory) {
        factory.getEventListenerRegistry().appendListeners(EventType.POST_INSERT, this);
        factory.getEventListenerRegistry().appendListeners(EventType.POST_UPDATE, this);
        factory.getEventListenerRegistry().appendListeners(EventType.POST_UPSERT, this);
    }

    /** Whether the session's transaction has written a row that this list may not have yet. */
    boolean owes(SharedSessionContractImplementor session, String list) {
        PendingIds ids = pending.get(session.getTransactionCoordinator());
        return ids != null && ids.owes(list);
    }

    @Override
    public void onPostInsert(PostInsertEvent event) {
        written(event, event.getState(), table -> true);
    }

    @Override
    public void onPostUpsert(PostUpsertEvent event) {
        written(event, event.getState(), table -> true);
    }

    @Override
    public void onPostUpdate(PostUpdateEvent event) {
        written(event, event.getState(), table -> mayChange(table, event));
    }

    private static boolean mayChange(ListedTable table, PostUpdateEvent event) {
        EntityPersister entity = event.getPersister();
        int[] dirty = event.getDirtyProperties();
        // With no version, an update of all columns can put back a value that another transaction has changed.
        return table.column().isUpdateable()
                && (dirty == null
                        || !(entity.isVersioned() || entity.isDynamicUpdate())
                        || IntStream.of(dirty)
                                .anyMatch(at -> at == table.attribute().getStateArrayPosition()));
    }

    private void written(
            AbstractDatabaseOperationEvent event, @Nullable Object[] state, Predicate<ListedTable> affected) {
        for (ListedTable table : tables) {
            if (table.entity().isSubclassEntityName(event.getPersister().getEntityName()) && affected.test(table)) {
                Object value = table.valueIn(state, event.getSession());
                if (value != null) {
                    add(event.getSession().getTransactionCoordinator(), table, value, (Long) event.getId());
                }
            }
        }
    }

    private void add(TransactionCoordinator transaction, ListedTable table, Object value, long id) {
        if (!transaction.isTransactionActive()) {
            lists.add(List.of(new IdLists.Addition(table.listOf(value), table.length(), List.of(id))));
            return;
        }
        PendingIds ids = pending.get(transaction);
        if (ids == null || ids.ended()) {
            ids = new PendingIds(lists);
            pending.put(transaction, ids);
            transaction.getLocalSynchronizations().registerSynchronization(ids);
        }
        ids.add(table.listOf(value), table.length(), id);
    }
}
