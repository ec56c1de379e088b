package dev.snowshard.samples.benchmarks.application;

import static java.util.stream.Collectors.joining;

import dev.snowshard.id.IdSource;
import dev.snowshard.testing.Database;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import me.ahoo.cosid.snowflake.MillisecondSnowflakeId;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.hibernate.autoconfigure.HibernatePropertiesCustomizer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;

/** The ways of running the application. All use the same tables on one server. */
public enum Setup {
    /** Default settings, and every promise on. */
    SNOWSHARD,
    /** ShardingSphere-JDBC as its manual sets it up for Spring Boot, with CosId's ids. */
    STOCK,
    /** Stock, with Hibernate's batching and the driver's batch rewriting and statement caches, and no pool around it. */
    TUNED,
    /** One database with Boot's defaults, and CosId's ids. */
    PLAIN;

    private static final String DRIVER_TUNING =
            "?rewriteBatchedStatements=true&cachePrepStmts=true&prepStmtCacheSize=250&prepStmtCacheSqlLimit=2048";

    /** Makes empty databases for it, and gives their URLs. */
    public List<String> createDatabases(Database root, String name, int shards) {
        return IntStream.range(0, this == PLAIN ? 1 : shards)
                .mapToObj(i -> {
                    String database = name + "_" + i;
                    root.execute(
                            "create database " + database,
                            "use " + database,
                            "create table post (id bigint primary key, board_id bigint not null, title varchar(255), score int not null, key (board_id, id))",
                            "create table comment (id bigint primary key, post_id bigint not null, board_id bigint not null, text varchar(255), key (post_id))");
                    return root.url() + database;
                })
                .toList();
    }

    public ConfigurableApplicationContext start(List<String> urls) {
        Map<String, Object> settings = new HashMap<>(Map.of(
                "server.address",
                "127.0.0.1",
                "server.port",
                "0",
                "logging.level.root",
                "error",
                "spring.main.banner-mode",
                "off",
                "spring.datasource.username",
                "root"));
        var application = new SpringApplicationBuilder(Forum.class).registerShutdownHook(false);
        // Another benchmark puts Redis on the class path.
        String excluded = "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration,"
                + "org.springframework.boot.data.redis.autoconfigure.DataRedisReactiveAutoConfiguration";
        if (this == SNOWSHARD) {
            IntStream.range(0, urls.size()).forEach(i -> settings.put("snowshard.shards.s" + i + ".url", urls.get(i)));
            settings.putAll(Map.of(
                    "snowshard.tables.post.strategy",
                    "ring",
                    "snowshard.tables.post.key",
                    "board_id",
                    "snowshard.tables.comment.strategy",
                    "modulo",
                    "snowshard.tables.comment.key",
                    "post_id"));
        } else {
            excluded += ",dev.snowshard.boot.IdAutoConfiguration";
            var cosId = new MillisecondSnowflakeId(1);
            IdSource ids = (name, entity, session) -> cosId.generate();
            application.initializers((GenericApplicationContext context) -> context.registerBean(
                    HibernatePropertiesCustomizer.class, () -> hibernate -> hibernate.put(IdSource.SETTING, ids)));
            settings.putAll(this == PLAIN ? Map.of("spring.datasource.url", urls.get(0)) : shardingSphere(urls));
        }
        settings.put("spring.autoconfigure.exclude", excluded);
        return application.properties(settings).run();
    }

    private Map<String, Object> shardingSphere(List<String> urls) {
        String yaml = IntStream.range(0, urls.size())
                .mapToObj(i -> """
              s%d:
                dataSourceClassName: com.zaxxer.hikari.HikariDataSource
                driverClassName: com.mysql.cj.jdbc.Driver
                jdbcUrl: "%s"
                username: root
                password: ""
            """.formatted(i, urls.get(i) + (this == TUNED ? DRIVER_TUNING : "")))
                .collect(joining("", "databaseName: " + name() + "\ndataSources:\n", """
            rules:
              - !SHARDING
                tables:
                  post: { actualDataNodes: "s${0..%1$d}.post" }
                  comment: { actualDataNodes: "s${0..%1$d}.comment" }
                bindingTables: [ "post,comment" ]
                defaultDatabaseStrategy:
                  standard: { shardingColumn: board_id, shardingAlgorithmName: byBoard }
                shardingAlgorithms:
                  byBoard: { type: INLINE, props: { algorithm-expression: "s${board_id %% %2$d}" } }
            """.formatted(
                                urls.size() - 1, urls.size())));
        Map<String, Object> settings = new HashMap<>();
        try {
            Path file = Files.writeString(Files.createTempFile("sharding", ".yaml"), yaml);
            file.toFile().deleteOnExit();
            settings.put("spring.datasource.url", "jdbc:shardingsphere:absolutepath:" + file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        settings.put("spring.datasource.driver-class-name", "org.apache.shardingsphere.driver.ShardingSphereDriver");
        if (this == TUNED) {
            // A connection that Boot pools keeps each shard that it has reached, and commits on all of them ever after.
            settings.put("spring.datasource.type", SimpleDriverDataSource.class.getName());
            settings.putAll(Map.of(
                    "spring.jpa.properties.hibernate.jdbc.batch_size", "1000",
                    "spring.jpa.properties.hibernate.order_inserts", "true",
                    "spring.jpa.properties.hibernate.order_updates", "true"));
        }
        return settings;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
