package dev.snowshard.sharding;

import com.zaxxer.hikari.HikariDataSource;
import dev.snowshard.sharding.internal.ShardedDataSource;
import dev.snowshard.sharding.internal.connection.Shard;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.topology.ShardingSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** A sharded DataSource on pools of its own. The shards are named s0, s1 and so on. */
public final class Application implements AutoCloseable {
    private final List<HikariDataSource> pools = new ArrayList<>();
    private final ShardingSettings settings;
    private ShardedDataSource source;

    public Application(List<DataSource> databases, List<Integer> weights, List<TableRule> rules) {
        List<Shard> shards = new ArrayList<>();
        for (DataSource database : databases) {
            var pool = new HikariDataSource();
            pool.setDataSource(database);
            pool.setMaximumPoolSize(6);
            pool.setMinimumIdle(1);
            pool.setConnectionTimeout(3_000);
            pools.add(pool);
            shards.add(new Shard(
                    "s" + shards.size(),
                    weights.get(shards.size()),
                    pool,
                    pool::evictConnection,
                    6,
                    Duration.ofSeconds(30),
                    database));
        }
        settings = new ShardingSettings(shards, rules, null);
    }

    public ShardingSettings settings() {
        return settings;
    }

    /** Starts it, if that is still to do. */
    public ShardedDataSource source() {
        if (source == null) {
            source = new ShardedDataSource(settings, false, () -> {});
            source.open();
        }
        return source;
    }

    @Override
    public void close() {
        if (source != null) {
            source.close();
        }
        pools.forEach(HikariDataSource::close);
    }
}
