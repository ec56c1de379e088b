package dev.snowshard.boot.internal.entity;

import java.util.concurrent.atomic.AtomicReference;
import org.hibernate.engine.spi.CascadingActions;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.metamodel.mapping.SelectableMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.descriptor.java.JavaType;
import org.jspecify.annotations.Nullable;

/** The attribute that fills an entity's key column: a plain field, a to-one, or an embedded value. */
record KeyAttribute(AttributeMapping attribute, SelectableMapping column) {

    static KeyAttribute of(EntityPersister entity, String key) {
        for (int i = 0; i < entity.getNumberOfAttributeMappings(); i++) {
            AttributeMapping attribute = entity.getAttributeMapping(i);
            for (int j = 0; !attribute.isPluralAttributeMapping() && j < attribute.getJdbcTypeCount(); j++) {
                SelectableMapping column = attribute.getSelectable(j);
                if (column.isInsertable()
                        && column.getSelectionExpression()
                                .replaceAll("[`\"]", "")
                                .equalsIgnoreCase(key)) {
                    return new KeyAttribute(attribute, column);
                }
            }
        }
        throw new IllegalStateException("No attribute of " + entity.getEntityName() + " inserts " + key);
    }

    String name() {
        return attribute.getAttributeName();
    }

    /** The value as the INSERT will bind it, after any converter. */
    @Nullable
    Object columnValue(Object entity, SharedSessionContractImplementor session) {
        Object owned = attribute.getValue(entity);
        if (owned == null) {
            return null;
        }
        var found = new AtomicReference<@Nullable Object>();
        attribute.decompose(
                owned,
                (index, value, selectable) -> {
                    if (selectable.getSelectionExpression().equals(column.getSelectionExpression())) {
                        found.set(value);
                    }
                },
                session);
        Object value = found.get();
        return value == null ? null : bound(value, column.getJdbcMapping(), session);
    }

    /** The entity that this one takes its key from, where saving this one is to save that one too. */
    @Nullable
    Object cascadedParent(Object entity) {
        return attribute instanceof EntityValuedModelPart
                        && attribute.getAttributeMetadata().getCascadeStyle().doCascade(CascadingActions.PERSIST)
                ? attribute.getValue(entity)
                : null;
    }

    @SuppressWarnings("unchecked") // The value came from this mapping.
    private static Object bound(Object value, JdbcMapping mapping, SharedSessionContractImplementor session) {
        Class<?> type = mapping.getJdbcType().getPreferredJavaTypeClass(session);
        return type == null || type.isInstance(value)
                ? value
                : ((JavaType<Object>) mapping.getJdbcJavaType()).unwrap(value, type, session);
    }
}
