package dev.snowshard.boot.internal.startup;

import javax.sql.DataSource;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.autoconfigure.condition.NoneNestedConditions;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;

/**
 * With org.crac on the class path, where Snowshard puts it, Boot adds a bean that asks for the one DataSource. That
 * would fail the start of an application with several and no primary one, so there the bean is removed.
 */
@Configuration(proxyBeanMethods = false)
@Conditional(PoolLifecycleRemoval.OnNoSingleDataSource.class)
public final class PoolLifecycleRemoval {
    private static final String BEAN = "hikariCheckpointRestoreLifecycle";

    static final class OnNoSingleDataSource extends NoneNestedConditions {
        OnNoSingleDataSource() {
            super(ConfigurationPhase.REGISTER_BEAN);
        }

        @ConditionalOnSingleCandidate(DataSource.class)
        static final class Single {}
    }

    @Bean
    static BeanDefinitionRegistryPostProcessor snowshardPoolLifecycleRemoval() {
        return registry -> {
            // A DataSource of this name is the one that Boot's bean gets.
            if (hasBootsBean(registry) && !registry.containsBeanDefinition("dataSource")) {
                registry.removeBeanDefinition(BEAN);
            }
        };
    }

    private static boolean hasBootsBean(BeanDefinitionRegistry registry) {
        return registry.containsBeanDefinition(BEAN)
                && String.valueOf(registry.getBeanDefinition(BEAN).getFactoryBeanName())
                        .startsWith("org.springframework.boot.");
    }
}
