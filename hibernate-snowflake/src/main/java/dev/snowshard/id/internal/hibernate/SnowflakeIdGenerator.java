package dev.snowshard.id.internal.hibernate;

import dev.snowshard.id.IdSetupException;
import dev.snowshard.id.SnowflakeId;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.EnumSet;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.generator.AnnotationBasedGenerator;
import org.hibernate.generator.BeforeExecutionGenerator;
import org.hibernate.generator.EventType;
import org.hibernate.generator.GeneratorCreationContext;
import org.hibernate.id.IdentifierGenerationException;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * The Hibernate generator behind {@link SnowflakeId}. Hibernate may build it more than once, and without a database,
 * so it holds no lease itself.
 */
@SuppressWarnings("NullAway.Init") // Hibernate calls initialize.
public final class SnowflakeIdGenerator implements BeforeExecutionGenerator, AnnotationBasedGenerator<SnowflakeId> {
    private static final long serialVersionUID = 1;

    private transient Member member;
    private transient PersistenceUnitIds ids;
    private boolean allowAssigned;

    /** For Hibernate. */
    public SnowflakeIdGenerator() {}

    // Not in the constructor, whose refusals Hibernate would wrap.
    @Override
    public void initialize(SnowflakeId annotation, GeneratorCreationContext context) {
        member = context.getMemberDetails().toJavaMember();
        checkType(context);
        ((AccessibleObject) member).setAccessible(true);
        allowAssigned = annotation.allowAssigned();
        ids = context.getServiceRegistry().requireService(PersistenceUnitIds.class);
        ids.markUsed();
    }

    @Override
    public boolean allowAssignedIdentifiers() {
        return allowAssigned;
    }

    @Override
    public EnumSet<EventType> getEventTypes() {
        return EnumSet.of(EventType.INSERT);
    }

    @Override
    public Object generate(
            SharedSessionContractImplementor session, Object entity, @Nullable Object current, EventType event) {
        EntityPersister persister = session.getEntityPersister(null, entity);
        // Hibernate passes the current id only where assigned ids are allowed, and otherwise may overwrite it.
        Object holder =
                member.getDeclaringClass().isInstance(entity) ? entity : persister.getIdentifier(entity, session);
        if (!(read(holder) instanceof Long assigned) || assigned == 0) {
            return ids.idFor(persister.getEntityName(), entity, session);
        }
        if (allowAssigned) {
            return assigned;
        }
        throw new IdentifierGenerationException(
                "%s of a new entity is already %s. Leave it unset, or keep it with @SnowflakeId(allowAssigned = true)."
                        .formatted(memberName(), assigned));
    }

    private void checkType(GeneratorCreationContext context) {
        Class<?> type = member instanceof Field field ? field.getType() : ((Method) member).getReturnType();
        if (type != Long.class && type.isAssignableFrom(Long.class)) {
            // A type variable of a mapped superclass, which only Hibernate has resolved.
            type = context.getProperty().getType().getReturnedClass();
        }
        if (type != long.class && type != Long.class) {
            throw new IdSetupException(
                    "@SnowflakeId is on %s, whose type %s cannot hold a 64-bit id."
                            .formatted(memberName(), type.getSimpleName()),
                    "Declare it as long or Long.");
        }
    }

    private @Nullable Object read(@Nullable Object holder) {
        if (!member.getDeclaringClass().isInstance(holder)) {
            return null;
        }
        try {
            return member instanceof Field field ? field.get(holder) : ((Method) member).invoke(holder);
        } catch (ReflectiveOperationException e) {
            throw new IdentifierGenerationException("Could not read " + memberName(), e);
        }
    }

    private String memberName() {
        return member.getDeclaringClass().getName() + "." + member.getName();
    }
}
