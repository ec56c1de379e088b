package dev.snowshard.boot;

import dev.snowshard.boot.internal.migration.MigrationConfiguration;
import dev.snowshard.boot.internal.settings.OnShards;
import dev.snowshard.boot.internal.settings.Settings;
import dev.snowshard.boot.internal.settings.ShardPools;
import dev.snowshard.boot.internal.startup.DataSourceOpener;
import dev.snowshard.id.IdGenerator;
import dev.snowshard.sharding.Resharding;
import dev.snowshard.sharding.Shards;
import dev.snowshard.sharding.internal.ShardedDataSource;
import dev.snowshard.sharding.refusal.StartRefusedException;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceInitializationAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.Environment;

/** Makes the application's DataSource a sharded one, when shards are listed. */
@AutoConfiguration(
        before = {DataSourceAutoConfiguration.class, DataSourceInitializationAutoConfiguration.class},
        beforeName = "org.springframework.boot.jdbc.test.autoconfigure.TestDatabaseAutoConfiguration")
@Conditional(OnShards.class)
@Import(MigrationConfiguration.class)
public final class ShardingAutoConfiguration {

    @Bean
    ShardPools snowshardPools(Environment environment) {
        return new ShardPools(Settings.read(environment), environment);
    }

    @Bean
    DataSourceOpener snowshardOpening(ConfigurableListableBeanFactory beans) {
        return new DataSourceOpener(beans);
    }

    // Unconditional: standing back for another DataSource would leave the listed shards silently unused.
    @Bean
    @Primary
    DataSource dataSource(ShardPools pools, DataSourceOpener opener, Environment environment) {
        return new ShardedDataSource(
                Settings.sharding(Settings.read(environment), pools), pools.autoCommit(), opener::open);
    }

    @Bean
    Resharding resharding(ShardPools pools, Environment environment) {
        return Settings.resharding(Settings.read(environment), pools);
    }

    // Lazy, as a test slice may have replaced the DataSource.
    @Bean
    @Lazy
    Shards shards(DataSource dataSource, ObjectProvider<IdGenerator> ids) {
        ShardedDataSource source = ShardedDataSource.behind(dataSource);
        if (source == null) {
            throw new StartRefusedException(
                    "The test has replaced the sharded DataSource with one database, so there is no Shards bean.",
                    "Add @AutoConfigureTestDatabase(replace = Replace.NONE) to it.");
        }
        return new Shards(source, (slot, slots) -> ids.getObject().nextInSlot(slot, slots));
    }
}
