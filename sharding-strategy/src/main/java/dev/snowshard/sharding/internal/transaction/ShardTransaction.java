package dev.snowshard.sharding.internal.transaction;

import dev.snowshard.sharding.internal.connection.BorrowedConnection;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.dialect.Trait;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import org.jspecify.annotations.Nullable;

/** One shard's part in a transaction: a local transaction on the first shard, and a branch on each later one. */
final class ShardTransaction implements Participant {
    /** No shard sees a deadlock that spans several, so a wait that may be one has to end by itself. */
    private static final String SHORT_WAITS = "set @snowshard_wait = @@innodb_lock_wait_timeout,"
            + " innodb_lock_wait_timeout = cast(least(@@innodb_lock_wait_timeout, 5) as unsigned)";

    private final BorrowedConnection connection;
    private final Dialect dialect;
    private final @Nullable Branch branch;
    private boolean locks;
    private boolean changed;
    private boolean waitsShort;
    private volatile boolean ended;

    ShardTransaction(BorrowedConnection connection, Dialect dialect, @Nullable Branch branch) throws SQLException {
        this.connection = connection;
        this.dialect = dialect;
        this.branch = branch;
        if (branch == null || !dialect.has(Trait.XA_BRANCHES)) {
            connection.setAutoCommit(false);
        } else {
            try {
                branch.start(connection.pooled(), dialect);
            } catch (SQLException e) {
                throw connection.named(e);
            }
        }
    }

    @Override
    public String shard() {
        return connection.pool().name();
    }

    @Override
    public Connection connection() {
        // Past the pool's wrapper, which takes the connection to be in auto-commit.
        return connection.driver();
    }

    @Override
    public @Nullable Branch branch() {
        return branch;
    }

    @Override
    public boolean changed() {
        return changed;
    }

    void setChanged(boolean now) {
        changed = now;
    }

    @Override
    public boolean locks() {
        return locks;
    }

    void lock() {
        locks = true;
    }

    void shortenWaits() throws SQLException {
        if (!waitsShort && dialect.has(Trait.XA_BRANCHES)) {
            try {
                Jdbc.execute(connection(), SHORT_WAITS);
            } catch (SQLException e) {
                throw connection.named(e);
            }
            waitsShort = true;
        }
    }

    @Override
    public SQLException discard(SQLException cause) {
        ended = true;
        SQLException named = cause instanceof SQLTransientConnectionException ? cause : connection.named(cause);
        connection.discard();
        return named;
    }

    @Override
    public void ended() {
        ended = true;
    }

    /** Whether {@link #leave} has anything to send. */
    boolean untidy() {
        return !ended || waitsShort;
    }

    /** Rolls back what has not ended, and leaves the session as it was. Where that fails, closing it does the same. */
    void leave() {
        try {
            if (!ended && branch == null) {
                connection().rollback();
            } else if (!ended && branch != null) {
                branch.abandon(connection(), dialect);
            }
            if (waitsShort) {
                Jdbc.execute(connection(), "set innodb_lock_wait_timeout = @snowshard_wait");
            }
        } catch (SQLException e) {
            connection.discard();
        }
    }
}
