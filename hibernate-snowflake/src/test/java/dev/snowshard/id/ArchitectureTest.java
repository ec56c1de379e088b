package dev.snowshard.id;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses MODULE = new ClassFileImporter()
            .importUrl(IdGenerator.class.getProtectionDomain().getCodeSource().getLocation());
    private static final DescribedPredicate<JavaClass> ADAPTER = resideInAnyPackage(
                    "dev.snowshard.id.internal.hibernate")
            .or(belongToAnyOf(SnowflakeId.class, IdSource.class));

    /** Each part, and the parts that it may use. */
    private static final Map<String, Set<String>> MAY_USE = Map.ofEntries(
            Map.entry("hibernate", Set.of("IdGenerator", "lease", "values", "internal")),
            Map.entry("IdGenerator", Set.of("lease", "values")),
            Map.entry("PublicIds", Set.of("publicid", "values")),
            Map.entry("lease", Set.of("values", "internal")),
            Map.entry("publicid", Set.of("values")),
            Map.entry("values", Set.of("internal")),
            Map.entry("internal", Set.of()));

    @Test
    void theModuleNeedsOnlyTheJdkHibernateAndCrac() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "dev.snowshard.id..",
                        "java..",
                        "javax.sql",
                        "javax.crypto..",
                        "org.jspecify..",
                        "org.crac",
                        "org.hibernate..")
                .check(MODULE);
    }

    @Test
    void onlyTheAdapterUsesHibernate() {
        noClasses()
                .that(DescribedPredicate.not(ADAPTER))
                .should()
                .dependOnClassesThat(ADAPTER.or(resideInAnyPackage("org.hibernate..")))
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

    /** A part is a package, but the API is split: its entry points lie above the internals, and its values below. */
    private static String partOf(JavaClass type) {
        if (ADAPTER.test(type)) {
            return "hibernate";
        }
        if (type.isEquivalentTo(IdGenerator.class) || type.isEquivalentTo(PublicIds.class)) {
            return type.getSimpleName();
        }
        String name = type.getPackageName();
        return name.equals("dev.snowshard.id") ? "values" : name.substring(name.lastIndexOf('.') + 1);
    }
}
