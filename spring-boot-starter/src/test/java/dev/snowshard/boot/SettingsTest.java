package dev.snowshard.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.snowshard.boot.internal.startup.RefusalAnalyzer;
import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.Item;
import dev.snowshard.boot.support.Running;
import dev.snowshard.id.IdGenerator;
import dev.snowshard.sharding.internal.ShardedDataSource;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import dev.snowshard.testing.MySqlServer;
import jakarta.persistence.EntityManagerFactory;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import javax.sql.DataSource;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

/** Settings as people type them. */
class SettingsTest {
    private final App app = Item.on(App.sharded(Engine.H2, 2));

    private static HikariDataSource pool(Running running, String shard) {
        return (HikariDataSource) ShardedDataSource.behind(running.bean(DataSource.class))
                .cluster()
                .pool(shard)
                .shard()
                .pool();
    }

    private static void variables(App app, Map<String, Object> values) {
        app.environment()
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", values));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            snowshard.tables.itme.strategy          | ring    | no such table                  | 'item'
            snowshard.tables.item.key               | shop_di | key 'shop_di'                  | 'shop_id'
            snowshard.tables.item.strategy          | rign    | item.strategy is 'rign'        | 'ring'
            snowshard.tables.item.stratgy           | ring    | no setting snowshard.tables    | 'strategy'
            snowshard.tables.other.key              | id      | other has no strategy          | modulo, ring or broadcast
            snowshard.tables.other                  | ring    | does not have the form         | strategy: ring
            snowshard.cross-shard-foreign-keys      | ""      | foreign-keys is empty          | remove it
            snowshard.slots                         | ""      | slots is empty                 | remove it
            snowshard.shards.s0.pasword             | hunter2 | no setting snowshard.shards.s0 | 'password'
            snowshard.shards.s0.hikari.max-pool-size | 2      | hikari.max-pool-size           | 'maximum-pool-size'
            snowshard.shards.s0.weight              | heavy   | weight is 'heavy'              | whole number
            snowshard.shards.s0.weight              | -1      | has weight -1                  | from 0 to
            snowshard.shards.s9.username            | sa      | Shard s9 has no URL            | snowshard.shards.s9.url
            snowshard.shards.s0.url                 | mysql://db0/forum | No JDBC driver       | jdbc:mysql://
            snowshard.shards.s0.password            | ${NOT_SET} | password of shard s0        | environment variable
            snowshard.shards.s0.password            | hunter2 | Shard s0 cannot be reached     | username and password
            snowshard.slot                          | 12      | no setting snowshard.slot.     | 'slots'
            snowshard.slots                         | 0       | snowshard.slots is 0           | 1 to 4096
            snowshard.id.layuot                     | twitter | no setting snowshard.id.layuot | 'layout'
            snowshard.id.layout                     | 41/15/7 | too few to reach each of 240   | fewer slots
            snowshard.cross-shard-foreign-keys      | omitt   | is 'omitt'                     | 'omit'
            spring.datasource.url                   | jdbc:h2:mem:old | not one of the shards  | snowshard.shards
            """, quoteCharacter = '"')
    void aMistakeIsNamedWithItsFix(String setting, String value, String problem, String fix) {
        app.onEveryShard("select 1").set(setting, value);

        assertThat(app.refusal()).contains(problem, fix).doesNotContain("hunter2");
    }

    @Test
    void looseSpellingsGiveTheSameRules() {
        List<Item> items;
        try (Running running = app.start()) {
            items = Item.saveMany(running);
        }
        app.unset("snowshard.")
                .rule("Item", " RING ", " shopId ")
                .set("snowshard.Slots", " 240 ")
                .set("snowshard.crossShardForeignKeys", "Omit");
        app.shards()
                .forEach((name, shard) ->
                        app.set("snowshard.shards." + name.toUpperCase(Locale.ROOT) + ".URL", " " + shard.url() + " "));

        try (Running running = app.start()) {
            Item.assertAllFound(running, items);
        }
    }

    @Test
    void aProfileOverridesOnlyUrlsAndTheEnvironmentGivesThePassword() throws IOException {
        App real = App.sharded(Engine.MYSQL, 2);
        Database root = MySqlServer.shared().root();
        root.execute("create user shop identified by 'from the environment'", "grant all on *.* to shop");
        String base = """
                spring.datasource: { username: shop, password: "${DB_PASSWORD}" }
                snowshard:
                  shards:
                    s0: { url: "jdbc:mysql://db0.invalid/shop" }
                    eu-west: { url: "jdbc:mysql://db1.invalid/shop", password: wrong, hikari.maximum-pool-size: 3 }
                  tables:
                    item: { strategy: ring, key: shop_id }
                """;
        real.unset("snowshard.").entities(Item.class);
        // A later source overrides an earlier one here, as a profile's file does.
        real.environment()
                .getPropertySources()
                .addFirst(new YamlPropertySourceLoader()
                        .load("base", new ByteArrayResource(base.getBytes(StandardCharsets.UTF_8)))
                        .get(0));
        variables(
                real,
                Map.of(
                        "DB_PASSWORD", "from the environment",
                        "SNOWSHARD_SHARDS_EUWEST_PASSWORD", "from the environment"));
        var profile = new Properties();
        profile.setProperty("snowshard.shards.s0.url", real.shard("s0").url());
        profile.setProperty("snowshard.shards.eu-west.url", real.shard("s1").url());
        real.environment()
                .getPropertySources()
                .addFirst(new org.springframework.core.env.PropertiesPropertySource("profile", profile));

        try (Running running = real.start()) {
            Item.assertAllFound(running, Item.saveMany(running));
            assertThat(running.shards().names()).containsExactly("eu-west", "s0");
            assertThat(pool(running, "eu-west").getMaximumPoolSize()).isEqualTo(3);
            assertThat(pool(running, "s0").getMaximumPoolSize()).isEqualTo(10);
        }
    }

    @Test
    void batchingAndStatementCachesAreOnUnlessTheUserSaysOtherwise() {
        App real = Item.on(App.sharded(Engine.MYSQL, 3));
        real.set("snowshard.shards.s1.url", real.shard("s1").url() + "?cachePrepStmts=false")
                .set("snowshard.shards.s2.hikari.data-source-properties.rewriteBatchedStatements", "false");

        try (Running running = real.start()) {
            assertThat(batchSize(running)).isEqualTo(1000);
            assertThat(pool(running, "s0").getDataSourceProperties())
                    .containsEntry("cachePrepStmts", "true")
                    .containsEntry("rewriteBatchedStatements", "true");
            assertThat(pool(running, "s1").getDataSourceProperties()).doesNotContainKey("cachePrepStmts");
            assertThat(pool(running, "s2").getDataSourceProperties())
                    .containsEntry("rewriteBatchedStatements", "false");
        }
        try (Running running =
                real.set("spring.jpa.properties.hibernate.jdbc.batch_size", "7").start()) {
            assertThat(batchSize(running)).isEqualTo(7);
        }
    }

    private static int batchSize(Running running) {
        return running.bean(EntityManagerFactory.class)
                .unwrap(SessionFactoryImplementor.class)
                .getSessionFactoryOptions()
                .getJdbcBatchSize();
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void withNoShardsOnlyIdsAreAdded(Engine engine) {
        App plain = Item.on(App.unsharded(engine, engine.newDatabase()))
                .set("spring.datasource.hikari.maximum-pool-size", "1");

        try (Running running = plain.start()) {
            assertThat(running.bean(DataSource.class)).isInstanceOf(HikariDataSource.class);
            assertThat(batchSize(running)).isLessThan(1000);
            assertThat(running.save(Item.of(1)).id)
                    .isPositive()
                    .isLessThan(running.bean(IdGenerator.class).next());
        }
    }

    @Test
    void aRefusalIsReportedAsAProblemAndAnAction() {
        Throwable failure = catchThrowable(app.rule("item", "rign")::start);

        FailureAnalysis analysis = new RefusalAnalyzer().analyze(failure);

        assertThat(analysis.getDescription()).startsWith("snowshard.tables.item.strategy is 'rign'");
        assertThat(analysis.getAction()).isEqualTo("The nearest valid name is 'ring'.");
    }

    @Test
    void everySettingHasMetadataForTheIde() throws IOException {
        String metadata = Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json"));

        assertThat(metadata)
                .contains(
                        "snowshard.shards",
                        "snowshard.tables",
                        "snowshard.slots",
                        "snowshard.cross-shard-foreign-keys",
                        "snowshard.id.layout",
                        "snowshard.id.epoch",
                        "Number of slots");
    }
}
