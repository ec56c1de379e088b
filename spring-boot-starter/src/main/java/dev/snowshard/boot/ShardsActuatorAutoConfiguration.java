package dev.snowshard.boot;

import dev.snowshard.boot.internal.actuator.ShardMetrics;
import dev.snowshard.boot.internal.actuator.ShardsEndpoint;
import dev.snowshard.sharding.Resharding;
import dev.snowshard.sharding.Shards;
import dev.snowshard.sharding.internal.ShardedDataSource;
import dev.snowshard.sharding.internal.connection.ShardPool;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import javax.sql.DataSource;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.CompositeHealthContributor;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthContributor;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds the {@code shards} health contributor and endpoint, and the {@code snowshard.*} meters. */
@AutoConfiguration(after = ShardingAutoConfiguration.class)
@ConditionalOnBean(Shards.class)
public final class ShardsActuatorAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthContributor.class)
    @ConditionalOnEnabledHealthIndicator("shards")
    static final class HealthConfiguration {

        @Bean
        HealthContributor shardsHealthContributor(DataSource dataSource) {
            ShardedDataSource source = ShardedDataSource.behind(dataSource);
            Map<String, HealthIndicator> shards = new LinkedHashMap<>();
            if (source != null) {
                source.cluster().pools().forEach(pool -> shards.put(pool.name(), () -> health(source, pool)));
            }
            return CompositeHealthContributor.fromMap(shards);
        }

        private static Health health(ShardedDataSource source, ShardPool pool) {
            Health.Builder health = Health.up()
                    .withDetail("slots", source.topology().map().slotsOn(pool.name()))
                    .withDetail("branchesInDoubt", source.cluster().recovery().inDoubt(pool.name()));
            try {
                pool.ping();
                return health.build();
            } catch (SQLException e) {
                return health.down()
                        .withDetail("error", String.valueOf(e.getMessage()))
                        .build();
            }
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static final class MetricsConfiguration {

        @Bean
        MeterBinder snowshardMetrics(DataSource dataSource) {
            ShardedDataSource source = ShardedDataSource.behind(dataSource);
            return source == null ? registry -> {} : new ShardMetrics(source.cluster());
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static final class EndpointConfiguration {
        @Bean
        @ConditionalOnAvailableEndpoint
        ShardsEndpoint shardsEndpoint(Resharding resharding) {
            return new ShardsEndpoint(resharding);
        }
    }
}
