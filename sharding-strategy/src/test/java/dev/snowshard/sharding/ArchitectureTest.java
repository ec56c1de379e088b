package dev.snowshard.sharding;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses MODULE = new ClassFileImporter()
            .importUrl(Shards.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void theModuleUsesNeitherSpringNorHibernate() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.springframework..", "org.hibernate..", "jakarta..", "dev.snowshard.id..")
                .check(MODULE);
    }

    @Test
    void placementIsPure() {
        noClasses()
                .that()
                .resideInAPackage("..placement")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql", "javax.sql")
                .check(MODULE);
        noClasses()
                .that()
                .resideInAPackage("..placement")
                .and()
                .haveNameNotMatching(".*(KeyRouter|SlotAlgorithm)")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache..")
                .check(MODULE);
    }

    @Test
    void theOptionalDriversStayInClassesOfTheirOwn() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..dialect..", "..catalog", "..connection", "..topology", "..startup", "..rebalance")
                .and()
                .haveNameNotMatching(".*(ConnectorJ|H2Functions|Cursors)")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("com.mysql..", "org.h2..")
                .check(MODULE);
    }

    @Test
    void onlyTheSyntaxPackageSeesTheParser() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..syntax")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.antlr..", "org.apache.shardingsphere.sql..")
                .check(MODULE);
    }

    @Test
    void eachPackageImportsOnlyThoseBelowIt() {
        List<String> layers = Stream.of(
                        "jdbc",
                        "rebalance",
                        "startup",
                        "execute",
                        "merge",
                        "transaction",
                        "topology",
                        "connection",
                        "planner",
                        "route",
                        "plan",
                        "syntax",
                        "dialect.*",
                        "catalog",
                        "dialect",
                        "placement")
                .map(name -> "..internal." + name)
                .toList();
        for (int i = 1; i < layers.size(); i++) {
            noClasses()
                    .that()
                    .resideInAPackage(layers.get(i))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(layers.subList(0, i).toArray(String[]::new))
                    .check(MODULE);
        }
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.snowshard.(**)").should().beFreeOfCycles().check(MODULE);
    }
}
