package dev.snowshard.boot.internal.actuator;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.snowshard.id.IdGenerator;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

/** The {@code snowshard.id.*} meters. */
public final class IdMetrics implements MeterBinder {
    private final SingletonSupplier<IdGenerator> ids;

    public IdMetrics(Supplier<IdGenerator> ids) {
        this.ids = SingletonSupplier.of(ids);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Gauge.builder("snowshard.id.node", () -> status().node().orElse(-1))
                .description("The leased node number, or -1 with no lease")
                .register(registry);
        TimeGauge.builder("snowshard.id.lease.left", () -> status().leaseLeft().toMillis(), MILLISECONDS)
                .description("How long ids would last without the lease store")
                .register(registry);
        TimeGauge.builder("snowshard.id.lead", () -> status().lead().toMillis(), MILLISECONDS)
                .description("How far the latest id is stamped ahead of this host's clock")
                .register(registry);
        FunctionCounter.builder("snowshard.id.waits", this, metrics ->
                        (double) metrics.status().waits())
                .description("Calls that waited for the clock or for a lease")
                .register(registry);
    }

    private IdGenerator.Status status() {
        return ids.obtain().status();
    }
}
