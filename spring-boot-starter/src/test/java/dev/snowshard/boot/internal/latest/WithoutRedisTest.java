package dev.snowshard.boot.internal.latest;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.snowshard.boot.latest.LatestPage;
import dev.snowshard.boot.latest.LatestRows;
import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.Item;
import dev.snowshard.boot.support.Running;
import dev.snowshard.testing.Engine;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Redis is optional, and used only where it was asked for. Finding it connects to nothing. */
class WithoutRedisTest {
    private final ApplicationContextRunner boot =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(DataRedisAutoConfiguration.class));

    private static boolean found(ConfigurableApplicationContext context) {
        return ConfiguredRedis.find(context.getBeanFactory(), context.getEnvironment()) != null;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theDatabaseGivesThePages(boolean sharded) {
        App app = Item.on(sharded ? App.sharded(Engine.H2, 2) : App.unsharded(Engine.H2, Engine.H2.newDatabase()));
        try (Running running =
                app.set("snowshard.tables.item.latest.column", "name").start()) {
            List<Item> items = List.of(Item.of(1), Item.of(2), Item.of(3), Item.of(4));
            for (Item item : items) {
                item.name = item.shopId == 2 ? "other" : "lamp";
                running.save(item);
            }
            LatestRows latest = running.bean(LatestRows.class);

            LatestPage<Item> first = latest.page(Item.class, "lamp", 2);
            LatestPage<Item> second = latest.page(Item.class, "lamp", 2, first.next());

            assertThat(first.rows()).extracting(item -> item.shopId).containsExactly(4L, 3L);
            assertThat(second.rows()).extracting(item -> item.shopId).containsExactly(1L);
            assertThat(second.next()).isNull();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "timeout=1s, false",
        "host=127.0.0.1, true",
        "URL=redis://127.0.0.1:1, true",
        "cluster.nodes[0]=127.0.0.1:1, true"
    })
    void bootsDefaultAddressIsNotAChoice(String setting, boolean chosen) {
        boot.withPropertyValues("spring.data.redis." + setting)
                .run(context -> assertThat(found(context)).isEqualTo(chosen));
    }

    @Test
    void theApplicationsOwnBeansAreAChoice() {
        boot.withBean(LettuceConnectionFactory.class, LettuceConnectionFactory::new)
                .run(context -> assertThat(found(context)).isTrue());
        boot.withBean(RedisStandaloneConfiguration.class, RedisStandaloneConfiguration::new)
                .run(context -> assertThat(found(context)).isTrue());
        boot.withBean(DataRedisConnectionDetails.class, () -> new DataRedisConnectionDetails() {
                    @Override
                    public Standalone getStandalone() {
                        return Standalone.of("127.0.0.1", 1);
                    }
                })
                .run(context -> assertThat(found(context)).isTrue());
        new ApplicationContextRunner()
                .withBean("one", LettuceConnectionFactory.class, LettuceConnectionFactory::new)
                .withBean("two", LettuceConnectionFactory.class, LettuceConnectionFactory::new)
                .run(context -> assertThatThrownBy(() -> found(context)).hasMessageContaining("@Primary"));
    }

    @Test
    void onlyOneClassNeedsSpringDataRedis() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(ConfiguredRedis.class)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.springframework..redis..", "io.lettuce..")
                .check(new ClassFileImporter()
                        .withImportOption(new ImportOption.DoNotIncludeTests())
                        .importPackages("dev.snowshard.boot"));
    }
}
