package dev.snowshard.id.internal.hibernate;

import dev.snowshard.id.IdGenerator;
import dev.snowshard.id.IdLayout;
import dev.snowshard.id.IdSetupException;
import dev.snowshard.id.IdSource;
import dev.snowshard.id.NodeRange;
import dev.snowshard.id.SnowflakeId;
import dev.snowshard.id.internal.SettingNames;
import dev.snowshard.id.internal.lease.ConnectionLender;
import dev.snowshard.id.internal.lease.LeasedGenerator;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.hibernate.SessionFactory;
import org.hibernate.SessionFactoryObserver;
import org.hibernate.context.spi.MultiTenancy;
import org.hibernate.engine.jdbc.connections.internal.UserSuppliedConnectionProviderImpl;
import org.hibernate.engine.jdbc.connections.spi.ConnectionProvider;
import org.hibernate.engine.jdbc.connections.spi.JdbcConnectionAccess;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.service.Service;
import org.jspecify.annotations.Nullable;

/** Where a persistence unit gets its ids: the source in its settings, or else a generator that lives as long as it. */
final class PersistenceUnitIds implements Service, SessionFactoryObserver, IdSource {
    private static final long serialVersionUID = 1;

    private final transient UnitSettings settings;
    private final transient @Nullable Object given;
    // Several factories can be built on one service registry, and each closes by itself.
    private final transient Map<SessionFactory, LeasedGenerator> owned = new ConcurrentHashMap<>();
    private volatile boolean used;

    PersistenceUnitIds(Map<String, Object> settings) {
        this.settings = new UnitSettings(settings);
        given = this.settings.source();
    }

    /** A unit with no {@link SnowflakeId} gets no tables and no lease. */
    void markUsed() {
        if (given != null && !(given instanceof IdSource) && !(given instanceof IdGenerator)) {
            throw new IdSetupException(
                    "The setting %s holds a %s."
                            .formatted(SETTING, given.getClass().getName()),
                    "Put an IdSource or IdGenerator object there, or remove it to lease from this unit's database.");
        }
        used = true;
    }

    @Override
    public long idFor(String entityName, Object entity, SharedSessionContractImplementor session) {
        if (given instanceof IdSource source) {
            return source.idFor(entityName, entity, session);
        }
        return given instanceof IdGenerator generator
                ? generator.next()
                : ownGenerator(session.getFactory()).next();
    }

    /** Leases now, because the first transaction to need an id may be holding the pool's last connection. */
    @Override
    public void sessionFactoryCreated(SessionFactory factory) {
        if (used) {
            AssignedIdHints.addTo((SessionFactoryImplementor) factory);
        }
        if (used && !(given instanceof IdSource) && hasDatabase(factory)) {
            if (given instanceof IdGenerator generator) {
                generator.start();
            } else {
                ownGenerator(factory).start();
            }
        }
    }

    @Override
    public void sessionFactoryClosing(SessionFactory factory) {
        LeasedGenerator generator = owned.get(factory);
        if (generator != null) {
            generator.close();
        }
    }

    @Override
    public void sessionFactoryClosed(SessionFactory factory) {
        owned.remove(factory);
    }

    // Spring's AOT processing builds a factory with no connections, only for its model.
    private static boolean hasDatabase(SessionFactory factory) {
        var services = ((SessionFactoryImplementor) factory).getServiceRegistry();
        return !(services.getService(ConnectionProvider.class) instanceof UserSuppliedConnectionProviderImpl);
    }

    private LeasedGenerator ownGenerator(SessionFactory factory) {
        LeasedGenerator generator = owned.get(factory);
        return generator != null ? generator : owned.computeIfAbsent(factory, this::newGenerator);
    }

    private LeasedGenerator newGenerator(SessionFactory factory) {
        if (factory.isClosed()) {
            throw new IllegalStateException("The SessionFactory is closed, and its id generator with it.");
        }
        IdLayout layout = IdLayout.parse(settings.text(SettingNames.LAYOUT), settings.text(SettingNames.EPOCH));
        NodeRange nodes = NodeRange.parse(settings.text(SettingNames.NODE), layout);
        String lockDirectory = settings.text(SettingNames.LOCK_DIRECTORY);
        if (!lockDirectory.isEmpty()) {
            return LeasedGenerator.inLockFiles(Path.of(lockDirectory), layout, nodes);
        }
        if (MultiTenancy.isMultiTenancyEnabled(((SessionFactoryImplementor) factory).getServiceRegistry())) {
            throw new IdSetupException(
                    "The persistence unit has a MultiTenantConnectionProvider, so it has no one database to lease an id node"
                            + " from. Processes that leased from different tenants would issue the same ids.",
                    "Put IdGenerator.leasedFrom(dataSource, layout) in the setting %s, with a database that all processes share. On one host, %s does too."
                            .formatted(SETTING, SettingNames.LOCK_DIRECTORY));
        }
        JdbcConnectionAccess access =
                ((SessionFactoryImplementor) factory).getJdbcServices().getBootstrapJdbcConnectionAccess();
        var connections = new ConnectionLender(access::obtainConnection, access::releaseConnection);
        return LeasedGenerator.inDatabase(connections, layout, nodes);
    }
}
