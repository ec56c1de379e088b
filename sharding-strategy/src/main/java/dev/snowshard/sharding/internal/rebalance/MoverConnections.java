package dev.snowshard.sharding.internal.rebalance;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.connection.Shard;
import dev.snowshard.sharding.internal.connection.ShardPool;
import dev.snowshard.sharding.internal.connection.StandingConnection;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.dialect.MoveSql;
import dev.snowshard.sharding.internal.dialect.mysql.MySqlMoves;
import dev.snowshard.sharding.internal.dialect.mysql.PassTable;
import dev.snowshard.sharding.move.RebalanceException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The mover's one connection to each shard, and with that the mover's own fence.
 *
 * <p>A mover takes the next token and stores it on every shard. A session holds a named lock, and the newest mover kills
 * whoever has that. So an older mover, frozen or not, can send nothing more: its connection is gone, and a new one finds
 * the newer token.
 */
final class MoverConnections implements AutoCloseable {

    private static final String TOKEN = "select version from snowshard_fence where name = 'mover'";

    private static final Duration BACK_OFF = Duration.ofMillis(600);

    private final Map<String, StandingConnection> connections = new LinkedHashMap<>();
    private final Map<String, Shard> shards = new HashMap<>();
    private final String home;
    private final Dialect dialect;
    private final Duration patience;
    private final long token;

    @FunctionalInterface
    interface Action {
        void on(Connection connection) throws SQLException;
    }

    /** The application's transactions on one shard are in the way, for now. */
    static final class BlockedException extends SQLException {
        private static final long serialVersionUID = 1L;

        private final String shard;
        private final boolean byRowLocks;

        BlockedException(String shard, boolean byRowLocks, @Nullable SQLException cause) {
            super("transactions on shard " + shard + " keep it waiting", cause);
            this.shard = shard;
            this.byRowLocks = byRowLocks;
        }
    }

    MoverConnections(List<Shard> shards, String home, Dialect dialect, Duration patience) throws SQLException {
        this.home = home;
        this.dialect = dialect;
        this.patience = patience;
        shards.forEach(shard -> this.shards.put(shard.name(), shard));
        token = nextToken();
        shards.forEach(shard -> connections.put(shard.name(), new StandingConnection(() -> open(shard))));
    }

    /** Cuts every older mover off from every shard. Nothing may be read for a decision before this. */
    void takeOver() throws SQLException {
        for (String shard : connections.keySet()) {
            call(shard, this::checkToken);
        }
    }

    Dialect dialect() {
        return dialect;
    }

    /** How long a step may get nowhere: time to kill what is in its way, and for a dead session to go. */
    Duration limit() {
        return patience.multipliedBy(2).plusSeconds(MoveSql.IDLE_SECONDS);
    }

    Duration patience() {
        return patience;
    }

    <T extends @Nullable Object> T atHome(StandingConnection.Work<T> work) throws SQLException {
        return call(home, work);
    }

    /** Runs repeatable work on one shard. */
    <T extends @Nullable Object> T call(String shard, StandingConnection.Work<T> work) throws SQLException {
        return retrying(() -> on(shard, work));
    }

    /** As {@link #call}, for work with no result. */
    void run(String shard, Action action) throws SQLException {
        call(shard, connection -> {
            action.on(connection);
            return true;
        });
    }

    /** One try. An error drops the connection, and so rolls its transaction back. */
    <T extends @Nullable Object> T on(String shard, StandingConnection.Work<T> work) throws SQLException {
        try {
            return requireNonNull(connections.get(shard)).use(work);
        } catch (SQLException e) {
            throw dialect.moves().isBlocked(e) ? new BlockedException(shard, true, e) : e;
        }
    }

    /** Repeats a step while connections are lost or transactions are in its way, and kills those that are too old. */
    <T extends @Nullable Object> T retrying(Jdbc.Work<T> attempt) throws SQLException {
        long deadline = 0;
        BlockedException blocked = null;
        for (int tries = 0; ; tries++) {
            try {
                if (blocked != null && dialect.moves().online()) {
                    boolean byRowLocks = blocked.byRowLocks;
                    String shard = blocked.shard;
                    on(
                            shard,
                            connection -> MySqlMoves.kill(
                                    connection, shard, PassTable.inTransactionFor(connection, patience, byRowLocks)));
                }
                return attempt.run();
            } catch (SQLException e) {
                blocked = e instanceof BlockedException known ? known : null;
                deadline = tries > 0 ? deadline : System.nanoTime() + limit().toNanos();
                if ((blocked == null && !ShardPool.isConnectionLoss(e)) || System.nanoTime() - deadline > 0) {
                    throw e;
                }
                // A session that has been idle is gone, and that needs no wait.
                ProgressThrottle.sleep(blocked == null && tries == 0 ? Duration.ZERO : BACK_OFF);
            }
        }
    }

    long checkToken(Connection connection) throws SQLException {
        if (Long.parseLong(Jdbc.text(connection, TOKEN)) > token) {
            throw new RebalanceException(
                    "A newer rebalance, or a cancel, has taken over from this one.",
                    "See the status for what is left to do.");
        }
        return token;
    }

    /** A connection that a newer mover does not cut off, and so must do nothing that lasts. */
    Connection spare(String shard) throws SQLException {
        return requireNonNull(shards.get(shard)).connect(dialect);
    }

    private long nextToken() throws SQLException {
        try (Connection connection = spare(home)) {
            while (true) {
                long last = Long.parseLong(Jdbc.text(connection, TOKEN));
                if (Jdbc.update(
                                connection,
                                "update snowshard_fence set version = ? where name = 'mover' and version = ?",
                                last + 1,
                                last)
                        == 1) {
                    return last + 1;
                }
            }
        }
    }

    private Connection open(Shard shard) throws SQLException {
        Connection connection = shard.connect(dialect);
        try {
            Jdbc.update(
                    connection,
                    "update snowshard_fence set version = greatest(version, ?) where name = 'mover'",
                    token);
            dialect.moves().takeOver(connection, shard.name(), () -> checkToken(connection));
            checkToken(connection);
            return connection;
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    @Override
    public void close() {
        connections.values().forEach(StandingConnection::close);
    }
}
