package dev.snowshard.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.id.IdGenerator;
import dev.snowshard.id.IdLayout;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;

class RoutingDataSourceTest {
    private static final String LEASE_TABLE = "information_schema.tables where table_name = 'SNOWSHARD_LEASE'";

    private final Database tenant = Engine.H2.newDatabase();
    private final ApplicationContextRunner runner =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(IdAutoConfiguration.class));

    @ParameterizedTest
    @EnumSource
    void theLeaseIsInTheDefaultTargetWhateverTheKeyAndBehindProxies(Engine engine) {
        Database shared = engine.newDatabase();
        var proxy = (DataSource) new ProxyFactory(new LazyConnectionDataSourceProxy(routing("a", shared))).getProxy();

        runner.withBean(DataSource.class, () -> proxy).run(context -> {
            assertThat(context).hasNotFailed();
            assertThat(tenant.count(LEASE_TABLE)).isZero();
            assertThat(shared.count("snowshard_lease")).isOne();
        });
    }

    @Test
    void withNoDefaultTargetTheStartIsRefusedBeforeHibernateConnects() {
        runner.withConfiguration(AutoConfigurations.of(HibernateJpaAutoConfiguration.class))
                .withBean(PersistenceManagedTypes.class, () -> PersistenceManagedTypes.of())
                .withBean(DataSource.class, () -> routing(null, null))
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("no default target", "setDefaultTargetDataSource"));
    }

    @Test
    void theApplicationsOwnGeneratorNeedsNoDefaultTarget() {
        Database shared = Engine.H2.newDatabase();
        runner.withBean(DataSource.class, () -> routing(null, null))
                .withBean(
                        IdGenerator.class,
                        () -> IdGenerator.leasedFrom(shared.dataSource(), IdLayout.parse(null, null)))
                .run(context -> assertThat(
                                context.getBean(IdGenerator.class).status().node())
                        .hasValue(0));
    }

    private DataSource routing(String key, Database fallback) {
        var routing = new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
                return key;
            }
        };
        routing.setTargetDataSources(Map.of("a", tenant.dataSource()));
        if (fallback != null) {
            routing.setDefaultTargetDataSource(fallback.dataSource());
        }
        routing.afterPropertiesSet();
        return routing;
    }
}
