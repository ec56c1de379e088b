package dev.snowshard.sharding.internal.transaction;

import dev.snowshard.sharding.internal.connection.Shard;
import dev.snowshard.sharding.internal.connection.StandingConnection;
import dev.snowshard.sharding.internal.dialect.BranchSql.Inability;
import dev.snowshard.sharding.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Recovery's standing connection to one shard, outside its pool, and what it last saw there. */
final class BranchMonitor {
    static final int AT_ONCE = 16;

    private final Shard shard;
    private final Dialect dialect;
    private final String cluster;
    private final StandingConnection standing;
    private boolean settingsFit;
    private volatile Set<Branch> seen = Set.of();
    private volatile int inDoubt;
    private volatile @Nullable Inability inability;

    BranchMonitor(Shard shard, Dialect dialect, String cluster) {
        this.shard = shard;
        this.dialect = dialect;
        this.cluster = cluster;
        standing = new StandingConnection(() -> shard.connect(dialect));
    }

    String name() {
        return shard.name();
    }

    int inDoubt() {
        return inDoubt;
    }

    Optional<Inability> inability() {
        return Optional.ofNullable(inability);
    }

    /** The prepared branches: all, or those that were there at the last look too, as a commit under way's is not. */
    List<Branch> look(boolean all) throws SQLException {
        List<Branch> prepared = prepared();
        List<Branch> stale = prepared.stream().filter(seen::contains).toList();
        seen = Set.copyOf(prepared);
        inDoubt = stale.size();
        return all ? prepared : stale;
    }

    List<Branch> prepared() throws SQLException {
        return use(connection -> {
            try {
                List<Branch> prepared = Branch.prepared(connection, dialect, cluster, name());
                inability = settingsFit ? null : dialect.branches().checkSettings(connection, name());
                settingsFit = inability == null;
                return prepared;
            } catch (SQLException e) {
                Inability denied = dialect.branches().missingRight(connection, name(), e);
                inability = denied == null ? inability : denied;
                throw e;
            }
        });
    }

    <T> T use(StandingConnection.Work<T> work) throws SQLException {
        return standing.use(work);
    }

    Connection connect() throws SQLException {
        return shard.connect(dialect);
    }

    void close() {
        standing.close();
    }
}
