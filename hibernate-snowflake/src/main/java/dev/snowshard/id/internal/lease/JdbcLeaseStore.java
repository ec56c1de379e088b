package dev.snowshard.id.internal.lease;

import dev.snowshard.id.IdLayout;
import dev.snowshard.id.IdSetupException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Leases in a database. The SQL is plain, and always names a table, so that a sharding DataSource can route it. */
final class JdbcLeaseStore implements LeaseStore {
    private static final int FORMAT_VERSION = 1;
    private static final Set<String> MYSQL_FAMILY = Set.of("MySQL", "MariaDB");
    private static final String CONSTRAINT_VIOLATION = "23";

    private interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private final ConnectionLender connections;

    JdbcLeaseStore(ConnectionLender connections) {
        this.connections = connections;
    }

    @Override
    public String name() {
        return "the database that holds snowshard_lease";
    }

    @Override
    public void create() {
        connections.autoCommitting(connection -> {
            LeaseTables.createIfMissing(connection);
            return true;
        });
    }

    @Override
    public long now() {
        return connections.autoCommitting(connection -> {
            if (MYSQL_FAMILY.contains(connection.getMetaData().getDatabaseProductName())) {
                // MySQL's timestamp has no zone, so only its fraction of a second can be trusted.
                String sql = "select unix_timestamp(), now(3), count(*) from snowshard_id_layout";
                Reader<Long> millis =
                        row -> row.getLong(1) * 1000 + row.getTimestamp(2).getNanos() / 1_000_000;
                return query(connection, sql, millis).getFirst();
            }
            String sql = "select current_timestamp, count(*) from snowshard_id_layout";
            return query(connection, sql, row -> row.getTimestamp(1).toInstant())
                    .getFirst()
                    .toEpochMilli();
        });
    }

    @Override
    public IdLayout storeIfAbsent(IdLayout layout) {
        List<IdLayout> stored = layouts();
        if (!stored.isEmpty()) {
            return stored.getFirst();
        }
        boolean first = insert(
                "insert into snowshard_id_layout (id, format_version, widths, epoch_millis) values (1, ?, ?, ?)",
                FORMAT_VERSION,
                Layouts.widths(layout),
                layout.epoch().toEpochMilli());
        return first ? layout : layouts().getFirst();
    }

    private List<IdLayout> layouts() {
        return query("select format_version, widths, epoch_millis from snowshard_id_layout", row -> {
            if (row.getInt(1) != FORMAT_VERSION) {
                throw new IdSetupException(
                        "The table snowshard_id_layout has format %s, and this version of Snowshard reads format %s."
                                .formatted(row.getInt(1), FORMAT_VERSION),
                        "Upgrade to the version that wrote it.");
            }
            return IdLayout.parse(
                    row.getString(2), Instant.ofEpochMilli(row.getLong(3)).toString());
        });
    }

    @Override
    public List<Row> rows() {
        return query(
                "select node, token, holder, reserved_until from snowshard_lease order by node",
                row -> new Row(row.getInt(1), row.getString(2), row.getString(3), row.getLong(4)));
    }

    @Override
    public boolean insert(Row row) {
        return insert(
                "insert into snowshard_lease (node, token, holder, reserved_until) values (?, ?, ?, ?)",
                row.node(),
                row.token(),
                row.holder(),
                row.reservedUntil());
    }

    @Override
    public boolean replace(Row seen, Row row) {
        return update(
                "update snowshard_lease set token = ?, holder = ?, reserved_until = ?"
                        + " where node = ? and token = ? and reserved_until = ?",
                row.token(),
                row.holder(),
                row.reservedUntil(),
                seen.node(),
                seen.token(),
                seen.reservedUntil());
    }

    @Override
    public boolean extend(int node, String token, long until) {
        return update(
                "update snowshard_lease set reserved_until = ? where node = ? and token = ? and reserved_until < ?",
                until,
                node,
                token,
                until);
    }

    @Override
    public void release(int node, String token, long lastUsed) {
        update(
                "update snowshard_lease set token = ?, reserved_until = ? where node = ? and token = ?",
                FREE,
                lastUsed,
                node,
                token);
    }

    private boolean insert(String sql, Object... values) {
        return connections.autoCommitting(connection -> {
            try {
                return write(connection, sql, values);
            } catch (SQLException e) {
                if (e.getSQLState() != null && e.getSQLState().startsWith(CONSTRAINT_VIOLATION)) {
                    return false;
                }
                throw e;
            }
        });
    }

    private boolean update(String sql, Object... values) {
        return connections.autoCommitting(connection -> write(connection, sql, values));
    }

    private <T> List<T> query(String sql, Reader<T> reader) {
        return connections.autoCommitting(connection -> query(connection, sql, reader));
    }

    private static boolean write(Connection connection, String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            boolean written = statement.executeUpdate() == 1;
            flushH2File(connection);
            return written;
        }
    }

    // H2 writes a commit to its file up to half a second late, and a crash would lose a lease that is in use.
    private static void flushH2File(Connection connection) throws SQLException {
        String url = String.valueOf(connection.getMetaData().getURL());
        if (url.startsWith("jdbc:h2:") && !url.startsWith("jdbc:h2:mem:")) {
            try (PreparedStatement flush = connection.prepareStatement("checkpoint sync")) {
                flush.execute();
            } catch (SQLException _) {
                // Only an administrator may, and not through a sharding DataSource. WRITE_DELAY=0 is then the way.
            }
        }
    }

    private static <T> List<T> query(Connection connection, String sql, Reader<T> reader) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql);
                ResultSet rows = statement.executeQuery()) {
            List<T> values = new ArrayList<>();
            while (rows.next()) {
                values.add(reader.read(rows));
            }
            return values;
        }
    }
}
