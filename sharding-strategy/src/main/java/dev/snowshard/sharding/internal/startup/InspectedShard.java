package dev.snowshard.sharding.internal.startup;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.connection.Dialects;
import dev.snowshard.sharding.internal.connection.Shard;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One shard during start-up: a connection of its own, and what it held when last looked at. */
final class InspectedShard implements AutoCloseable {
    private static final int LOCK_SECONDS = 600;

    private final String name;
    private final Connection connection;
    private final Dialect dialect;
    private final String database;
    private @Nullable Schema schema;
    private boolean locked;

    private InspectedShard(String name, Connection connection) throws SQLException {
        this.name = name;
        this.connection = connection;
        dialect = Dialects.of(name, connection);
        database = dialect.catalog().database(connection);
        if (database.isEmpty()) {
            throw new StartRefusedException(
                    "The URL of shard " + name + " names no database.",
                    "End it with one, as in jdbc:mysql://db0/forum.");
        }
    }

    static InspectedShard connect(Shard shard) {
        Connection connection = null;
        try {
            connection = shard.direct().getConnection();
            InspectedShard inspected = new InspectedShard(shard.name(), connection);
            inspected.dialect.sessions().ensureCrashSafety(shard.name(), connection, shard.direct());
            connection = null;
            return inspected;
        } catch (SQLException e) {
            throw new StartRefusedException(
                    "Shard %s cannot be reached: %s.".formatted(shard.name(), Jdbc.firstLine(e)),
                    "Check its url, username and password, and that its database exists. A start needs every shard.",
                    e);
        } finally {
            Jdbc.closeQuietly(connection);
        }
    }

    String name() {
        return name;
    }

    Connection connection() {
        return connection;
    }

    Dialect dialect() {
        return dialect;
    }

    /** Equal for two URLs that reach one database. */
    String database() {
        return database;
    }

    Schema schema() throws SQLException {
        if (schema == null) {
            schema = Schema.read(connection, dialect);
        }
        return schema;
    }

    void schemaChanged() {
        schema = null;
    }

    boolean has(String table) throws SQLException {
        return schema().tables().containsKey(table);
    }

    /** The table's name for use in SQL. */
    String quoted(String table) throws SQLException {
        return dialect.quote(schema().table(table).storedName());
    }

    boolean hasRows(String table) throws SQLException {
        return has(table)
                && !Jdbc.text(connection, "select 1 from " + quoted(table) + " limit 1")
                        .isEmpty();
    }

    /** Keeps other starts out until {@link #unlock} or {@link #close}, or until this process dies. */
    void lock() throws SQLException {
        try {
            locked = locked || dialect.sessions().lockStart(connection, database, LOCK_SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (!locked) {
            throw new StartRefusedException(
                    "Another instance has been starting on shard %s for %d seconds.".formatted(name, LOCK_SECONDS),
                    "Let it finish or stop it, then start again.");
        }
        schemaChanged();
    }

    void unlock() throws SQLException {
        if (locked) {
            locked = false;
            dialect.sessions().unlockStart(connection, database);
        }
    }

    @Override
    public void close() {
        if (locked) {
            dialect.sessions().dropStartLock(database);
        }
        locked = false;
        Jdbc.closeQuietly(connection);
    }
}
