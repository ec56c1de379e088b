package dev.snowshard.sharding;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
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
                .haveNameNotMatching(".*(ConnectorJ|H2Functions)")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("com.mysql..", "org.h2..")
                .check(MODULE);
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.snowshard.(**)").should().beFreeOfCycles().check(MODULE);
    }
}
