package dev.snowshard.sharding.topology;

import dev.snowshard.sharding.refusal.StartRefusedException;
import dev.snowshard.sharding.schema.Dialect;
import dev.snowshard.sharding.schema.Jdbc;
import dev.snowshard.sharding.schema.Schema;
import dev.snowshard.sharding.shard.LockName;
import dev.snowshard.sharding.shard.Shard;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One shard during start-up: a connection of its own, and what it held when last looked at. */
final class Site implements AutoCloseable {
    private static final int LOCK_SECONDS = 600;

    /** Embedded H2 lives in one JVM, so its lock can too. */
    private static final Map<String, Semaphore> H2_LOCKS = new ConcurrentHashMap<>();

    private final String name;
    private final Connection connection;
    private final Dialect dialect;
    private final String database;
    private @Nullable Schema schema;
    private boolean locked;

    private Site(String name, Connection connection) throws SQLException {
        this.name = name;
        this.connection = connection;
        dialect = Dialect.of(name, connection);
        database = Jdbc.text(
                connection,
                dialect.h2()
                        ? "select concat(coalesce(database_path(), 'mem'), '/', current_catalog, '/', current_schema)"
                        : "select concat(@@hostname, ':', @@port, '/', database(), ' (', @@server_uuid, ')')");
        if (database.isEmpty()) {
            throw new StartRefusedException(
                    "The URL of shard " + name + " names no database.",
                    "End it with one, as in jdbc:mysql://db0/forum.");
        }
    }

    static Site connect(Shard shard) {
        Connection connection = null;
        try {
            connection = shard.direct().getConnection();
            Site site = new Site(shard.name(), connection);
            CrashSafety.ensure(shard, connection, site.dialect);
            connection = null;
            return site;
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
            locked = locked
                    || (dialect.h2()
                            ? h2Lock().tryAcquire(LOCK_SECONDS, TimeUnit.SECONDS)
                            : Jdbc.text(connection, "select get_lock(?, ?)", lockName(), LOCK_SECONDS)
                                    .equals("1"));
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
            if (dialect.h2()) {
                h2Lock().release();
            } else {
                Jdbc.text(connection, "select release_lock(?)", lockName());
            }
        }
    }

    private String lockName() throws SQLException {
        return LockName.of("snowshard", connection);
    }

    private Semaphore h2Lock() {
        return H2_LOCKS.computeIfAbsent(database, _ -> new Semaphore(1));
    }

    @Override
    public void close() {
        if (locked && dialect.h2()) {
            h2Lock().release();
        }
        locked = false;
        Jdbc.closeQuietly(connection);
    }
}
