package dev.snowshard.id;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

/** Applications may rely on every type listed here, so adding one is a decision. */
class PublicApiTest {
    private static final String API = """
            dev.snowshard.id.IdGenerator
            dev.snowshard.id.IdGenerator.Status
            dev.snowshard.id.IdLayout
            dev.snowshard.id.IdLayout.Parts
            dev.snowshard.id.IdLayout.Range
            dev.snowshard.id.IdSetupException
            dev.snowshard.id.IdSource
            dev.snowshard.id.InvalidPublicIdException
            dev.snowshard.id.NodeRange
            dev.snowshard.id.PublicId
            dev.snowshard.id.PublicIdCodec
            dev.snowshard.id.PublicIds
            dev.snowshard.id.SnowflakeId
            """;

    @Test
    void onlyTheseTypesArePublicOutsideInternal() {
        var module = new ClassFileImporter()
                .importUrl(
                        IdGenerator.class.getProtectionDomain().getCodeSource().getLocation());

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
