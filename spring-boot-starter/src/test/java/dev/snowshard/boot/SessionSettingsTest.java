package dev.snowshard.boot;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.Running;
import dev.snowshard.sharding.Resharding;
import dev.snowshard.testing.Engine;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What the pool's own SQL sets is known to Snowshard. */
class SessionSettingsTest {

    @Test
    void readCommittedFromThePoolsOwnSqlSeesEveryRowDuringAMove() {
        App app = App.sharded(Engine.MYSQL, 2)
                .rule("num", "modulo")
                .set(
                        "spring.datasource.hikari.connection-init-sql",
                        "set session transaction isolation level read committed")
                .onEveryShard("create table num (id int primary key)");
        try (Running running = app.start()) {
            running.jdbc()
                    .update(IntStream.range(0, 240)
                            .mapToObj(id -> "(" + id + ")")
                            .collect(joining(", ", "insert into num values ", "")));
            var reading = new TransactionTemplate(running.bean(PlatformTransactionManager.class));
            reading.setReadOnly(true);
            Supplier<Integer> count = () -> running.jdbc().queryForObject("select count(*) from num", Integer.class);
            List<CompletableFuture<?>> moves = new ArrayList<>();
            List<Integer> counts = new ArrayList<>();
            Resharding retiring = running.bean(Resharding.class).withWeight("s1", 0);
            assertThatThrownBy(() -> retiring.rebalance(
                            progress -> assertThat(progress.step()).doesNotStartWith("Copying")))
                    .isInstanceOf(AssertionError.class);
            reading.executeWithoutResult(_ -> {
                counts.add(count.get());
                moves.add(CompletableFuture.runAsync(() -> retiring.rebalance(_ -> {})));
                for (int i = 0; i < 30; i++) {
                    LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
                    counts.add(count.get());
                }
            });
            moves.getFirst().join();
            assertThat(counts).containsOnly(240);
            assertThat(app.counts("num")).containsExactly(240L, 0L);
            reading.setIsolationLevel(Connection.TRANSACTION_REPEATABLE_READ);
            assertThat(reading.<Collection<String>>execute(_ -> running.shards()
                            .onEach(_ -> running.jdbc().queryForObject("select @@transaction_isolation", String.class))
                            .values()))
                    .containsOnly("REPEATABLE-READ");
        }
    }
}
