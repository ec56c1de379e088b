package dev.snowshard.sharding.internal.topology;

import dev.snowshard.sharding.fence.Instance;
import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.connection.EmbeddedFence;
import dev.snowshard.sharding.internal.connection.Fanout;
import dev.snowshard.sharding.internal.connection.FencePasses;
import dev.snowshard.sharding.internal.connection.Shard;
import dev.snowshard.sharding.internal.connection.StandingConnection;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.placement.Topology;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the stored topology, and knows which of its versions this instance's transactions still route by. */
public final class TopologyFollower implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TopologyFollower.class);
    private static final long POLL_MILLIS = 500;
    private static final int POLLS_PER_ANNOUNCEMENT = 4;

    private final List<Shard> shards;
    private final Dialect dialect;
    private final Instance instance;
    private final FencePasses passes;
    private final @Nullable EmbeddedFence embeddedFence;
    private final StandingConnection home;
    private final SchemaFollower schemas;
    private final Queue<TopologySnapshot> replaced = new ConcurrentLinkedQueue<>();
    private final Map<String, Long> withdrawnBelow = new HashMap<>();
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(Fanout.daemons("snowshard-topology"));
    private final CheckpointRefusal checkpointRefusal;
    private volatile TopologySnapshot current;
    private volatile long closingsSeen = -1;
    private long polls;

    public TopologyFollower(String cluster, List<Shard> shards, Topology topology, Schema schema) {
        this.shards = shards;
        dialect = schema.dialect();
        instance = InstanceTable.here(shards.stream().map(Shard::name).toList());
        passes = new FencePasses(instance.id());
        embeddedFence = dialect.moves().online() ? null : EmbeddedFence.of(cluster);
        Shard homeShard = shards.stream()
                .filter(shard -> shard.name().equals(topology.home()))
                .findFirst()
                .orElseThrow();
        home = new StandingConnection(() -> homeShard.connect(schema.dialect()));
        current = new TopologySnapshot(topology, schema);
        schemas = new SchemaFollower(home, this::current);
        shards.forEach(shard -> withdrawnBelow.put(shard.name(), topology.version()));
        checkpointRefusal = CheckpointRefusal.register();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task catches its own errors.
    public void start() {
        poll();
        timer.scheduleWithFixedDelay(this::poll, POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
    }

    public TopologySnapshot current() {
        return current;
    }

    /** Null on H2, where {@link #enter} is all the fence there is. */
    public @Nullable FencePasses passes() {
        return embeddedFence == null ? passes : null;
    }

    /** The current snapshot, to route by until {@link #leave}. */
    public TopologySnapshot enter() throws SQLException {
        long closings = embeddedFence == null ? closingsSeen : embeddedFence.enter();
        if (embeddedFence != null && closings != closingsSeen) {
            try {
                reload(0);
                closingsSeen = closings;
            } catch (SQLException | RuntimeException e) {
                embeddedFence.leave();
                throw e;
            }
        }
        while (true) {
            TopologySnapshot snapshot = current;
            snapshot.users().incrementAndGet();
            // Counted first: once it is replaced and has no user, its passes are withdrawn.
            if (snapshot == current) {
                return snapshot;
            }
            snapshot.users().decrementAndGet();
        }
    }

    public void leave(TopologySnapshot snapshot) {
        snapshot.users().decrementAndGet();
        if (embeddedFence != null) {
            embeddedFence.leave();
        }
    }

    /**
     * Reads the stored topology.
     *
     * @param fence a version that a shard's fence has shown, or 0. If the mover stopped before publishing it, this does.
     */
    public TopologySnapshot reload(long fence) throws SQLException {
        return home.use(connection -> {
            Topology known = current.topology();
            if (TopologyStore.version(connection) <= known.version() && known.version() >= fence) {
                return current;
            }
            Topology stored = TopologyStore.read(connection, known.home(), fence);
            boolean sameRules = stored.rules().equals(known.rules());
            var next = new TopologySnapshot(stored, sameRules ? current.schema() : Schema.read(connection, dialect));
            replaced.add(current);
            current = next;
            LOG.debug("Routing by version {} of the topology", stored.version());
            return next;
        });
    }

    private void poll() {
        try {
            if (polls++ % POLLS_PER_ANNOUNCEMENT == 0) {
                home.use(connection -> {
                    InstanceTable.announce(instance, connection, dialect);
                    return instance;
                });
            }
            reload(0);
        } catch (SQLException | RuntimeException e) {
            LOG.debug("The home shard's topology cannot be read for now", e);
        }
        withdrawPasses();
        schemas.readIfDue();
    }

    /** Reads the schema again, if a statement has names that it lacked and that may be new. */
    public void lookUp(Set<String> names) {
        schemas.lookUp(names);
    }

    public void schemaChanged() {
        schemas.read();
    }

    private void withdrawPasses() {
        TopologySnapshot newest = current;
        replaced.removeIf(
                snapshot -> snapshot.topology().version() < newest.topology().version()
                        && snapshot.users().get() == 0);
        long oldest = Stream.concat(Stream.of(newest), replaced.stream())
                .mapToLong(snapshot -> snapshot.topology().version())
                .min()
                .orElseThrow();
        for (Shard shard : shards) {
            if (embeddedFence == null && withdrawnBelow.getOrDefault(shard.name(), 0L) < oldest) {
                try (Connection connection = shard.connect(dialect)) {
                    passes.withdraw(connection, oldest);
                    withdrawnBelow.put(shard.name(), oldest);
                } catch (SQLException e) {
                    LOG.debug("The passes on shard {} stay for now", shard.name(), e);
                }
            }
        }
    }

    @Override
    public void close() {
        timer.shutdown();
        try (home) {
            home.use(connection -> InstanceTable.retire(instance, connection));
        } catch (SQLException e) {
            LOG.debug("This instance stays listed until its announcement expires", e);
        } finally {
            checkpointRefusal.lift();
        }
    }
}
