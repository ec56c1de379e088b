package dev.snowshard.boot.internal.entity;

import org.hibernate.event.spi.PersistContext;
import org.hibernate.event.spi.PersistEvent;
import org.hibernate.event.spi.PersistEventListener;
import org.hibernate.proxy.HibernateProxy;

/** Hibernate gives a new entity its id before it cascades to a new parent, but the parent's id may be the entity's key. */
record ParentFirst(SlotIdSource ids) implements PersistEventListener {

    @Override
    public void onPersist(PersistEvent event) {
        Object entity = event.getObject();
        KeyAttribute key = HibernateProxy.extractLazyInitializer(entity) != null
                ? null
                : ids.keyOf(event.getSession().getEntityPersister(event.getEntityName(), entity));
        Object parent = key == null ? null : key.cascadedParent(entity);
        if (parent != null && !event.getSession().contains(parent)) {
            event.getSession().persist(parent);
        }
    }

    @Override
    public void onPersist(PersistEvent event, PersistContext context) {
        onPersist(event);
    }
}
