package dev.snowshard.id.internal.lease;

import dev.snowshard.id.IdLayout;
import dev.snowshard.id.NodeRange;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;

/** Scripted clocks, and a real lease store on H2 that tells the scripted time and can be made to fail. */
final class World implements Ticker {
    static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    final Database database = Engine.H2.newDatabase();
    volatile Duration localClockError = Duration.ZERO;
    volatile Duration storeClockError = Duration.ZERO;
    volatile boolean storeIsDown;
    /** The store method that takes effect but whose reply is lost. */
    volatile String losesReplyOf = "";

    private final AtomicLong elapsed = new AtomicLong();
    private final AtomicLong pauses = new AtomicLong();

    @Override
    public long elapsedNanos() {
        return elapsed.get() - 123_456_789_000L;
    }

    @Override
    public Instant wallClock() {
        return trueTime().plus(localClockError);
    }

    @Override
    public void pause() {
        pauses.incrementAndGet();
        pass(Duration.ofMillis(1));
    }

    Instant trueTime() {
        return START.plusNanos(elapsed.get());
    }

    void pass(Duration time) {
        elapsed.addAndGet(time.toNanos());
    }

    long pauses() {
        return pauses.get();
    }

    LeasedGenerator generator(IdLayout layout) {
        return new LeasedGenerator(store(), layout, NodeRange.parse("auto", layout), this);
    }

    LeaseStore store() {
        return over(new JdbcLeaseStore(new ConnectionLender(database::connect, Connection::close)));
    }

    LeaseStore over(LeaseStore real) {
        return (LeaseStore) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {LeaseStore.class}, (proxy, method, arguments) -> {
                    if (storeIsDown && !method.getName().equals("name")) {
                        throw new IllegalStateException("connection refused");
                    }
                    if (method.getName().equals("now")) {
                        return trueTime().plus(storeClockError).toEpochMilli();
                    }
                    Object reply = method.invoke(real, arguments);
                    if (method.getName().equals(losesReplyOf)) {
                        throw new IllegalStateException("connection reset");
                    }
                    return reply;
                });
    }
}
