package dev.snowshard.boot.internal.actuator;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.metrics.micrometer.MicrometerMetricsTrackerFactory;
import dev.snowshard.sharding.internal.connection.ShardPool;
import dev.snowshard.sharding.internal.execute.DataSourceContext;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.concurrent.atomic.LongAdder;

/** Reads the cluster's own counters, so that a statement pays nothing more for being measured. */
public record ShardMetrics(DataSourceContext cluster) implements MeterBinder {

    @Override
    public void bindTo(MeterRegistry registry) {
        FunctionCounter.builder("snowshard.statements.spread", cluster, DataSourceContext::spreadStatements)
                .description("Statements that went to several shards")
                .register(registry);
        FunctionCounter.builder("snowshard.statements.refused", cluster, DataSourceContext::refusals)
                .description("Statements that were refused")
                .register(registry);
        for (ShardPool pool : cluster.pools()) {
            FunctionCounter.builder("snowshard.statements", pool.statements(), LongAdder::sum)
                    .description("Statements sent to a shard")
                    .tag("shard", pool.name())
                    .register(registry);
            Gauge.builder(
                            "snowshard.branches.in.doubt",
                            cluster,
                            all -> all.recovery().inDoubt(pool.name()))
                    .description(
                            "Prepared branches on a shard that have waited for their outcome longer than a commit takes")
                    .tag("shard", pool.name())
                    .register(registry);
            Gauge.builder("snowshard.connections.waiting", pool, cluster::waitingFor)
                    .description("Callers waiting for a connection of a shard's pool")
                    .tag("shard", pool.name())
                    .register(registry);
            if (pool.shard().pool() instanceof HikariDataSource hikari && hikari.getMetricsTrackerFactory() == null) {
                hikari.setMetricsTrackerFactory(new MicrometerMetricsTrackerFactory(registry));
            }
        }
    }
}
