package dev.snowshard.boot.internal.migration;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.ShardedDataSource;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Points a schema initializer at the home shard while Spring runs it, then runs it again for each other shard. */
public final class MigrationRunner implements BeanPostProcessor {
    private static final List<Class<?>> TYPES = Stream.of(
                    "org.springframework.boot.flyway.autoconfigure.FlywayMigrationInitializer",
                    "liquibase.integration.spring.SpringLiquibase",
                    "org.springframework.boot.jdbc.init.DataSourceScriptDatabaseInitializer")
            .filter(name -> ClassUtils.isPresent(name, MigrationRunner.class.getClassLoader()))
            .<Class<?>>map(name -> ClassUtils.resolveClassName(name, MigrationRunner.class.getClassLoader()))
            .toList();

    private final ObjectProvider<DataSource> dataSource;
    private final Environment environment;
    private final Map<String, ShardedDataSource.Migration> atHome = new ConcurrentHashMap<>();

    MigrationRunner(ObjectProvider<DataSource> dataSource, Environment environment) {
        this.dataSource = dataSource;
        this.environment = environment;
    }

    /** The types of bean that change the schema as they are initialized. */
    public static List<Class<?>> initializerTypes() {
        return TYPES;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        ShardedDataSource source = TYPES.stream().anyMatch(type -> type.isInstance(bean)) ? source() : null;
        if (source != null) {
            refuseOwnUrl("spring.flyway.url");
            refuseOwnUrl("spring.liquibase.url");
            atHome.put(name, source.migrate(source.home()));
        }
        return bean;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        ShardedDataSource.Migration first = atHome.remove(name);
        if (first != null) {
            first.close();
            ShardedDataSource source = requireNonNull(source());
            source.migrationOrder().stream()
                    .skip(1)
                    .filter(shard -> first.used())
                    .forEach(shard -> {
                        try (ShardedDataSource.Migration _ = source.migrate(shard)) {
                            ((InitializingBean) bean).afterPropertiesSet();
                        } catch (Exception e) {
                            throw new BeanCreationException(
                                    name,
                                    "The migration failed on shard %s, after %s had applied it: %s"
                                            .formatted(
                                                    shard,
                                                    source.migrationOrder()
                                                            .subList(
                                                                    0,
                                                                    source.migrationOrder()
                                                                            .indexOf(shard)),
                                                    e.getMessage()),
                                    e);
                        }
                    });
        }
        return bean;
    }

    private @Nullable ShardedDataSource source() {
        return ShardedDataSource.behind(dataSource.getObject());
    }

    private void refuseOwnUrl(String setting) {
        if (StringUtils.hasText(environment.getProperty(setting))) {
            throw new StartRefusedException(
                    setting + " is set, so migrations would reach that one database and not every shard.",
                    "Remove it. The tool's own user and password settings may stay.");
        }
    }
}
