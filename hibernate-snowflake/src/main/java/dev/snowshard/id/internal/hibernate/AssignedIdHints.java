package dev.snowshard.id.internal.hibernate;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.hibernate.PersistentObjectException;
import org.hibernate.StaleObjectStateException;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.event.service.spi.EventListenerGroup;
import org.hibernate.event.service.spi.EventListenerRegistry;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.MergeContext;
import org.hibernate.event.spi.MergeEvent;
import org.hibernate.event.spi.MergeEventListener;
import org.hibernate.event.spi.PersistContext;
import org.hibernate.event.spi.PersistEvent;
import org.hibernate.event.spi.PersistEventListener;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Hibernate takes a new entity with an id for a detached or a deleted one, and refuses it before any generator runs.
 * This adds the other cause, and its fix, to those refusals, keeping their types.
 */
final class AssignedIdHints implements PersistEventListener, MergeEventListener {
    private static final String HINT =
            ". If the entity is new, leave its id unset, or keep the id with @SnowflakeId(allowAssigned = true).";

    private final SessionFactoryImplementor factory;
    private final List<PersistEventListener> persists = new ArrayList<>();
    private final List<MergeEventListener> merges = new ArrayList<>();

    private AssignedIdHints(SessionFactoryImplementor factory) {
        this.factory = factory;
    }

    /** Call it once the factory is built, when every integrator has added its listeners. */
    static void addTo(SessionFactoryImplementor factory) {
        var hints = new AssignedIdHints(factory);
        EventListenerRegistry registry = factory.getEventEngine().getListenerRegistry();
        wrap(registry.getEventListenerGroup(EventType.PERSIST), hints.persists, hints);
        wrap(registry.getEventListenerGroup(EventType.MERGE), hints.merges, hints);
    }

    private static <T> void wrap(EventListenerGroup<T> group, List<T> wrapped, T wrapper) {
        group.fireEventOnEachListener(wrapped, (listener, list) -> list.add(listener));
        group.clearListeners();
        group.appendListener(wrapper);
    }

    @Override
    public void onPersist(PersistEvent event) {
        persist(event, listener -> listener.onPersist(event));
    }

    @Override
    public void onPersist(PersistEvent event, PersistContext context) {
        persist(event, listener -> listener.onPersist(event, context));
    }

    @Override
    public void onMerge(MergeEvent event) {
        merge(listener -> listener.onMerge(event));
    }

    @Override
    public void onMerge(MergeEvent event, MergeContext context) {
        merge(listener -> listener.onMerge(event, context));
    }

    private void persist(PersistEvent event, Consumer<PersistEventListener> call) {
        try {
            persists.forEach(call);
        } catch (PersistentObjectException e) {
            String name = event.getObject().getClass().getName();
            // A cascade passes through here once for each owner.
            if (!String.valueOf(e.getMessage()).endsWith(name) || refusingAssignedIds(name) == null) {
                throw e;
            }
            throw new PersistentObjectException(e.getMessage() + HINT);
        }
    }

    private void merge(Consumer<MergeEventListener> call) {
        try {
            merges.forEach(call);
        } catch (StaleObjectStateException e) {
            EntityPersister entity = refusingAssignedIds(e.getEntityName());
            // With a version, this is an ordinary conflict.
            throw entity == null || entity.isVersioned() || e instanceof NoSuchRow ? e : new NoSuchRow(e);
        }
    }

    private @Nullable EntityPersister refusingAssignedIds(String entityName) {
        EntityPersister entity = factory.getMappingMetamodel().findEntityDescriptor(entityName);
        return entity != null
                        && entity.getGenerator() instanceof SnowflakeIdGenerator ids
                        && !ids.allowAssignedIdentifiers()
                ? entity
                : null;
    }

    private static final class NoSuchRow extends StaleObjectStateException {
        private static final long serialVersionUID = 1;

        NoSuchRow(StaleObjectStateException original) {
            super(original.getEntityName(), original.getIdentifier());
        }

        @Override
        public String getMessage() {
            return super.getMessage() + HINT;
        }
    }
}
