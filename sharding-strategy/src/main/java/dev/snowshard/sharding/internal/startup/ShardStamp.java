package dev.snowshard.sharding.internal.startup;

import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The row that says which shard of which cluster a database is. */
public record ShardStamp(String cluster, String shard, String home) {
    private static final int FORMAT = 1;
    private static final String TABLE = "snowshard_shard";

    /** Refuses a database that is used alone although it is a shard, and has only some of the rows. */
    public static void refuseIfShard(Connection connection) throws SQLException {
        DatabaseMetaData catalog = connection.getMetaData();
        String table = catalog.storesUpperCaseIdentifiers() ? TABLE.toUpperCase(Locale.ROOT) : TABLE;
        try (ResultSet found = catalog.getTables(connection.getCatalog(), connection.getSchema(), table, null)) {
            if (!found.next()) {
                return;
            }
        }
        ShardStamp stamp = read(connection);
        if (stamp != null
                && (!stamp.shard().equals(stamp.home())
                        || !Jdbc.text(
                                        connection,
                                        "select shard from snowshard_slot where shard <> ? union all select phase from snowshard_move where phase is not null",
                                        stamp.shard())
                                .isEmpty())) {
            throw new StartRefusedException(
                    "This database is shard %s of a cluster, but snowshard.shards is not set, so the other shards' rows would be missing."
                            .formatted(stamp.shard()),
                    "List the shards under snowshard.shards again.");
        }
    }

    static @Nullable ShardStamp read(InspectedShard inspected) throws SQLException {
        return inspected.has(TABLE) ? read(inspected.connection()) : null;
    }

    private static @Nullable ShardStamp read(Connection connection) throws SQLException {
        List<ShardStamp> stamps = Jdbc.list(connection, "select * from snowshard_shard", row -> {
            if (row.getInt("format_version") > FORMAT) {
                throw new StartRefusedException(
                        "The shards are stored in format %d, and this Snowshard reads up to %d."
                                .formatted(row.getInt("format_version"), FORMAT),
                        "Upgrade Snowshard.");
            }
            return new ShardStamp(row.getString("cluster_id"), row.getString("shard"), row.getString("home"));
        });
        return stamps.isEmpty() ? null : stamps.get(0);
    }

    static void write(InspectedShard inspected, ShardStamp stamp) throws SQLException {
        OwnTables.create(inspected, inspected.name().equals(stamp.home()));
        Jdbc.update(
                inspected.connection(),
                "insert into snowshard_shard values (1, ?, ?, ?, ?)",
                FORMAT,
                stamp.cluster(),
                stamp.shard(),
                stamp.home());
        inspected.schemaChanged();
    }
}
