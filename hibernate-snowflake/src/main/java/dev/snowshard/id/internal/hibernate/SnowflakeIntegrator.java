package dev.snowshard.id.internal.hibernate;

import dev.snowshard.id.IdSetupException;
import dev.snowshard.id.SnowflakeId;
import java.lang.reflect.AnnotatedElement;
import java.util.Map;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.registry.StandardServiceInitiator;
import org.hibernate.boot.registry.StandardServiceRegistryBuilder;
import org.hibernate.boot.spi.BootstrapContext;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.integrator.spi.Integrator;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.Property;
import org.hibernate.service.spi.ServiceContributor;
import org.hibernate.service.spi.ServiceRegistryImplementor;

/** Ties ids to the life of a SessionFactory. Hibernate finds it with the service loader; applications do not use it. */
public final class SnowflakeIntegrator implements ServiceContributor, Integrator {
    /** For the service loader. */
    public SnowflakeIntegrator() {}

    @Override
    public void contribute(StandardServiceRegistryBuilder builder) {
        builder.addInitiator(new StandardServiceInitiator<PersistenceUnitIds>() {
            @Override
            public Class<PersistenceUnitIds> getServiceInitiated() {
                return PersistenceUnitIds.class;
            }

            @Override
            public PersistenceUnitIds initiateService(
                    Map<String, Object> settings, ServiceRegistryImplementor registry) {
                return new PersistenceUnitIds(settings);
            }
        });
    }

    @Override
    public void integrate(Metadata metadata, BootstrapContext context, SessionFactoryImplementor factory) {
        for (PersistentClass entity : metadata.getEntityBindings()) {
            if (entity.getClassName() != null) {
                entity.getProperties().forEach(property -> refuseOutsideId(entity, property));
            }
        }
        factory.addObserver(context.getServiceRegistry().requireService(PersistenceUnitIds.class));
    }

    // Hibernate would ignore it there, and the attribute would stay null.
    private static void refuseOutsideId(PersistentClass entity, Property property) {
        if (!property.isSynthetic()
                && !property.isComposite()
                && property.getGetter(entity.getMappedClass()).getMember() instanceof AnnotatedElement member
                && member.isAnnotationPresent(SnowflakeId.class)) {
            throw new IdSetupException(
                    "@SnowflakeId is on %s.%s, which is not the entity's id."
                            .formatted(entity.getClassName(), property.getName()),
                    "Put it beside @Id, or fill that attribute from an IdGenerator.");
        }
    }
}
