package dev.snowshard.boot.internal.startup;

import static java.util.Objects.requireNonNull;

import dev.snowshard.boot.internal.migration.MigrationRunner;
import dev.snowshard.boot.internal.migration.ShardScripts;
import dev.snowshard.sharding.internal.ShardedDataSource;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Opens the sharded DataSource once the schema and the entities are ready: at the end of start-up, or for an earlier statement. */
public final class DataSourceOpener {
    private final ConfigurableListableBeanFactory beans;
    private final AtomicBoolean filled = new AtomicBoolean();

    public DataSourceOpener(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    public void open() {
        MigrationRunner.initializerTypes().forEach(this::create);
        // An EntityManagerFactory may be booting in the background, and this call waits for it.
        create(EntityManagerFactory.class).forEach(EntityManagerFactory::getMetamodel);
        requireNonNull(ShardedDataSource.behind(beans.getBean("dataSource", DataSource.class)))
                .open();
        if (filled.compareAndSet(false, true)) {
            beans.getBeanProvider(ShardScripts.class).ifAvailable(ShardScripts::insertData);
        }
    }

    private <T> List<T> create(Class<T> type) {
        return Stream.of(beans.getBeanNamesForType(type))
                .filter(name -> !beans.isCurrentlyInCreation(name))
                .map(name -> beans.getBean(name, type))
                .toList();
    }
}
