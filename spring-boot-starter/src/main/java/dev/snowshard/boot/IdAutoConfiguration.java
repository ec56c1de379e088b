package dev.snowshard.boot;

import dev.snowshard.boot.SnowshardProperties.CrossShardForeignKeys;
import dev.snowshard.boot.internal.entity.ShardedDefaults;
import dev.snowshard.boot.internal.entity.SlotIdSource;
import dev.snowshard.boot.internal.settings.Settings;
import dev.snowshard.boot.internal.startup.DataSourceOpener;
import dev.snowshard.boot.internal.startup.DefaultTarget;
import dev.snowshard.boot.internal.startup.PoolLifecycleRemoval;
import dev.snowshard.id.IdGenerator;
import dev.snowshard.id.IdLayout;
import dev.snowshard.id.IdSource;
import dev.snowshard.id.NodeRange;
import dev.snowshard.sharding.internal.ShardedDataSource;
import dev.snowshard.sharding.internal.startup.ShardStamp;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.AnyNestedCondition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.hibernate.autoconfigure.HibernatePropertiesCustomizer;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.util.function.SingletonSupplier;

/** Adds the id generator and hands it to Hibernate, with or without shards. */
@AutoConfiguration(after = {ShardingAutoConfiguration.class, DataSourceAutoConfiguration.class})
@Import(PoolLifecycleRemoval.class)
public final class IdAutoConfiguration {

    static final class OnLeaseStore extends AnyNestedCondition {
        OnLeaseStore() {
            super(ConfigurationPhase.REGISTER_BEAN);
        }

        @ConditionalOnSingleCandidate(DataSource.class)
        static final class Database {}

        @ConditionalOnProperty("snowshard.id.lock-directory")
        static final class LockFiles {}
    }

    // After migrations, because Flyway refuses a schema that already has the lease tables.
    @Bean
    @Conditional(OnLeaseStore.class)
    @ConditionalOnMissingBean
    @DependsOnDatabaseInitialization
    IdGenerator idGenerator(ObjectProvider<DataSource> dataSources, Environment environment) {
        SnowshardProperties properties = Settings.read(environment);
        SnowshardProperties.IdProperties id = properties.id();
        IdLayout layout = IdLayout.parse(id.layout(), id.epoch());
        NodeRange nodes = NodeRange.parse(id.node(), layout);
        if (id.lockDirectory() != null && !id.lockDirectory().isBlank()) {
            if (!properties.shards().isEmpty()) {
                throw new StartRefusedException(
                        "snowshard.id.lock-directory is set together with snowshard.shards. Lock files keep apart only"
                                + " the processes of one host, so two hosts could put one id on two shards.",
                        "Remove snowshard.id.lock-directory: nodes are then leased from the home shard.");
            }
            return IdGenerator.leasedFrom(Path.of(id.lockDirectory().strip()), layout, nodes);
        }
        DataSource dataSource = DefaultTarget.of(dataSources.getObject());
        if (dataSource == null) {
            throw new StartRefusedException(
                    "The DataSource routes between databases and has no default target, so there is no one database to"
                            + " lease an id node from. Processes that leased from different ones would issue the same ids.",
                    "Call setDefaultTargetDataSource with a database that all processes share, or declare a bean of"
                            + " IdGenerator.leasedFrom(thatDatabase, layout).");
        }
        ShardedDataSource source = ShardedDataSource.behind(dataSource);
        return IdGenerator.leasedFrom(source == null ? dataSource : homeOf(source), layout, nodes);
    }

    @Bean
    @ConditionalOnSingleCandidate(DataSource.class)
    HibernatePropertiesCustomizer snowshardHibernateSettings(
            DataSource dataSource, ObjectProvider<IdGenerator> ids, Environment environment) {
        boolean omitsForeignKeys = Settings.read(environment).crossShardForeignKeys() == CrossShardForeignKeys.OMIT;
        DataSource target = DefaultTarget.of(dataSource);
        if (target == null) {
            // So that a refusal comes before Hibernate's own failure to connect.
            ids.getObject();
        }
        return settings -> {
            settings.put(IdSource.SETTING, new SlotIdSource(SingletonSupplier.of(ids::getObject), omitsForeignKeys));
            if (target != null && ShardedDataSource.behind(target) != null) {
                ShardedDefaults.addTo(settings);
            }
        };
    }

    @Bean
    @Conditional(OnLeaseStore.class)
    SmartInitializingSingleton snowshardStart(
            ObjectProvider<DataSource> dataSources,
            ObjectProvider<DataSourceOpener> opener,
            ObjectProvider<IdGenerator> ids) {
        return () -> {
            DataSource unique = dataSources.getIfUnique();
            DataSource dataSource = unique == null ? null : DefaultTarget.of(unique);
            ShardedDataSource source = dataSource == null ? null : ShardedDataSource.behind(dataSource);
            if (source != null) {
                // Before the slot count is stored for good.
                ids.getObject().layout().checkSlots(source.settings().evenMap().slots());
                opener.getObject().open();
            } else if (dataSource != null) {
                refuseIfShard(dataSource);
            }
            ids.getObject().start();
        };
    }

    /** Lazy, as the home shard is not known before the start. */
    private static DataSource homeOf(ShardedDataSource source) {
        return new DelegatingDataSource() {
            @Override
            public DataSource getTargetDataSource() {
                return source.homeDirectly();
            }
        };
    }

    private static void refuseIfShard(DataSource dataSource) {
        try (Connection connection = dataSource.getConnection()) {
            ShardStamp.refuseIfShard(connection);
        } catch (SQLException e) {
            throw new StartRefusedException(
                    "The database cannot be reached, and ids are leased from it: " + e.getMessage(),
                    "Check spring.datasource.url, username and password.",
                    e);
        }
    }
}
