package dev.snowshard.sharding.internal;

import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.execute.DataSourceContext;
import dev.snowshard.sharding.internal.jdbc.LogicalConnection;
import dev.snowshard.sharding.internal.jdbc.MigrationConnection;
import dev.snowshard.sharding.internal.placement.Names;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.planner.MigrationCheck;
import dev.snowshard.sharding.internal.topology.ShardingSettings;
import dev.snowshard.sharding.refusal.StartRefusedException;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One DataSource over all shards. It does no I/O until it is used. Migrations and the entities' rules come first; the
 * first statement, or {@link #open}, then checks and stores the topology.
 */
public final class ShardedDataSource implements DataSource, AutoCloseable {
    private final Lifecycle lifecycle;
    private final DataSourceContext cluster;
    private final boolean autoCommit;

    @SuppressWarnings("ThreadLocalUsage") // Each DataSource in a JVM has its own.
    private final ThreadLocal<@Nullable Migration> migration = new ThreadLocal<>();

    /** While it is open, this thread's connections lead straight to one shard. */
    public final class Migration implements AutoCloseable {
        private final String shard;
        private final MigrationCheck check;
        private boolean used;
        private boolean rehearsing;
        private @Nullable StatementRefusedException refusal;

        private Migration(String shard) {
            this.shard = shard;
            check = lifecycle.migrationCheck(shard);
            migration.set(this);
        }

        /** Whether a connection was asked for, as it is not when the work was for another database. */
        public boolean used() {
            return used;
        }

        private boolean runs(String sql, Connection connection) throws SQLException {
            try { // Flyway asks which server it talks to before each script.
                if (rehearsing && !sql.equalsIgnoreCase("select version()")) {
                    check.rehearse(sql, connection);
                    return false;
                }
                return check.runs(sql, connection);
            } catch (StatementRefusedException e) {
                refusal = rehearsing
                        ? e
                        : e.adding("Whatever this migration committed before it is on shard " + shard
                                + " and on no later one: undo that there");
                throw refusal;
            }
        }

        /** Refuses the start if a statement was refused, even where the migration tool went on. */
        @Override
        public void close() {
            migration.remove();
            lifecycle.migrated(shard);
            if (refusal != null) {
                throw new StartRefusedException(
                        "The schema could not be set up on shard " + shard + ".",
                        String.valueOf(refusal.getMessage()),
                        refusal);
            }
        }
    }

    /**
     * @param autoCommit how a new connection starts
     * @param opener called when a statement comes before {@link #open}, to finish what has to precede that
     */
    public ShardedDataSource(ShardingSettings settings, boolean autoCommit, Runnable opener) {
        this.autoCommit = autoCommit;
        lifecycle = new Lifecycle(settings, opener);
        cluster = new DataSourceContext(settings.shards(), lifecycle);
    }

    /** The sharded DataSource behind any proxies, or null for an ordinary one. */
    public static @Nullable ShardedDataSource behind(DataSource dataSource) {
        try {
            return dataSource.isWrapperFor(ShardedDataSource.class) ? dataSource.unwrap(ShardedDataSource.class) : null;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        } catch (IllegalStateException noTarget) {
            // A routing DataSource with no tenant at hand.
            return null;
        }
    }

    public ShardingSettings settings() {
        return lifecycle.settings();
    }

    /** The pools and counters, for health checks and metrics. */
    public DataSourceContext cluster() {
        return cluster;
    }

    /** The identity that every shard is stamped with. */
    public String clusterId() {
        return lifecycle.opened().cluster();
    }

    public String home() {
        return lifecycle.home();
    }

    /** Opens connections to the home shard outside its pool, so that a busy pool holds none of them up. */
    public DataSource homeDirectly() {
        return cluster.pool(home()).shard().direct();
    }

    /** The shards to migrate, in the order in which to do it. */
    public List<String> migrationOrder() {
        return settings().homeFirst(home());
    }

    public Migration migrate(String shard) {
        return new Migration(shard);
    }

    /** Runs a script of this thread's migration with each statement checked and none sent, so that a refusal comes before any change. */
    public void rehearse(Jdbc.Step script) throws SQLException {
        Migration current = migration.get();
        if (current != null && current.shard.equals(home())) {
            current.rehearsing = true;
            try {
                script.run();
            } finally {
                current.rehearsing = false;
            }
        }
    }

    /** Checks the schema and stores the topology, unless that is done. */
    public void open() {
        lifecycle.open();
    }

    /** Takes a rule from the entities, and gives it back as it will hold. */
    public TableRule adopt(TableRule rule, boolean recreated) {
        return lifecycle.adopt(rule, recreated);
    }

    /** Finishes the start, if that is still to do, and gives the topology. */
    public Topology topology() {
        return lifecycle.opened().topology();
    }

    /** The topology as it is stored, which the running one follows within a second. */
    public Topology storedTopology() {
        try {
            return lifecycle.views().reload(0).topology();
        } catch (SQLException homeIsDown) {
            return topology();
        }
    }

    public SlotColumn keyOf(String table) {
        Map<String, SlotColumn> keys = lifecycle.views().current().keys();
        SlotColumn key = keys.get(table);
        return key != null
                ? key
                : Names.find(table, keys.keySet())
                        .map(keys::get)
                        .orElseThrow(() -> new IllegalArgumentException("There is no sharded table '" + table + "'. "
                                + Names.suggestion(table, keys.keySet())));
    }

    @Override
    public Connection getConnection() throws SQLException {
        Migration current = migration.get();
        return current == null
                ? new LogicalConnection(cluster, autoCommit)
                : new MigrationConnection(direct(current).getConnection(), current::runs);
    }

    /** Only a migration may use another account. */
    @Override
    public Connection getConnection(String username, String password) throws SQLException {
        Migration current = migration.get();
        if (current == null) {
            throw new SQLFeatureNotSupportedException("Each shard's account is set in its own settings");
        }
        return new MigrationConnection(direct(current).getConnection(username, password), current::runs);
    }

    private DataSource direct(Migration current) {
        current.used = true;
        return cluster.pool(current.shard).shard().direct();
    }

    /** Leaves the shards' pools to their owner. */
    @Override
    public void close() {
        lifecycle.close();
        cluster.close();
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        if (!isWrapperFor(type)) {
            throw new SQLException("A sharded DataSource is no " + type.getName());
        }
        return type.cast(this);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return type.isInstance(this);
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return null;
    }

    @Override
    public void setLogWriter(PrintWriter writer) throws SQLException {
        throw new SQLFeatureNotSupportedException("Snowshard logs through SLF4J");
    }

    @Override
    public int getLoginTimeout() {
        return 0;
    }

    @Override
    public void setLoginTimeout(int seconds) throws SQLException {
        throw new SQLFeatureNotSupportedException("Set hikari.connection-timeout");
    }

    @Override
    public java.util.logging.Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw new SQLFeatureNotSupportedException("Snowshard logs through SLF4J");
    }
}
