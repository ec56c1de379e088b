package dev.snowshard.boot.internal.migration;

import java.util.Objects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.flyway.autoconfigure.FlywayDataSource;
import org.springframework.boot.liquibase.autoconfigure.LiquibaseDataSource;
import org.springframework.boot.sql.autoconfigure.init.ApplicationScriptDatabaseInitializer;
import org.springframework.boot.sql.autoconfigure.init.ConditionalOnSqlInitialization;
import org.springframework.boot.sql.autoconfigure.init.SqlInitializationProperties;
import org.springframework.boot.sql.init.dependency.DatabaseInitializationDependencyConfigurer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.datasource.UserCredentialsDataSourceAdapter;

/** The beans that take migrations to every shard. */
@Configuration(proxyBeanMethods = false)
@Import(DatabaseInitializationDependencyConfigurer.class)
@EnableConfigurationProperties(SqlInitializationProperties.class)
public final class MigrationConfiguration {

    @Bean
    static MigrationRunner snowshardMigrationRunner(ObjectProvider<DataSource> dataSource, Environment environment) {
        return new MigrationRunner(dataSource, environment);
    }

    @Bean
    @ConditionalOnSqlInitialization
    @ConditionalOnMissingBean(ApplicationScriptDatabaseInitializer.class)
    ShardScripts snowshardScripts(DataSource dataSource, SqlInitializationProperties properties) {
        return new ShardScripts(
                as(dataSource, properties.getUsername(), properties.getPassword()), dataSource, properties);
    }

    @Bean(defaultCandidate = false)
    @FlywayDataSource
    @ConditionalOnClass(name = "org.springframework.boot.flyway.autoconfigure.FlywayDataSource")
    @ConditionalOnProperty("spring.flyway.user")
    DataSource snowshardFlywayAccount(DataSource dataSource, Environment settings) {
        return as(
                dataSource, settings.getProperty("spring.flyway.user"), settings.getProperty("spring.flyway.password"));
    }

    @Bean(defaultCandidate = false)
    @LiquibaseDataSource
    @ConditionalOnClass(name = "org.springframework.boot.liquibase.autoconfigure.LiquibaseDataSource")
    @ConditionalOnProperty("spring.liquibase.user")
    DataSource snowshardLiquibaseAccount(DataSource dataSource, Environment settings) {
        return as(
                dataSource,
                settings.getProperty("spring.liquibase.user"),
                settings.getProperty("spring.liquibase.password"));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.flywaydb.core.Flyway")
    static final class WithFlyway {
        @Bean
        FlywayRehearsal snowshardFlywayRehearsal(DataSource dataSource) {
            return new FlywayRehearsal(dataSource);
        }
    }

    private static DataSource as(DataSource dataSource, @Nullable String username, @Nullable String password) {
        if (username == null) {
            return dataSource;
        }
        var account = new UserCredentialsDataSourceAdapter();
        account.setTargetDataSource(dataSource);
        account.setUsername(username);
        account.setPassword(Objects.toString(password, ""));
        return account;
    }
}
