package dev.snowshard.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.Running;
import dev.snowshard.testing.Engine;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Inside {@code Shards.onEach} a query sees one shard, and all else stays as it is outside. */
@ParameterizedClass
@EnumSource(Engine.class)
class OnEachShardTest {

    private final App app;

    @Entity(name = "Basket")
    static class Basket {
        @Id
        long id;

        @Version
        int version;

        int size;

        @ElementCollection
        List<String> fruit = new ArrayList<>(List.of("apple"));

        @ManyToOne
        Basket next;
    }

    OnEachShardTest(Engine engine) {
        app = App.sharded(engine, 3)
                .entities(Basket.class)
                .rule("basket", "modulo")
                .set("snowshard.cross-shard-foreign-keys", "omit");
    }

    private Running filled() {
        Running running = app.start();
        running.run(entities -> {
            Basket last = null;
            for (int id = 0; id < 12; id++) {
                var basket = new Basket();
                basket.id = id;
                basket.next = last;
                entities.persist(basket);
                last = basket;
            }
        });
        return running;
    }

    private static List<Basket> all(EntityManager entities) {
        return entities.createQuery("from Basket", Basket.class).getResultList();
    }

    @Test
    void aFlushReachesEveryRowsOwnShard() {
        try (Running running = filled()) {
            running.run(entities -> {
                List<Basket> baskets = all(entities);
                baskets.forEach(basket -> basket.fruit.clear());
                assertThat(running.shards()
                                .onEach(_ -> {
                                    baskets.forEach(basket -> basket.size++);
                                    return all(entities).size();
                                })
                                .values())
                        .containsExactly(4, 4, 4);
            });
            assertThat(app.counts("basket_fruit")).containsOnly(0L);
            assertThat(app.counts("basket where size = 3")).containsOnly(4L);
        }
    }

    @Test
    void associationsAreLoadedFromWhereTheyLive() {
        try (Running running = filled()) {
            assertThat(running.shards()
                            .onEach(_ -> running.get(entities -> all(entities).stream()
                                    .filter(basket -> basket.id > 0)
                                    .allMatch(basket ->
                                            basket.next.id == basket.id - 1 && basket.next.fruit.size() == 1)))
                            .values())
                    .containsExactly(true, true, true);
        }
    }

    @Test
    void whatItSetsIsGoneForTheNextBorrower() {
        try (Running running = filled()) {
            assertThat(running.shards()
                            .onEach(_ -> running.get(_ -> {
                                running.jdbc().execute("set @mark = 5");
                                return running.jdbc().queryForObject("select @mark", Integer.class);
                            }))
                            .values())
                    .containsOnly(5);
            assertThat(running.shards()
                            .onEach(_ ->
                                    Optional.ofNullable(running.jdbc().queryForObject("select @mark", Integer.class)))
                            .values())
                    .containsOnly(Optional.empty());
            assertThat(Running.refusal(() -> running.shards()
                            .onEach(_ -> running.jdbc().update("set transaction isolation level read committed"))))
                    .contains("connection-init-sql");
        }
    }

    @Test
    void theTimeOfAStatementIsOneOnAllShards() {
        try (Running running = filled()) {
            assertThat(running.jdbc()
                            .queryForObject("select count(distinct current_timestamp(6)) from basket", Integer.class))
                    .isOne();
        }
    }

    @Test
    void aViewOrAColumnThatIsAddedLaterIsKnownWithoutARestart() {
        try (Running running = filled()) {
            app.onEveryShard("create view big as select * from basket", "alter table basket add extra int default 3");
            assertThat(Running.refusal(() -> running.jdbc().queryForList("select * from big")))
                    .contains("view big uses basket");
            app.onEveryShard("alter table basket add other int default 4");
            await().untilAsserted(() -> assertThat(running.jdbc()
                            .queryForMap("select distinct * from (select * from basket) b where id in (1, 99)"))
                    .containsEntry("other", 4));
        }
    }
}
