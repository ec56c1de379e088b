package dev.snowshard.boot.internal.settings;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.DriverDataSource;
import dev.snowshard.boot.SnowshardProperties;
import dev.snowshard.boot.SnowshardProperties.ShardProperties;
import dev.snowshard.sharding.internal.connection.Shard;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** One HikariCP pool for each shard. A pool connects when it is first used. */
public final class ShardPools implements AutoCloseable {
    private static final long CONNECT_MILLIS = 3_000;
    private static final long VALIDATION_MILLIS = 2_000;
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[\\w.-]+}");
    private static final Map<String, String> MYSQL_DEFAULTS = Map.of(
            "rewriteBatchedStatements", "true",
            "cachePrepStmts", "true",
            "prepStmtCacheSize", "250",
            "prepStmtCacheSqlLimit", "2048",
            "useLocalSessionState", "true");

    private final Binder binder;
    private final List<Shard> shards = new ArrayList<>();
    private final List<HikariDataSource> pools = new ArrayList<>();

    public ShardPools(SnowshardProperties properties, Environment environment) {
        binder = Binder.get(environment);
        Settings.distinct(properties.shards()).forEach((name, shard) -> shards.add(shard(name, shard)));
        String url = setting("spring.datasource.url");
        if (StringUtils.hasText(url)
                && pools.stream().noneMatch(pool -> pool.getJdbcUrl().equals(url.strip()))) {
            throw new StartRefusedException(
                    "spring.datasource.url is set and is not one of the shards, so that database's rows would not be found.",
                    "List it under snowshard.shards, or remove the setting or make it empty.");
        }
    }

    List<Shard> shards() {
        return shards;
    }

    /** How the application's connections start. The pools' own stay in auto-commit. */
    public boolean autoCommit() {
        return binder.bind("spring.datasource.hikari.auto-commit", Boolean.class)
                .orElse(true);
    }

    private Shard shard(String name, ShardProperties shard) {
        HikariDataSource pool = pool(name, shard);
        Duration maxWait = Duration.ofMillis(pool.getConnectionTimeout());
        // Callers queue before the pool, so a wait inside it is for a shard that does not answer.
        if (pool.getConnectionTimeout() == new HikariConfig().getConnectionTimeout()) {
            pool.setConnectionTimeout(CONNECT_MILLIS);
        }
        if (pool.getValidationTimeout() == new HikariConfig().getValidationTimeout()) {
            pool.setValidationTimeout(VALIDATION_MILLIS);
        }
        if (pool.getJdbcUrl().startsWith("jdbc:mysql")) {
            MYSQL_DEFAULTS.forEach((option, value) -> defaultOption(pool, option, value));
            defaultOption(pool, "connectTimeout", Long.toString(pool.getConnectionTimeout()));
        }
        pool.setAutoCommit(true);
        var connections = new ShardConnections(unpooled(name, pool), pool);
        pool.setDataSource(connections);
        pool.validate();
        pools.add(pool);
        return new Shard(
                name, shard.weight(), pool, pool::evictConnection, pool.getMaximumPoolSize(), maxWait, connections);
    }

    private HikariDataSource pool(String name, ShardProperties shard) {
        String prefix = "snowshard.shards." + name;
        if (!StringUtils.hasText(shard.url())) {
            throw new StartRefusedException("Shard " + name + " has no URL.", "Set " + prefix + ".url.");
        }
        var pool = new HikariDataSource();
        pool.setUsername(setting("spring.datasource.username"));
        pool.setPassword(setting("spring.datasource.password"));
        Optional.ofNullable(setting("spring.datasource.driver-class-name")).ifPresent(pool::setDriverClassName);
        binder.bind("spring.datasource.hikari", Bindable.ofInstance(pool));
        pool.setPoolName(Objects.toString(pool.getPoolName(), "snowshard") + "-" + name.toLowerCase(Locale.ROOT));
        Optional.ofNullable(shard.username()).ifPresent(pool::setUsername);
        Optional.ofNullable(shard.password()).ifPresent(pool::setPassword);
        binder.bind(ConfigurationPropertyName.adapt(prefix + ".hikari", '.'), Bindable.ofInstance(pool));
        pool.setJdbcUrl(shard.url().strip());
        pool.setUsername(pool.getUsername() == null ? null : pool.getUsername().strip());
        checkResolved(name, "url", PLACEHOLDER.matcher(pool.getJdbcUrl()).find());
        checkResolved(
                name,
                "username",
                PLACEHOLDER.matcher(String.valueOf(pool.getUsername())).matches());
        checkResolved(
                name,
                "password",
                PLACEHOLDER.matcher(String.valueOf(pool.getPassword())).matches());
        return pool;
    }

    private static void checkResolved(String shard, String setting, boolean unresolved) {
        if (unresolved) {
            throw new StartRefusedException(
                    "The %s of shard %s has a ${...} placeholder with no value.".formatted(setting, shard),
                    "Set that environment variable or property.");
        }
    }

    // The driver lets a property override the URL, so a default must stand back from both.
    private static void defaultOption(HikariDataSource pool, String option, String value) {
        if (!pool.getJdbcUrl().contains(option + "=")) {
            pool.getDataSourceProperties().putIfAbsent(option, value);
        }
    }

    private static DataSource unpooled(String name, HikariDataSource pool) {
        try {
            return new DriverDataSource(
                    pool.getJdbcUrl(),
                    pool.getDriverClassName(),
                    pool.getDataSourceProperties(),
                    pool.getUsername(),
                    pool.getPassword());
        } catch (RuntimeException e) {
            throw new StartRefusedException(
                    "No JDBC driver accepts the URL of shard " + name + ".",
                    "Start it with jdbc:mysql:// or jdbc:h2:, and add com.mysql:mysql-connector-j or com.h2database:h2 to the dependencies.");
        }
    }

    private @Nullable String setting(String name) {
        return binder.bind(name, String.class).orElse(null);
    }

    @Override
    public void close() {
        pools.forEach(HikariDataSource::close);
    }
}
