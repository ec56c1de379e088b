package dev.snowshard.id.internal.lease;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.id.IdLayout;
import dev.snowshard.id.NodeRange;
import dev.snowshard.testing.Checkpoint;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** No process is copied here. Copies share only what was there at the checkpoint, so none of that may issue an id. */
@Timeout(60)
class CheckpointTest {
    private static final IdLayout LAYOUT = IdLayout.parse(null, null);

    private final Checkpoint checkpoint = new Checkpoint();

    @ParameterizedTest
    @EnumSource
    void idsWaitForTheRestoreWithNoIoAndThenComeFromANewLease(Engine engine) throws Exception {
        Database database = engine.newDatabase();
        var borrowed = new AtomicInteger();
        ConnectionLender.Borrow counting = () -> {
            borrowed.incrementAndGet();
            return database.connect();
        };
        try (LeasedGenerator ids = generator(new JdbcLeaseStore(new ConnectionLender(counting, Connection::close)))) {
            long before = ids.next();
            borrowed.set(0);

            checkpoint.take();
            CompletableFuture<Long> during = CompletableFuture.supplyAsync(ids::next);
            assertThatThrownBy(() -> during.get(200, MILLISECONDS)).isInstanceOf(TimeoutException.class);
            assertThat(borrowed).hasValue(0);

            checkpoint.restore();
            assertThat(during.get()).isGreaterThan(before);
            assertThat(LAYOUT.decode(before).node()).isZero();
            assertThat(LAYOUT.decode(during.get()).node()).isOne();
        }
    }

    @Test
    void aRestoredGeneratorLeasesBeforeAnyoneAsksForAnId() throws Exception {
        try (LeasedGenerator ids = generator(new MemoryLeaseStore())) {
            ids.start();
            checkpoint.take();
            assertThat(ids.status().node()).isEmpty();

            checkpoint.restore();
            while (ids.status().node().isEmpty()) {
                Thread.sleep(5);
            }
            assertThat(ids.status().node()).hasValue(1);
        }
    }

    @Test
    void aClaimThatWasUnderWayAtTheCheckpointIssuesNoId() {
        var memory = new MemoryLeaseStore();
        var first = new AtomicBoolean(true);
        var store = (LeaseStore) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {LeaseStore.class}, (_, method, arguments) -> {
                    Object reply = method.invoke(memory, arguments);
                    if (method.getName().equals("insert") && first.getAndSet(false)) {
                        checkpoint.take();
                        checkpoint.restore();
                    }
                    return reply;
                });
        try (LeasedGenerator ids = generator(store)) {
            assertThat(LAYOUT.decode(ids.next()).node()).isOne();
        }
    }

    private LeasedGenerator generator(LeaseStore store) {
        return checkpoint.including(
                () -> new LeasedGenerator(store, LAYOUT, NodeRange.parse("auto", LAYOUT), Ticker.SYSTEM));
    }
}
