package dev.snowshard.sharding.jdbc;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.commit.Recovery;
import dev.snowshard.sharding.fence.View;
import dev.snowshard.sharding.key.NaturalOrder;
import dev.snowshard.sharding.shard.Admission;
import dev.snowshard.sharding.shard.Fanout;
import dev.snowshard.sharding.shard.Shard;
import dev.snowshard.sharding.shard.ShardPool;
import dev.snowshard.sharding.internal.route.PlannedStatement;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What all the connections of one sharded DataSource share. */
public final class Cluster implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger("dev.snowshard.statements");
    private static final Pattern QUOTED = Pattern.compile("'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"");

    private final Routing routing;
    private final Map<String, ShardPool> pools = new LinkedHashMap<>();
    private final Admission admission;
    private final Fanout fanout = new Fanout();
    private final Map<Method, Object> constants = new ConcurrentHashMap<>();
    private final LongAdder spread = new LongAdder();
    private final LongAdder refusals = new LongAdder();

    @SuppressWarnings("ThreadLocalUsage") // Each cluster in a JVM has its own.
    private final ThreadLocal<@Nullable OnlyShard> onlyShard = new ThreadLocal<>();

    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<@Nullable Set<String>> reached = new ThreadLocal<>();

    private record OnlyShard(String name, long version) {}

    public Cluster(List<Shard> shards, Routing routing) {
        this.routing = routing;
        shards.forEach(shard -> pools.put(shard.name(), new ShardPool(shard, pools.size())));
        admission = new Admission(pools.values());
    }

    public Connection connect(boolean autoCommit) {
        return new LogicalConnection(this, autoCommit).proxy();
    }

    public ShardPool pool(String shard) {
        return requireNonNull(pools.get(shard), shard);
    }

    public Collection<ShardPool> pools() {
        return Collections.unmodifiableCollection(pools.values());
    }

    public long waitingFor(ShardPool pool) {
        return admission.waitingFor(pool);
    }

    /** The statements that went to more than one shard. */
    public long spreadStatements() {
        return spread.sum();
    }

    public long refusals() {
        return refusals.sum();
    }

    /** Runs the work with this thread's statements seeing one shard's rows only, as one version of the topology has them. */
    public <T extends @Nullable Object> T on(String shard, long version, Supplier<T> work) {
        OnlyShard outer = onlyShard.get();
        onlyShard.set(new OnlyShard(shard, version));
        try {
            return work.get();
        } finally {
            onlyShard.set(outer);
        }
    }

    /** The shards that this thread's statements reach during the work. */
    public Set<String> reachedBy(Runnable work) {
        Set<String> outer = reached.get();
        Set<String> shards = new TreeSet<>(NaturalOrder.NAMES);
        reached.set(shards);
        try {
            work.run();
            return shards;
        } finally {
            reached.set(outer);
            if (outer != null) {
                outer.addAll(shards);
            }
        }
    }

    @Override
    public void close() {
        fanout.close();
    }

    public Recovery recovery() {
        return routing.recovery();
    }

    Routing routing() {
        return routing;
    }

    Admission admission() {
        return admission;
    }

    Fanout fanout() {
        return fanout;
    }

    /** Answers of the driver that never change, so that asking again needs no shard. */
    Map<Method, Object> constants() {
        return constants;
    }

    boolean onOneShard() {
        return onlyShard.get() != null;
    }

    PlannedStatement plan(View view, String sql) throws SQLException {
        OnlyShard only = onlyShard.get();
        Set<String> unknown = view.planner().unknownNames(sql);
        if (!unknown.isEmpty() && !pool(routing.home()).seemsDown()) {
            routing.views().lookUp(unknown);
        }
        if (only == null || EntityWork.isUnderWay()) {
            return view.planner().plan(sql);
        }
        if (view.topology().version() != only.version() || view.topology().move() != null) {
            throw new SQLTransactionRollbackException(
                    "A rebalance is moving rows, so Shards.onEach would miss some or see them twice. Run it again afterwards.",
                    "40001");
        }
        return view.planner().planOn(only.name(), sql);
    }

    boolean knows(String shard) {
        return pools.containsKey(shard);
    }

    void refused() {
        refusals.increment();
    }

    void sent(List<Link> links, String sql) {
        Set<String> trace = reached.get();
        for (Link link : links) {
            link.pool().statements().increment();
            if (trace != null) {
                trace.add(link.pool().name());
            }
        }
        if (links.size() > 1) {
            spread.increment();
        }
        if (LOG.isDebugEnabled()) {
            // A literal may be a secret.
            LOG.debug(
                    "{} <- {}",
                    links.stream().map(link -> link.pool().name()).toList(),
                    QUOTED.matcher(sql).replaceAll("'...'"));
        }
    }
}
