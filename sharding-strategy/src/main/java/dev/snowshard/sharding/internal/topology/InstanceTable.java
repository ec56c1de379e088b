package dev.snowshard.sharding.internal.topology;

import dev.snowshard.sharding.fence.Instance;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/** The list of running instances on the home shard. */
public final class InstanceTable {
    /** How long after its last announcement an instance counts as live. */
    public static final int LIVE_SECONDS = 10;

    private static final String THIS_PROCESS =
            ManagementFactory.getRuntimeMXBean().getName();

    private InstanceTable() {}

    static Instance here(List<String> shards) {
        return new Instance(UUID.randomUUID().toString(), THIS_PROCESS, shards);
    }

    public static List<Instance> live(Connection home, Dialect dialect) throws SQLException {
        return Jdbc.list(
                home,
                "select id, process, shards from snowshard_instance where seen > "
                        + dialect.sessions().now() + " - ? order by process",
                row -> new Instance(
                        row.getString(1),
                        row.getString(2),
                        List.of(row.getString(3).split(",", -1))),
                LIVE_SECONDS);
    }

    public static boolean inThisProcess(Instance instance) {
        return instance.process().equals(THIS_PROCESS);
    }

    static void announce(Instance instance, Connection home, Dialect dialect) throws SQLException {
        String now = dialect.sessions().now();
        if (Jdbc.update(home, "update snowshard_instance set seen = " + now + " where id = ?", instance.id()) == 0) {
            Jdbc.update(
                    home, "delete from snowshard_instance where id = ? or seen < " + now + " - 3600", instance.id());
            Jdbc.update(
                    home,
                    "insert into snowshard_instance values (?, ?, ?, " + now + ")",
                    instance.id(),
                    instance.process(),
                    String.join(",", instance.shards()));
        }
    }

    static int retire(Instance instance, Connection home) throws SQLException {
        return Jdbc.update(home, "delete from snowshard_instance where id = ?", instance.id());
    }
}
