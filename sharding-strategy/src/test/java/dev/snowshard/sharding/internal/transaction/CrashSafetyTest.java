package dev.snowshard.sharding.internal.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.snowshard.sharding.Application;
import dev.snowshard.sharding.Intercept;
import dev.snowshard.sharding.internal.startup.Startup;
import dev.snowshard.sharding.internal.transaction.Bank.Outcome;
import dev.snowshard.sharding.refusal.StartRefusedException;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A shard keeps what it has committed or prepared, or the start is refused. */
class CrashSafetyTest {
    @TempDir
    Path folder;

    private Database file(String name) {
        return new Database("jdbc:h2:file:" + folder + "/" + name, "root", "");
    }

    private static void start(DataSource shard) throws Exception {
        try (var application = new Application(List.of(shard), List.of(1), List.of())) {
            new Startup(application.settings()).close();
        }
    }

    @Test
    void h2FilesKeepAllOrNoneOfEachCommitWhenTheProcessIsKilled() {
        List<Database> shards = Bank.create(Stream.of("a", "b").map(this::file).toList());
        // H2 forgets the setting with the file closed, so the killed process has to set it again.
        new Bank(shards).close();
        Map<Long, Outcome> told = new HashMap<>();

        try (var teller = new Teller(shards.get(0).url(), shards.get(1).url())) {
            assertThat(teller.awaitReady()).isTrue();
            assertThat(teller.transfer(0, 0, 1)).isEqualTo(Outcome.COMMITTED);
            var killer = CompletableFuture.runAsync(
                    teller::close, CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS));
            for (long transfer = 1; teller.alive(); transfer++) {
                told.put(transfer, teller.transfer(transfer, 0, 1));
            }
            killer.join();
        }
        new Bank(shards).close();

        assertThat(Bank.audit(shards, told)).contains(0L);
        assertThat(Bank.prepared(shards)).isZero();
    }

    @Test
    void anH2FileThatWouldStillWriteLateIsRefused() {
        file("a").execute("create user clerk password ''");

        assertThatThrownBy(() -> start(new Database(file("a").url(), "clerk", "").dataSource()))
                .isInstanceOf(StartRefusedException.class)
                .hasMessageContainingAll("H2 shard s0 writes its commits late", "admin rights");
        assertThatThrownBy(() -> start(file("a;WRITE_DELAY=100").dataSource()))
                .isInstanceOf(StartRefusedException.class)
                .hasMessageContaining("Take WRITE_DELAY out of its URL");
    }

    @ParameterizedTest
    @CsvSource({"8.0.4-rc,true", "8.0.29,true", "8.0.28-19,true", "8.0.30,false", "8.0.100,false", "9.0.1,false"})
    void aMySqlWithoutCrashSafeXaIsRefused(String version, boolean refused) {
        Database shard = Engine.MYSQL.newDatabase();
        DataSource reporting = Intercept.method(DataSource.class, shard.dataSource(), "getConnection", _ -> {
            Connection real = shard.connect();
            var server = Intercept.method(
                    DatabaseMetaData.class, real.getMetaData(), "getDatabaseProductVersion", _ -> version);
            return Intercept.method(Connection.class, real, "getMetaData", _ -> server);
        });

        Throwable thrown = catchThrowable(() -> start(reporting));

        if (refused) {
            assertThat(thrown)
                    .isInstanceOf(StartRefusedException.class)
                    .hasMessageContainingAll("Shard s0 is MySQL " + version, "8.0.30", "8.4 and 9.x are supported");
        } else {
            assertThat(thrown).isNull();
        }
    }
}
