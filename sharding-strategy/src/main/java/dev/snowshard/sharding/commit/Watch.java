package dev.snowshard.sharding.commit;

import dev.snowshard.sharding.schema.Dialect;
import dev.snowshard.sharding.schema.Jdbc;
import dev.snowshard.sharding.shard.Shard;
import dev.snowshard.sharding.shard.StandingConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Recovery's standing connection to one shard, outside its pool, and what it last saw there. */
final class Watch {
    static final int AT_ONCE = 16;

    private static final Set<Integer> ACCESS_DENIED = Set.of(1227, 1401);

    private final Shard shard;
    private final Dialect dialect;
    private final String cluster;
    private final StandingConnection standing;
    private boolean detaches;
    private volatile Set<Branch> seen = Set.of();
    private volatile int inDoubt;
    private volatile @Nullable Inability inability;

    /** Why branches on this shard could not be recovered. */
    record Inability(String why, String fix) {}

    Watch(Shard shard, Dialect dialect, String cluster) {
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
                detaches = detaches
                        || dialect.h2()
                        || !Jdbc.text(
                                        connection,
                                        "show global variables where variable_name = 'xa_detach_on_prepare' and value = 'ON'")
                                .isEmpty();
                inability = detaches
                        ? null
                        : new Inability(
                                "shard " + name() + " would let no other instance settle a frozen one's branch",
                                "On each shard's server, run: SET PERSIST xa_detach_on_prepare = ON");
                return prepared;
            } catch (SQLException e) {
                if (ACCESS_DENIED.contains(e.getErrorCode())) {
                    String account = Jdbc.account(connection);
                    inability = new Inability(
                            "the account on shard " + name()
                                    + " may not list prepared branches, so a crash could not be recovered from",
                            "On each shard's server, run: GRANT XA_RECOVER_ADMIN ON *.* TO " + account);
                }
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
