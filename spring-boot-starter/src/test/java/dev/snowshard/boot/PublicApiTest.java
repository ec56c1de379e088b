package dev.snowshard.boot;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

/** Applications may rely on every type listed here, so adding one is a decision. */
class PublicApiTest {
    private static final String API = """
            dev.snowshard.boot.IdAutoConfiguration
            dev.snowshard.boot.IdsActuatorAutoConfiguration
            dev.snowshard.boot.LatestAutoConfiguration
            dev.snowshard.boot.LatestProperties
            dev.snowshard.boot.PublicIdAutoConfiguration
            dev.snowshard.boot.PublicIdProperties
            dev.snowshard.boot.PublicIdProperties.Codec
            dev.snowshard.boot.ShardingAutoConfiguration
            dev.snowshard.boot.ShardsActuatorAutoConfiguration
            dev.snowshard.boot.SnowshardProperties
            dev.snowshard.boot.SnowshardProperties.Command
            dev.snowshard.boot.SnowshardProperties.CrossShardForeignKeys
            dev.snowshard.boot.SnowshardProperties.IdProperties
            dev.snowshard.boot.SnowshardProperties.RebalanceProperties
            dev.snowshard.boot.SnowshardProperties.ShardProperties
            dev.snowshard.boot.SnowshardProperties.TableProperties
            dev.snowshard.boot.latest.LatestPage
            dev.snowshard.boot.latest.LatestRows
            """;

    @Test
    void onlyTheseTypesArePublicOutsideInternal() {
        var module = new ClassFileImporter()
                .importUrl(SnowshardProperties.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation());

        assertThat(module.stream()
                        .filter(type -> !type.getName().contains(".internal.") && isVisible(type))
                        .map(type -> type.getName().replace('$', '.')))
                .containsExactlyInAnyOrderElementsOf(API.lines().toList());
    }

    private static boolean isVisible(JavaClass type) {
        return type.getModifiers().contains(JavaModifier.PUBLIC)
                && type.getEnclosingClass().map(PublicApiTest::isVisible).orElse(true);
    }
}
