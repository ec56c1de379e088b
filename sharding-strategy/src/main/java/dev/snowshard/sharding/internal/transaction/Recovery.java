package dev.snowshard.sharding.internal.transaction;

import dev.snowshard.sharding.internal.connection.Fanout;
import dev.snowshard.sharding.internal.connection.Shard;
import dev.snowshard.sharding.internal.dialect.BranchSql;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Settles the branches that any instance left prepared, and deletes the decisions that no branch needs any more. */
public final class Recovery implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);

    /** H2 cannot take a branch away from a live session. Embedded, all its sessions are this JVM's. */
    private static final Set<String> COMMITTING_HERE = ConcurrentHashMap.newKeySet();

    private final String cluster;
    private final Dialect dialect;
    private final Map<String, BranchMonitor> monitors = new LinkedHashMap<>();
    private final ScheduledExecutorService timer;

    public Recovery(String cluster, List<Shard> shards, Dialect dialect) {
        this.cluster = cluster;
        this.dialect = dialect;
        shards.forEach(shard -> monitors.put(shard.name(), new BranchMonitor(shard, dialect, cluster)));
        // A thread for each shard and one to clean up, so that a shard that hangs holds up no other.
        timer = Executors.newScheduledThreadPool(shards.size() + 1, Fanout.daemons("snowshard-recovery"));
    }

    /** Reads from the home shard which shards take statements, and so may have branches. */
    @FunctionalInterface
    public interface Serving {
        List<String> now() throws SQLException;
    }

    public void start(Serving serving) {
        if (monitors.size() == 1) {
            return;
        }
        for (BranchMonitor monitor : monitors.values()) {
            sweep(monitor, false);
            repeat(() -> sweep(monitor, false));
        }
        repeat(() -> cleanUp(serving));
        monitors.values().stream()
                .flatMap(monitor -> monitor.inability().stream())
                .findFirst()
                .ifPresent(inability -> LOG.warn(
                        "Writes to several shards will be refused: {}. {}.", inability.why(), inability.fix()));
    }

    /** Settles every prepared branch now, however young. */
    public void settleAll() {
        monitors.values().forEach(monitor -> sweep(monitor, true));
    }

    public List<Branch> prepared(String shard) throws SQLException {
        return monitor(shard).prepared();
    }

    /**
     * At most 64 characters, the limit of XA and of the decisions' column. Each is drawn afresh from the system's source
     * of randomness, as two copies of one process image would share a seed or a counter.
     */
    public String newTransaction() {
        UUID random = UUID.randomUUID();
        return cluster + ":" + Long.toUnsignedString(random.getMostSignificantBits(), Character.MAX_RADIX) + "_"
                + Long.toUnsignedString(random.getLeastSignificantBits(), Character.MAX_RADIX);
    }

    /** How many of a shard's branches stayed prepared from one look to the next. */
    public int inDoubt(String shard) {
        BranchMonitor monitor = monitors.get(shard);
        return monitor == null ? 0 : monitor.inDoubt();
    }

    void checkAble() throws StatementRefusedException {
        for (BranchMonitor monitor : monitors.values()) {
            BranchSql.Inability inability = monitor.inability().orElse(null);
            if (inability != null) {
                throw new StatementRefusedException(
                        Set.of(), "the transaction writes several shards, but " + inability.why(), inability.fix());
            }
        }
    }

    void committing(String transaction, boolean under) {
        if (under && dialect.branches().staysWithSession()) {
            COMMITTING_HERE.add(transaction);
        } else {
            COMMITTING_HERE.remove(transaction);
        }
    }

    // These two use connections of their own: they may wait, and a commit on any thread may call them.
    boolean committed(String decider, String transaction) throws SQLException {
        try (Connection connection = monitor(decider).connect()) {
            return Decisions.committed(connection, dialect, transaction);
        }
    }

    boolean settle(Branch branch, boolean commit) throws SQLException {
        try (Connection connection = monitor(branch.shard()).connect()) {
            return branch.settle(connection, dialect, commit);
        }
    }

    private void sweep(BranchMonitor monitor, boolean all) {
        try {
            List<Branch> branches = monitor.look(all);
            // Together, as each may wait for a frozen process.
            try (var fanout = new Fanout()) {
                for (int from = 0; from < branches.size(); from += BranchMonitor.AT_ONCE) {
                    fanout.run(
                            from,
                            Math.min(from + BranchMonitor.AT_ONCE, branches.size()),
                            i -> resolve(branches.get(i)));
                }
            }
        } catch (SQLException | RuntimeException e) {
            LOG.debug("Recovery on shard {} has to wait", monitor.name(), e);
        }
    }

    private void resolve(Branch branch) {
        try {
            if (!COMMITTING_HERE.contains(branch.transaction())) {
                boolean commit = committed(branch.decider(), branch.transaction());
                if (settle(branch, commit)) {
                    LOG.warn(
                            "{} a branch of transaction {} that was left prepared on shard {}",
                            commit ? "Committed" : "Rolled back",
                            branch.transaction(),
                            branch.shard());
                }
            }
        } catch (SQLException e) {
            LOG.debug("{} stays in doubt", branch, e);
        }
    }

    /** Reads the decisions before the branches: one that is there by then has all its branches prepared, or has lost. */
    private void cleanUp(Serving serving) {
        try {
            for (boolean more = true; more && !timer.isShutdown(); ) {
                Map<BranchMonitor, List<String>> decided = new HashMap<>();
                for (String shard : serving.now()) {
                    decided.put(monitor(shard), monitor(shard).use(Decisions::some));
                }
                decided.values().removeIf(List::isEmpty);
                Set<String> needed = new HashSet<>();
                // Asked again, as a shard may have joined. An instance that does not know it cleans nothing up.
                for (String shard : decided.isEmpty() ? List.<String>of() : serving.now()) {
                    monitor(shard).prepared().forEach(branch -> needed.add(branch.transaction()));
                }
                more = false;
                for (Map.Entry<BranchMonitor, List<String>> own : decided.entrySet()) {
                    List<String> done = own.getValue().stream()
                            .filter(id -> !needed.contains(id))
                            .toList();
                    more |= own.getKey().use(connection -> Decisions.delete(connection, done)) > Decisions.BATCH / 2;
                }
            }
        } catch (SQLException | RuntimeException e) {
            LOG.debug("The clean-up of decisions has to wait", e);
        }
    }

    private BranchMonitor monitor(String shard) throws SQLException {
        BranchMonitor monitor = monitors.get(shard);
        if (monitor == null) {
            throw new SQLException("This instance does not know shard " + shard);
        }
        return monitor;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The tasks catch their own errors.
    private void repeat(Runnable task) {
        timer.scheduleWithFixedDelay(task, PERIOD.toMillis(), PERIOD.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        timer.shutdown();
        monitors.values().forEach(BranchMonitor::close);
    }
}
