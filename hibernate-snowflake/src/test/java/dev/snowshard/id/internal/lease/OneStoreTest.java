package dev.snowshard.id.internal.lease;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.id.IdGenerator;
import dev.snowshard.id.IdLayout;
import dev.snowshard.id.IdSetupException;
import dev.snowshard.id.IdSource;
import dev.snowshard.id.NodeRange;
import dev.snowshard.id.SnowflakeId;
import dev.snowshard.id.Units;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.engine.jdbc.connections.spi.AbstractDataSourceBasedMultiTenantConnectionProviderImpl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Ids are unique only while all generators see the same leases. */
class OneStoreTest {
    private static final IdLayout LAYOUT = IdLayout.parse(null, null);
    private static final String PROVIDER = "hibernate.multi_tenant_connection_provider";
    private static final InheritableThreadLocal<Database> TENANT = new InheritableThreadLocal<>();

    @Entity(name = "post")
    static class Post {
        @Id
        @SnowflakeId
        Long id;
    }

    private static final class Tenants extends AbstractDataSourceBasedMultiTenantConnectionProviderImpl<Object> {
        private static final long serialVersionUID = 1;

        private final transient Database database;

        Tenants(Database database) {
            this.database = database;
        }

        @Override
        protected DataSource selectAnyDataSource() {
            return database.dataSource();
        }

        @Override
        protected DataSource selectDataSource(Object tenant) {
            return database.dataSource();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aUnitWithADatabaseForEachTenantIsRefusedUntilItIsGivenAGenerator(Engine engine) {
        Database tenant = engine.newDatabase();
        assertThatThrownBy(() -> Units.open(tenant, Map.of(PROVIDER, new Tenants(tenant)), Post.class))
                .isInstanceOf(IdSetupException.class)
                .hasMessageContainingAll("MultiTenantConnectionProvider", "snowshard.id.source");

        try (IdGenerator ids = IdGenerator.leasedFrom(engine.newDatabase().dataSource(), LAYOUT);
                SessionFactory unit =
                        Units.open(tenant, Map.of(PROVIDER, new Tenants(tenant), IdSource.SETTING, ids), Post.class);
                Session session =
                        unit.withOptions().tenantIdentifier((Object) "a").openSession()) {
            session.inTransaction(_ -> session.persist(new Post()));
        }
        assertThat(tenant.count("post")).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void theFirstCallersTenantDoesNotChooseTheDatabase(Engine engine) {
        Database shared = engine.newDatabase();
        ConnectionLender.Borrow routing = () -> (TENANT.get() == null ? shared : TENANT.get()).connect();
        var store = new JdbcLeaseStore(new ConnectionLender(routing, Connection::close));
        try (var one = new LeasedGenerator(store, LAYOUT, NodeRange.parse("auto", LAYOUT), Ticker.SYSTEM);
                var other = new LeasedGenerator(store, LAYOUT, NodeRange.parse("auto", LAYOUT), Ticker.SYSTEM)) {
            one.start();
            TENANT.set(engine.newDatabase());
            other.start();

            assertThat(other.status().node()).isNotEqualTo(one.status().node());
        } finally {
            TENANT.remove();
        }
    }

    @Test
    void theStoreIsReachedWithTheApplicationsClassLoader() {
        Database database = Engine.H2.newDatabase();
        var seen = new AtomicReference<ClassLoader>();
        ConnectionLender.Borrow noting = () -> {
            seen.set(Thread.currentThread().getContextClassLoader());
            return database.connect();
        };
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        ClassLoader applications = new ClassLoader(before) {};
        Thread.currentThread().setContextClassLoader(applications);
        try (var ids = new LeasedGenerator(
                new JdbcLeaseStore(new ConnectionLender(noting, Connection::close)),
                LAYOUT,
                NodeRange.parse("auto", LAYOUT),
                Ticker.SYSTEM)) {
            ids.start();
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
        assertThat(seen.get()).isSameAs(applications);
    }

    @Test
    void aLeaseInAnH2FileOutlastsACrash(@TempDir Path folder) throws SQLException {
        var database = new Database("jdbc:h2:" + folder.resolve("ids") + ";WRITE_DELAY=60000", "sa", "");
        var store = new JdbcLeaseStore(new ConnectionLender(database::connect, Connection::close));
        store.create();
        var lease = new LeaseStore.Row(0, "token", "holder", 1);

        try (Connection keepsItOpen = database.connect()) {
            store.insert(lease);
            keepsItOpen.createStatement().execute("shutdown immediately");
        }
        assertThat(store.rows()).containsExactly(lease);
    }
}
