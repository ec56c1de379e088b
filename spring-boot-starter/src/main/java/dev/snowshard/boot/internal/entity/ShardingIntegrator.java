package dev.snowshard.boot.internal.entity;

import dev.snowshard.id.IdSource;
import dev.snowshard.sharding.internal.ShardedDataSource;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.util.Map;
import java.util.Set;
import javax.sql.DataSource;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.spi.BootstrapContext;
import org.hibernate.engine.config.spi.ConfigurationService;
import org.hibernate.engine.jdbc.connections.spi.ConnectionProvider;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.event.spi.EventType;
import org.hibernate.integrator.spi.Integrator;
import org.hibernate.service.ServiceRegistry;
import org.hibernate.tool.schema.Action;
import org.hibernate.tool.schema.spi.SchemaManagementToolCoordinator.ActionGrouping;
import org.jspecify.annotations.Nullable;

/** Steps in when a persistence unit on a sharded DataSource has read its entities, and has not yet written any SQL. */
public final class ShardingIntegrator implements Integrator {

    @Override
    public void integrate(Metadata metadata, BootstrapContext bootstrap, SessionFactoryImplementor factory) {
        ShardedDataSource source = sourceOf(bootstrap.getServiceRegistry());
        if (source == null) {
            return;
        }
        Map<String, Object> settings = bootstrap
                .getServiceRegistry()
                .requireService(ConfigurationService.class)
                .getSettings();
        if (!(settings.get(IdSource.SETTING) instanceof SlotIdSource ids)) {
            throw new StartRefusedException(
                    "An EntityManagerFactory on the sharded DataSource was built without Snowshard's settings.",
                    "Build it with Spring Boot's EntityManagerFactoryBuilder.");
        }
        boolean recreated = ActionGrouping.interpret(metadata, settings).stream()
                .anyMatch(group -> Set.of(Action.CREATE, Action.CREATE_DROP).contains(group.databaseAction()));
        var rules = new EntityRules(metadata, factory, source, recreated);
        new Associations(metadata, rules).fit(ids.omitsForeignKeys());
        ids.shard(source, rules.slottedEntities());
        factory.getEventListenerRegistry().prependListeners(EventType.PERSIST, new ParentFirst(ids));
    }

    public static @Nullable ShardedDataSource sourceOf(ServiceRegistry services) {
        ConnectionProvider connections = services.getService(ConnectionProvider.class);
        return connections != null && connections.isUnwrappableAs(DataSource.class)
                ? ShardedDataSource.behind(connections.unwrap(DataSource.class))
                : null;
    }
}
