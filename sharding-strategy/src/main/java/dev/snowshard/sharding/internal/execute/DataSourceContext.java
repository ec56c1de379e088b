package dev.snowshard.sharding.internal.execute;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.connection.BorrowedConnection;
import dev.snowshard.sharding.internal.connection.ConnectionAdmission;
import dev.snowshard.sharding.internal.connection.Fanout;
import dev.snowshard.sharding.internal.connection.Shard;
import dev.snowshard.sharding.internal.connection.ShardPool;
import dev.snowshard.sharding.internal.placement.NaturalOrder;
import dev.snowshard.sharding.internal.route.PlannedStatement;
import dev.snowshard.sharding.internal.topology.TopologySnapshot;
import dev.snowshard.sharding.internal.transaction.ClusterState;
import dev.snowshard.sharding.internal.transaction.Recovery;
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
public final class DataSourceContext implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger("dev.snowshard.statements");
    private static final Pattern QUOTED = Pattern.compile("'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"");

    private final ClusterState state;
    private final Map<String, ShardPool> pools = new LinkedHashMap<>();
    private final ConnectionAdmission admission;
    private final Fanout fanout = new Fanout();
    private final Map<String, Object> constants = new ConcurrentHashMap<>();
    private final LongAdder spread = new LongAdder();
    private final LongAdder refusals = new LongAdder();

    // Not static, as each cluster in a JVM has its own.
    private final ScopedValue<OnlyShard> onlyShard = ScopedValue.newInstance();
    private final ScopedValue<Set<String>> reached = ScopedValue.newInstance();

    private record OnlyShard(String name, long version) {}

    public DataSourceContext(List<Shard> shards, ClusterState state) {
        this.state = state;
        shards.forEach(shard -> pools.put(shard.name(), new ShardPool(shard, pools.size())));
        admission = new ConnectionAdmission(pools.values());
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
        return ScopedValue.where(onlyShard, new OnlyShard(shard, version)).call(work::get);
    }

    /** The shards that this thread's statements reach during the work. */
    public Set<String> reachedBy(Runnable work) {
        Set<String> shards = new TreeSet<>(NaturalOrder.NAMES);
        try {
            ScopedValue.where(reached, shards).run(work);
            return shards;
        } finally {
            if (reached.isBound()) {
                reached.get().addAll(shards);
            }
        }
    }

    @Override
    public void close() {
        fanout.close();
    }

    public Recovery recovery() {
        return state.recovery();
    }

    ClusterState state() {
        return state;
    }

    ConnectionAdmission admission() {
        return admission;
    }

    Fanout fanout() {
        return fanout;
    }

    /** Answers of the driver that never change, so that asking again needs no shard. */
    Map<String, Object> constants() {
        return constants;
    }

    boolean onOneShard() {
        return onlyShard.isBound();
    }

    PlannedStatement plan(TopologySnapshot view, String sql) throws SQLException {
        Set<String> unknown = view.planner().unknownNames(sql);
        if (!unknown.isEmpty() && !pool(state.home()).seemsDown()) {
            state.views().lookUp(unknown);
        }
        if (!onOneShard() || EntityWork.isUnderWayInside(DataSourceContext.class, "on")) {
            return view.planner().plan(sql);
        }
        OnlyShard only = onlyShard.get();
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

    public void refused() {
        refusals.increment();
    }

    void sent(List<BorrowedConnection> connections, String sql) {
        Set<String> trace = reached.isBound() ? reached.get() : null;
        for (BorrowedConnection connection : connections) {
            connection.pool().statements().increment();
            if (trace != null) {
                trace.add(connection.pool().name());
            }
        }
        if (connections.size() > 1) {
            spread.increment();
        }
        if (LOG.isDebugEnabled()) {
            // A literal may be a secret.
            LOG.debug(
                    "{} <- {}",
                    connections.stream()
                            .map(connection -> connection.pool().name())
                            .toList(),
                    QUOTED.matcher(sql).replaceAll("'...'"));
        }
    }
}
