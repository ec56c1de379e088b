package dev.snowshard.boot;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import dev.snowshard.boot.internal.settings.Settings;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses MODULE = new ClassFileImporter()
            .importUrl(Settings.class.getProtectionDomain().getCodeSource().getLocation());

    /** Each part, and the parts that it may use. */
    private static final Map<String, Set<String>> MAY_USE = Map.ofEntries(
            Map.entry(
                    "auto-configurations",
                    Set.of(
                            "properties",
                            "latest",
                            "internal.actuator",
                            "internal.entity",
                            "internal.latest",
                            "internal.migration",
                            "internal.publicid",
                            "internal.settings",
                            "internal.startup")),
            Map.entry("internal.command", Set.of("properties", "internal.settings")),
            Map.entry("internal.settings", Set.of("properties")),
            Map.entry("internal.startup", Set.of("internal.migration")),
            Map.entry("internal.latest", Set.of("latest", "internal.entity")),
            Map.entry("internal.actuator", Set.of()),
            Map.entry("internal.entity", Set.of()),
            Map.entry("internal.migration", Set.of()),
            Map.entry("internal.publicid", Set.of()),
            Map.entry("latest", Set.of()),
            Map.entry("properties", Set.of()));

    @Test
    void shardingSphereStaysBehindTheShardingModule() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.shardingsphere..")
                .check(MODULE);
    }

    @Test
    void importsGoOneWay() {
        Map<String, Set<String>> uses = new TreeMap<>();
        for (JavaClass type : MODULE) {
            if (!type.getSimpleName().equals("package-info")) {
                Set<String> used = uses.computeIfAbsent(partOf(type), _ -> new TreeSet<>());
                type.getDirectDependenciesFromSelf().stream()
                        .map(dependency -> dependency.getTargetClass().getBaseComponentType())
                        .filter(target -> MODULE.contain(target.getName()))
                        .map(ArchitectureTest::partOf)
                        .filter(part -> !part.equals(partOf(type)))
                        .forEach(used::add);
            }
        }

        assertThat(uses).containsOnlyKeys(MAY_USE.keySet());
        uses.forEach((part, used) -> assertThat(used).as("what %s uses", part).allMatch(MAY_USE.get(part)::contains));
    }

    @Test
    void partsHaveNoCycles() {
        var parts = new SliceAssignment() {
            @Override
            public SliceIdentifier getIdentifierOf(JavaClass type) {
                return MODULE.contain(type.getName()) ? SliceIdentifier.of(partOf(type)) : SliceIdentifier.ignore();
            }

            @Override
            public String getDescription() {
                return "the module's parts";
            }
        };
        slices().assignedFrom(parts).should().beFreeOfCycles().check(MODULE);
    }

    /** A part is a package, but the top one is split: its wiring lies above the internals, and its settings below. */
    private static String partOf(JavaClass type) {
        if (type.getPackageName().equals("dev.snowshard.boot")) {
            return type.getName().contains("AutoConfiguration") ? "auto-configurations" : "properties";
        }
        return type.getPackageName().substring("dev.snowshard.boot.".length());
    }
}
