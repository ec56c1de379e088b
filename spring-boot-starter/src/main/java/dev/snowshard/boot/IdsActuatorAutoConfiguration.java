package dev.snowshard.boot;

import dev.snowshard.boot.internal.actuator.IdMetrics;
import dev.snowshard.id.IdGenerator;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds the {@code ids} health indicator and the {@code snowshard.id.*} meters, with or without shards. */
@AutoConfiguration(after = IdAutoConfiguration.class)
@ConditionalOnSingleCandidate(IdGenerator.class)
public final class IdsActuatorAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    @ConditionalOnEnabledHealthIndicator("ids")
    static final class HealthConfiguration {

        @Bean
        @ConditionalOnMissingBean(name = "idsHealthIndicator")
        HealthIndicator idsHealthIndicator(IdGenerator ids) {
            return () -> health(ids.status());
        }

        // Up while ids can be issued: restarting a process whose renewals fail would throw its lease away.
        private static Health health(IdGenerator.Status status) {
            Health.Builder health = status.node().isPresent()
                    ? Health.up().withDetail("node", status.node().getAsInt())
                    : Health.down();
            if (status.renewalFailure() != null) {
                health.withDetail("error", status.renewalFailure());
            }
            return health.withDetail("leaseLeftMillis", status.leaseLeft().toMillis())
                    .withDetail("leadMillis", status.lead().toMillis())
                    .withDetail("waits", status.waits())
                    .build();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static final class MetricsConfiguration {

        // By a provider, because the registry may be needed before the database that the generator waits for.
        @Bean
        MeterBinder snowshardIdMetrics(ObjectProvider<IdGenerator> ids) {
            return new IdMetrics(ids::getObject);
        }
    }
}
