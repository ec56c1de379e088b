package dev.snowshard.sharding.internal.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.sharding.Application;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A move on H2 that another release left unfinished has aliases for classes that are gone. */
class StaleAliasTest {
    private final Fixture cluster = new Fixture(
            Engine.H2,
            3,
            List.of(new TableRule("note", Strategy.RING, "box")),
            "create table note (id bigint primary key, box bigint not null)");

    @BeforeEach
    void interruptAMove() {
        for (int id = 0; id < 200; id++) {
            cluster.update("insert into note values (?, ?)", id, id);
        }
        cluster.stopAt("Comparing \\d+ slots");
        for (Database shard : cluster.databases()) {
            for (String function : List.of("literal", "position")) {
                shard.execute(
                        "drop alias snowshard_" + function,
                        "create force alias snowshard_%1$s for 'gone.Functions.%1$s'".formatted(function));
            }
        }
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void aStartReplacesThem() {
        try (Application restarted = cluster.start(cluster.databases())) {
            assertThat(Fixture.text(restarted, "select count(*) from note")).isEqualTo("200");
        }
    }

    @Test
    void theResumedMoveReplacesThem() {
        cluster.rebalance();

        assertThat(cluster.resharding().verify()).isEmpty();
        assertThat(cluster.text("select count(*) from note")).isEqualTo("200");
    }
}
