package dev.snowshard.sharding.internal.topology;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.connection.StandingConnection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the plans in step with the home shard's schema, which another instance's migration can change at any time. */
final class SchemaFollower {

    private static final Logger LOG = LoggerFactory.getLogger(SchemaFollower.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);

    /** A large schema is read less often, so that reading it takes at most this share of the time. */
    private static final int ONE_PART_IN = 50;

    private static final int MOST_NAMES = 10_000;

    private final StandingConnection home;
    private final Supplier<TopologySnapshot> current;

    /** Names that the schema lacked when it was read for them, as those of temporary tables and WITH queries do. */
    private final Set<String> lookedUp = Collections.newSetFromMap(Caffeine.newBuilder()
            .maximumSize(MOST_NAMES)
            .expireAfterWrite(PERIOD)
            .<String, Boolean>build()
            .asMap());

    private volatile long dueAt = System.nanoTime() + PERIOD.toNanos();

    SchemaFollower(StandingConnection home, Supplier<TopologySnapshot> current) {
        this.home = home;
        this.current = current;
    }

    /** Reads the schema now if one of these names is new, as it may be a view or a routine that hides a sharded table. */
    void lookUp(Set<String> names) {
        if (!lookedUp.containsAll(names)) {
            read();
            lookedUp.addAll(names);
        }
    }

    void readIfDue() {
        if (System.nanoTime() - dueAt >= 0) {
            read();
        }
    }

    void read() {
        try {
            home.use(connection -> {
                long start = System.nanoTime();
                TopologySnapshot snapshot = current.get();
                Schema schema = Schema.read(connection, snapshot.schema().dialect());
                dueAt = start + Math.max(PERIOD.toNanos(), (System.nanoTime() - start) * ONE_PART_IN);
                snapshot.follow(schema);
                return snapshot;
            });
        } catch (SQLException | RuntimeException e) {
            LOG.debug("The home shard's schema cannot be read for now", e);
        }
    }
}
