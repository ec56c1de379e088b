package dev.snowshard.id;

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
    private final transient Map<SessionFactory, IdGenerator> owned = new ConcurrentHashMap<>();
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
        return given instanceof IdSource source
                ? source.idFor(entityName, entity, session)
                : generator(session.getFactory()).next();
    }

    /** Leases now, because the first transaction to need an id may be holding the pool's last connection. */
    @Override
    public void sessionFactoryCreated(SessionFactory factory) {
        if (used) {
            AssignedIdHints.addTo((SessionFactoryImplementor) factory);
        }
        if (used && !(given instanceof IdSource) && hasDatabase(factory)) {
            generator(factory).start();
        }
    }

    @Override
    public void sessionFactoryClosing(SessionFactory factory) {
        IdGenerator generator = owned.get(factory);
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

    private IdGenerator generator(SessionFactory factory) {
        if (given instanceof IdGenerator generator) {
            return generator;
        }
        IdGenerator generator = owned.get(factory);
        return generator != null ? generator : owned.computeIfAbsent(factory, this::newGenerator);
    }

    private IdGenerator newGenerator(SessionFactory factory) {
        if (factory.isClosed()) {
            throw new IllegalStateException("The SessionFactory is closed, and its id generator with it.");
        }
        IdLayout layout = IdLayout.parse(settings.text(IdLayout.LAYOUT_SETTING), settings.text(IdLayout.EPOCH_SETTING));
        NodeRange nodes = NodeRange.parse(settings.text(NodeRange.SETTING), layout);
        String lockDirectory = settings.text(FileLeaseStore.SETTING);
        if (!lockDirectory.isEmpty()) {
            return IdGenerator.leasedFrom(Path.of(lockDirectory), layout, nodes);
        }
        if (MultiTenancy.isMultiTenancyEnabled(((SessionFactoryImplementor) factory).getServiceRegistry())) {
            throw new IdSetupException(
                    "The persistence unit has a MultiTenantConnectionProvider, so it has no one database to lease an id node"
                            + " from. Processes that leased from different tenants would issue the same ids.",
                    "Put IdGenerator.leasedFrom(dataSource, layout) in the setting %s, with a database that all processes share. On one host, %s does too."
                            .formatted(SETTING, FileLeaseStore.SETTING));
        }
        JdbcConnectionAccess access =
                ((SessionFactoryImplementor) factory).getJdbcServices().getBootstrapJdbcConnectionAccess();
        var store = new JdbcLeaseStore(new Connections(access::obtainConnection, access::releaseConnection));
        return new IdGenerator(store, layout, nodes, Ticker.SYSTEM);
    }
}
