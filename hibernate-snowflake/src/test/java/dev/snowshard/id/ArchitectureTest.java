package dev.snowshard.id;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses MODULE = new ClassFileImporter()
            .importUrl(IdGenerator.class.getProtectionDomain().getCodeSource().getLocation());
    private static final DescribedPredicate<JavaClass> ADAPTER = belongToAnyOf(
            SnowflakeId.class,
            SnowflakeIdGenerator.class,
            SnowflakeIntegrator.class,
            PersistenceUnitIds.class,
            AssignedIdHints.class,
            IdSource.class);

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
    void packagesHaveNoCycles() {
        slices().matching("dev.snowshard.(**)").should().beFreeOfCycles().check(MODULE);
    }
}
