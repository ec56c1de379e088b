package dev.snowshard.sharding.internal.startup;

import dev.snowshard.sharding.internal.connection.Shard;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.dialect.mysql.MySqlLocks;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.topology.TopologyStore;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a rebalance from beginning while a start's migrations change rows shard by shard, as a row that moved in between
 * would be changed twice or not at all. It is a shared lock on the row that a move's first step updates.
 */
final class MoveBlock implements AutoCloseable {

    private final Shard home;
    private final Topology seen;
    private @Nullable Connection holder;

    /** @param seen the topology by which the migrations are judged */
    MoveBlock(Shard home, Topology seen) {
        this.home = home;
        this.seen = seen;
    }

    void hold() throws SQLException {
        if (holder != null) {
            return;
        }
        Connection connection = home.direct().getConnection();
        holder = connection;
        connection.setAutoCommit(false);
        try {
            Jdbc.text(connection, MySqlLocks.shared("select version from snowshard_move"));
        } catch (SQLException e) {
            // A tool has dropped every table, so there is nothing to move.
            if (MySqlLocks.isMissingTable(e)) {
                return;
            }
            throw e;
        }
        Topology now = TopologyStore.read(connection, home.name(), 0);
        if (now.move() != null || !now.map().equals(seen.map())) {
            close();
            throw new StatementRefusedException(
                    Set.of(),
                    "a rebalance has begun since this instance started, and a migration would change the moving rows and their copies apart",
                    "Let the rebalance finish or cancel it, then start again");
        }
    }

    @Override
    public void close() {
        Jdbc.closeQuietly(holder);
        holder = null;
    }
}
