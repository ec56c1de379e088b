package dev.snowshard.id;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.id.Mappings.Boxed;
import dev.snowshard.id.Mappings.ByProperty;
import dev.snowshard.id.Mappings.Derived;
import dev.snowshard.id.Mappings.Generic;
import dev.snowshard.id.Mappings.GenericNarrow;
import dev.snowshard.id.Mappings.Imported;
import dev.snowshard.id.Mappings.Inheriting;
import dev.snowshard.id.Mappings.Narrow;
import dev.snowshard.id.Mappings.Primitive;
import dev.snowshard.id.Mappings.WithEmbeddedId;
import dev.snowshard.id.Mappings.WithIdClass;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import jakarta.persistence.Entity;
import jakarta.persistence.OptimisticLockException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.hibernate.SessionFactory;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(Engine.class)
class SnowflakeIdTest {
    private static final List<String> statements = new ArrayList<>();
    private static Database database;
    private static SessionFactory unit;

    @Parameter
    Engine engine;

    @BeforeParameterizedClassInvocation
    static void open(Engine engine) {
        StatementInspector recorder = sql -> {
            statements.add(sql);
            return sql;
        };
        database = engine.newDatabase();
        unit = Units.open(
                database,
                Map.of("hibernate.jdbc.batch_size", 50, "hibernate.session_factory.statement_inspector", recorder),
                Mappings.ALL);
    }

    @AfterParameterizedClassInvocation
    static void close() {
        unit.close();
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                Boxed.class,
                Primitive.class,
                ByProperty.class,
                Inheriting.class,
                Generic.class,
                WithIdClass.class,
                WithEmbeddedId.class,
                Imported.class
            })
    void everyMappingGetsIdsFromPersistMergeAndAStatelessSession(Class<?> type) throws Exception {
        String rows = type.getAnnotation(Entity.class).name() + " where id > " + Integer.MAX_VALUE;
        long before = database.count(rows);
        Object persisted = type.getDeclaredConstructor().newInstance();
        Object merged = type.getDeclaredConstructor().newInstance();
        Object inserted = type.getDeclaredConstructor().newInstance();

        unit.inTransaction(session -> session.persist(persisted));
        unit.inTransaction(session -> session.merge(merged));
        unit.inStatelessTransaction(session -> session.insert(inserted));

        assertThat(database.count(rows)).isEqualTo(before + 3);
    }

    @Test
    void aDerivedIdIsItsOwners() {
        var derived = new Derived();
        derived.owner = new Boxed();
        unit.inTransaction(session -> {
            session.persist(derived.owner);
            session.persist(derived);
        });
        assertThat(derived.id).isPositive().isEqualTo(derived.owner.id);
    }

    @Test
    void manyInsertsAreOneBatchedStatementAndNoSelect() {
        statements.clear();
        unit.inTransaction(session -> {
            for (int i = 0; i < 50; i++) {
                session.persist(new Boxed());
            }
        });
        assertThat(statements).singleElement().asString().startsWith("insert into boxed");
    }

    @Test
    void anAssignedIdIsKeptWhereAllowed() {
        List<Imported> imports = List.of(new Imported(), new Imported(), new Imported());
        imports.forEach(imported -> imported.id = imports.indexOf(imported) + 1L);

        unit.inTransaction(session -> session.persist(imports.get(0)));
        unit.inTransaction(session -> session.merge(imports.get(1)));
        unit.inStatelessTransaction(session -> session.insert(imports.get(2)));

        assertThat(database.column(Long.class, "select id from imported where id < 9 order by id"))
                .containsExactly(1L, 2L, 3L);
    }

    @Test
    void anAssignedIdIsOtherwiseRefusedAndNeverReplaced() {
        var boxed = new Boxed();
        boxed.id = 5L;
        var embedded = new WithEmbeddedId();
        embedded.key.id = 5L;
        var paired = new WithIdClass();
        paired.id = 5L;

        for (Object entity : List.of(boxed, embedded, paired)) {
            assertThatThrownBy(() -> unit.inStatelessTransaction(session -> session.insert(entity)))
                    .hasMessageContainingAll(".id of a new entity is already 5", "allowAssigned = true");
            assertThatThrownBy(() -> unit.inTransaction(session -> session.persist(entity)))
                    .hasMessageFindingMatch("already 5|etached entity passed to persist");
            assertThatThrownBy(() -> unit.inTransaction(session -> session.merge(entity)))
                    .hasMessageFindingMatch("already 5|updated or deleted by another transaction");
        }
        String fix = "If the entity is new, leave its id unset, or keep the id with @SnowflakeId(allowAssigned = true)";
        assertThatThrownBy(() -> unit.inTransaction(session -> session.persist(boxed)))
                .hasMessageContainingAll("Mappings$Boxed", fix);
        assertThatThrownBy(() -> unit.inTransaction(session -> session.merge(boxed)))
                .isInstanceOf(OptimisticLockException.class)
                .hasMessageContainingAll("Mappings$Boxed", fix);
        assertThat(List.of(boxed.id, embedded.key.id, paired.id)).containsOnly(5L);
    }

    @Test
    void aTypeTooNarrowFailsTheStartNamingClassAndField() {
        assertThatThrownBy(() -> Units.open(engine.newDatabase(), Narrow.class))
                .isInstanceOf(IdSetupException.class)
                .hasMessageContainingAll("Mappings$Narrow.number", "type int", "Declare it as long or Long");
        assertThatThrownBy(() -> Units.open(engine.newDatabase(), GenericNarrow.class))
                .isInstanceOf(IdSetupException.class)
                .hasMessageContainingAll("Mappings$GenericBase.id", "type Integer");
    }
}
