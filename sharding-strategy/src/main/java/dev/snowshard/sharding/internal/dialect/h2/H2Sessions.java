package dev.snowshard.sharding.internal.dialect.h2;

import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.dialect.SessionSql;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;

/** H2's session and database settings. */
enum H2Sessions implements SessionSql {
    INSTANCE;

    /** Gives the delay in force, and also the stored one, which H2 ignores when it opens a file. */
    private static final String DELAY =
            "select setting_value from information_schema.settings where setting_name = 'WRITE_DELAY'";

    /** Embedded H2 lives in one JVM, so its lock can too. */
    private static final Map<String, Semaphore> START_LOCKS = new ConcurrentHashMap<>();

    @Override
    public int streamingFetchSize() {
        return 0;
    }

    @Override
    public String now() {
        return "cast(extract(epoch from current_timestamp) as bigint)";
    }

    @Override
    public void checkForeignKeys(Connection connection, boolean on) throws SQLException {
        Jdbc.execute(connection, "set referential_integrity " + on);
    }

    @Override
    public boolean lockStart(Connection connection, String database, int seconds) throws InterruptedException {
        return startLock(database).tryAcquire(seconds, TimeUnit.SECONDS);
    }

    @Override
    public void unlockStart(Connection connection, String database) {
        dropStartLock(database);
    }

    @Override
    public void dropStartLock(String database) {
        startLock(database).release();
    }

    private static Semaphore startLock(String database) {
        return START_LOCKS.computeIfAbsent(database, _ -> new Semaphore(1));
    }

    @Override
    public void ensureCrashSafety(String shard, Connection connection, DataSource direct) throws SQLException {
        String problem =
                "H2 shard %s writes its commits late, so a crash could leave half of a transaction".formatted(shard);
        if (Jdbc.text(connection, "select database_path()").isEmpty()
                || connection.isReadOnly()
                || !delays(connection)) {
            return;
        }
        try {
            Jdbc.execute(connection, "set write_delay 0");
        } catch (SQLException e) {
            throw new StartRefusedException(
                    "%s, and SET WRITE_DELAY 0 failed: %s".formatted(problem, Jdbc.firstLine(e)),
                    "Connect as a user with admin rights.",
                    e);
        }
        // Each new connection applies the settings of its URL to the whole database.
        try (Connection next = direct.getConnection()) {
            if (delays(next)) {
                throw new StartRefusedException(problem + ".", "Take WRITE_DELAY out of its URL, or set it to 0.");
            }
        }
    }

    private static boolean delays(Connection connection) throws SQLException {
        return Jdbc.list(connection, DELAY, row -> row.getInt(1)).stream().anyMatch(millis -> millis > 0);
    }
}
