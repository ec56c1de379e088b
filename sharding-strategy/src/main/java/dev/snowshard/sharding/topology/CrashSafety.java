package dev.snowshard.sharding.topology;

import dev.snowshard.sharding.refusal.StartRefusedException;
import dev.snowshard.sharding.schema.Dialect;
import dev.snowshard.sharding.schema.Jdbc;
import dev.snowshard.sharding.shard.Shard;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.regex.Pattern;

/** Sees to it that a crash cannot cost a shard its part of a commit that the others keep. */
final class CrashSafety {
    /** 8.0.0 to 8.0.29. Older servers are refused as another dialect. */
    private static final Pattern UNSAFE_XA = Pattern.compile("8\\.0\\.[12]?\\d(\\D.*)?");

    /** Gives the delay in force, and also the stored one, which H2 ignores when it opens a file. */
    private static final String H2_DELAY =
            "select setting_value from information_schema.settings where setting_name = 'WRITE_DELAY'";

    private CrashSafety() {}

    static void ensure(Shard shard, Connection connection, Dialect dialect) throws SQLException {
        if (!dialect.h2()) {
            checkVersion(shard, connection.getMetaData().getDatabaseProductVersion());
        } else if (!Jdbc.text(connection, "select database_path()").isEmpty() && !connection.isReadOnly()) {
            writeAtCommit(shard, connection);
        }
    }

    private static void checkVersion(Shard shard, String version) {
        if (UNSAFE_XA.matcher(version).matches()) {
            throw new StartRefusedException(
                    "Shard %s is MySQL %s. Before 8.0.30, a crash can lose a prepared XA transaction."
                            .formatted(shard.name(), version),
                    "Upgrade it: MySQL 8.4 and 9.x are supported.");
        }
    }

    private static void writeAtCommit(Shard shard, Connection connection) throws SQLException {
        String problem = "H2 shard %s writes its commits late, so a crash could leave half of a transaction"
                .formatted(shard.name());
        if (!delays(connection)) {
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
        try (Connection next = shard.direct().getConnection()) {
            if (delays(next)) {
                throw new StartRefusedException(problem + ".", "Take WRITE_DELAY out of its URL, or set it to 0.");
            }
        }
    }

    private static boolean delays(Connection connection) throws SQLException {
        return Jdbc.list(connection, H2_DELAY, row -> row.getInt(1)).stream().anyMatch(millis -> millis > 0);
    }
}
