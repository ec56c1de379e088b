package dev.snowshard.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.boot.forum.Category;
import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.Running;
import dev.snowshard.id.SnowflakeId;
import dev.snowshard.testing.Engine;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.SecondaryTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A bulk statement on an entity with several tables changes only the rows that meet its condition by then. */
@ParameterizedClass
@EnumSource(Engine.class)
class BulkStatementsTest {
    private static final List<String> statements = new CopyOnWriteArrayList<>();
    private static final List<Running> apps = new ArrayList<>();

    @Parameter
    Engine engine;

    public static final class Recorder implements StatementInspector {
        private static final long serialVersionUID = 1;

        @Override
        public String inspect(String sql) {
            statements.add(sql);
            return sql;
        }
    }

    @MappedSuperclass
    abstract static class Row {
        @Id
        @SnowflakeId
        Long id;
    }

    @Entity(name = "Account")
    @Inheritance(strategy = InheritanceType.JOINED)
    static class Account extends Row {
        int balance = 100;

        @ManyToOne
        Category category;
    }

    @Entity(name = "Savings")
    static class Savings extends Account {
        int rate;
    }

    @Entity(name = "Wallet")
    @SecondaryTable(name = "wallet_money")
    static class Wallet extends Row {
        @Column(table = "wallet_money")
        Integer balance = 100;

        @ElementCollection
        Set<String> tags = new HashSet<>(Set.of("a"));
    }

    @Entity(name = "Card")
    @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
    static class Card extends Row {
        int balance = 100;
    }

    @Entity(name = "GiftCard")
    static class GiftCard extends Card {}

    @BeforeParameterizedClassInvocation
    static void start(Engine engine) {
        apps.add(withEntities(App.sharded(engine, 2))
                .rule("category", "broadcast")
                .rule("account", "modulo")
                .rule("wallet", "modulo")
                .rule("card", "modulo")
                .start());
        if (engine == Engine.MYSQL) {
            apps.add(withEntities(App.unsharded(engine, engine.newDatabase())).start());
        }
    }

    private static App withEntities(App app) {
        return app.entities(Category.class, Account.class, Savings.class, Wallet.class, Card.class, GiftCard.class)
                .set("spring.jpa.properties.hibernate.session_factory.statement_inspector", Recorder.class.getName());
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        apps.forEach(Running::close);
        apps.clear();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Account", "Savings", "Wallet", "Card", "GiftCard"})
    void aStatementThatWaitsForAWithdrawalSeesTheNewBalance(String entity) {
        for (Running app : apps) {
            for (String second : List.of("update %s set balance = balance - 100", "delete from %s")) {
                String row = " where id = " + app.save(newRow(entity)).id;
                String covered = row + " and balance >= 100";
                var waiting = new CompletableFuture<Integer>();

                app.run(_ -> {
                    assertThat(execute(app, "update " + entity + " set balance = balance - 100" + covered))
                            .isOne();
                    waiting.completeAsync(() -> execute(app, second.formatted(entity) + covered));
                    // Time to reach the lock. Coming later, it would give the right answer with no lock too.
                    waiting.copy()
                            .completeOnTimeout(0, 150, TimeUnit.MILLISECONDS)
                            .join();
                });

                assertThat(waiting.join()).as(second).isZero();
                app.run(entities -> assertThat(
                                entities.createQuery("select balance from " + entity + row, Integer.class)
                                        .getResultList())
                        .containsExactly(0));
            }
        }
    }

    @Test
    void aTableThatTheConditionJoinsIsNotNamedInTheLock() {
        Running app = apps.getFirst();
        var savings = new Savings();
        savings.category = app.save(new Category(1, "gold"));
        app.save(savings);
        statements.clear();

        assertThat(execute(app, "update Savings s set s.rate = 2 where s.category.name = 'gold'"))
                .isOne();
        assertThat(statements.getFirst())
                .contains("join category c1_0")
                .endsWith(engine == Engine.MYSQL ? " for update of s1_0,s1_1" : " for update");
    }

    @Test
    void anUpdateOfASecondaryTableAddsTheRowsThatAreMissingThere() {
        for (Running app : apps) {
            List<Long> ids = new ArrayList<>();
            for (Integer balance : Arrays.asList(null, 7, null, null)) {
                var wallet = new Wallet();
                wallet.balance = balance;
                ids.add(app.save(wallet).id);
            }
            String rows = " where id >= " + ids.getFirst();

            assertThat(execute(app, "update Wallet set balance = 1" + rows)).isEqualTo(4);
            assertThat(app.jdbc()
                            .queryForList("select balance from wallet_money" + rows + " order by id", Integer.class))
                    .containsExactly(1, 1, 1, 1);
        }
    }

    private static Row newRow(String entity) {
        return switch (entity) {
            case "Wallet" -> new Wallet();
            case "Card", "GiftCard" -> new GiftCard();
            default -> new Savings();
        };
    }

    private static int execute(Running app, String jpql) {
        return app.get(entities -> entities.createQuery(jpql).executeUpdate());
    }
}
