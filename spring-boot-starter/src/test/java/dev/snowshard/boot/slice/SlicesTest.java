package dev.snowshard.boot.slice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.boot.support.Item;
import dev.snowshard.sharding.Shards;
import dev.snowshard.sharding.internal.ShardedDataSource;
import jakarta.persistence.EntityManager;
import java.util.stream.LongStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.boot.jdbc.test.autoconfigure.AutoConfigureTestDatabase;
import org.springframework.boot.jpa.test.autoconfigure.TestEntityManager;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.TestPropertySource;
import org.springframework.transaction.annotation.Transactional;

/** Spring Boot's test annotations, on an application that lists shards. */
@TestPropertySource(
        properties = {
            "snowshard.shards.s0.url=jdbc:h2:mem:${random.uuid}",
            "snowshard.shards.s1.url=jdbc:h2:mem:${random.uuid}",
            "snowshard.tables.item.strategy=ring",
            "snowshard.tables.item.key=shop_id",
            "spring.flyway.enabled=false",
            "spring.liquibase.enabled=false",
            "spring.jpa.show-sql=false",
            "spring.main.banner-mode=off"
        })
class SlicesTest {

    @Nested
    @DataJpaTest
    class OnOneEmbeddedDatabase {
        @Test
        void entitiesGetIds(@Autowired TestEntityManager entities, @Autowired DataSource dataSource) {
            assertThat(entities.persistFlushFind(Item.of(42)).id).isPositive();
            assertThat(ShardedDataSource.behind(dataSource)).isNull();
        }
    }

    @Nested
    @DataJpaTest
    @AutoConfigureTestDatabase(replace = AutoConfigureTestDatabase.Replace.NONE)
    class OnTheShards {
        @Test
        void idsCarryTheSlot(@Autowired TestEntityManager entities, @Autowired Shards shards) {
            assertThat(entities.persistFlushFind(Item.of(42)).id % 240).isEqualTo(167);
            assertThat(shards.names()).containsExactly("s0", "s1");
        }
    }

    @Nested
    @SpringBootTest
    @Transactional
    class TheWholeApplication {
        @org.junit.jupiter.api.RepeatedTest(2)
        void eachTestIsRolledBackOnEveryShard(@Autowired EntityManager entities) {
            LongStream.range(0, 20).mapToObj(Item::of).forEach(entities::persist);

            assertThat(entities.createQuery("select count(*) from Item", Long.class)
                            .getSingleResult())
                    .isEqualTo(20);
        }
    }
}
