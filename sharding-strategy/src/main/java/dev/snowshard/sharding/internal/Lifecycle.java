package dev.snowshard.sharding.internal;

import dev.snowshard.sharding.internal.connection.Shard;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.plan.Spread;
import dev.snowshard.sharding.internal.planner.MigrationCheck;
import dev.snowshard.sharding.internal.route.Parameter;
import dev.snowshard.sharding.internal.route.Route;
import dev.snowshard.sharding.internal.startup.Startup;
import dev.snowshard.sharding.internal.topology.ShardingSettings;
import dev.snowshard.sharding.internal.topology.TopologyFollower;
import dev.snowshard.sharding.internal.transaction.ClusterState;
import dev.snowshard.sharding.internal.transaction.Recovery;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a sharded DataSource from untouched, through its start, to open. */
final class Lifecycle implements ClusterState {
    private static final Logger LOG = LoggerFactory.getLogger("dev.snowshard");

    /** What Hibernate and the migration tools ask the server before the application's tables are ready. */
    private static final Pattern ASKS_THE_SERVER =
            Pattern.compile("(?is)^\\s*select\\b(?!.*\\bfrom\\b(?!\\s+information_schema\\.))");

    private final ShardingSettings settings;
    private final Runnable opener;
    private final ReentrantLock lock = new ReentrantLock();
    private @Nullable Startup startup;
    private volatile @Nullable Open open;

    record Open(String cluster, Dialect dialect, TopologyFollower views, Recovery recovery) {
        Topology topology() {
            return views.current().topology();
        }
    }

    @FunctionalInterface
    private interface Stage<T extends @Nullable Object> {
        T run(Startup startup) throws SQLException;
    }

    Lifecycle(ShardingSettings settings, Runnable opener) {
        this.settings = settings;
        this.opener = opener;
    }

    ShardingSettings settings() {
        return settings;
    }

    MigrationCheck migrationCheck(String shard) {
        Open now = open;
        return now == null
                ? starting(current -> current.migrationCheck(shard))
                : new MigrationCheck(
                        shard,
                        MigrationCheck.Role.in(now.topology(), shard),
                        true,
                        now.dialect(),
                        now.topology(),
                        () -> {},
                        new HashMap<>());
    }

    void migrated(String shard) {
        if (open == null) {
            starting(current -> {
                current.migrated(shard);
                return shard;
            });
        }
    }

    TableRule adopt(TableRule rule, boolean recreated) {
        Open now = open;
        if (now == null) {
            return starting(current -> current.adopt(rule, recreated));
        }
        TableRule settled = now.topology().rules().get(rule.table());
        if (settled == null) {
            throw new StartRefusedException(
                    "The entity of table " + rule.table() + " was mapped after the first statement had run.",
                    "Declare its EntityManagerFactory as a bean, so that it is built first.");
        }
        return settled;
    }

    Open opened() {
        Open now = open;
        if (now != null) {
            return now;
        }
        // Outside the lock: it may wait for a thread that is building the entities, and needs the lock for that.
        opener.run();
        return open();
    }

    Open open() {
        lock.lock();
        try {
            Open now = open;
            return now != null ? now : starting(this::finish);
        } finally {
            lock.unlock();
        }
    }

    private Open finish(Startup current) throws SQLException {
        Startup.Outcome outcome = current.finish();
        Topology topology = outcome.topology();
        for (Shard shard : settings.shards()) {
            // Starts the pool, which also keeps an in-memory database alive.
            shard.pool().getConnection().close();
        }
        var views = new TopologyFollower(outcome.cluster(), settings.shards(), topology, outcome.schema());
        views.start();
        var recovery = new Recovery(outcome.cluster(), settings.shards(), current.dialect());
        recovery.start(() -> views.reload(0).serving());
        int sharded = views.current().keys().size();
        var opened = new Open(outcome.cluster(), current.dialect(), views, recovery);
        open = opened;
        endStart();
        LOG.info(
                "Snowshard is open: slots by shard {}, home shard {}, {} sharded and {} broadcast tables",
                settings.shards().stream()
                        .map(shard -> shard.name() + "=" + topology.map().slotsOn(shard.name()))
                        .toList(),
                topology.home(),
                sharded,
                topology.rules().size() - sharded);
        return opened;
    }

    private <T extends @Nullable Object> T starting(Stage<T> stage) {
        lock.lock();
        try {
            if (startup == null) {
                startup = new Startup(settings);
                settleLeftovers(startup);
            }
            return stage.run(startup);
        } catch (SQLException e) {
            throw new StartRefusedException(
                    "A shard failed a start-up check: " + e.getMessage(), "Correct that, then start again.", e);
        } finally {
            lock.unlock();
        }
    }

    @Override
    public String home() {
        Open now = open;
        return now != null ? now.topology().home() : starting(Startup::home);
    }

    @Override
    public Dialect dialect() {
        Open now = open;
        return now != null ? now.dialect() : starting(Startup::dialect);
    }

    @Override
    public Recovery recovery() {
        return opened().recovery();
    }

    @Override
    public TopologyFollower views() {
        return opened().views();
    }

    // A branch that a crash left prepared holds its locks, and a migration would wait for them.
    private void settleLeftovers(Startup begun) {
        Topology stored = begun.stored();
        if (stored != null) {
            try (Recovery recovery = new Recovery(begun.cluster(), settings.shards(), begun.dialect())) {
                recovery.settleAll();
            }
        }
    }

    @Override
    public List<String> serving() {
        Open now = open;
        return now != null ? now.views().current().serving() : List.of(home());
    }

    @Override
    public @Nullable Route routeDuringStart(String sql, List<Parameter> parameters) {
        return open == null && ASKS_THE_SERVER.matcher(sql).find()
                ? Route.of(Spread.SESSION, false, List.of(home()), sql, parameters)
                : null;
    }

    void close() {
        Open now = open;
        if (now != null) {
            now.recovery().close();
            now.views().close();
        }
        endStart();
    }

    /** Lets go of the start's connections and locks. */
    private void endStart() {
        lock.lock();
        try {
            if (startup != null) {
                startup.close();
                startup = null;
            }
        } finally {
            lock.unlock();
        }
    }
}
