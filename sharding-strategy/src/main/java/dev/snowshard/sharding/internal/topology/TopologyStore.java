package dev.snowshard.sharding.internal.topology;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.placement.SlotMap;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.placement.Move;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The topology as the home shard stores it. */
public final class TopologyStore {

    private TopologyStore() {}

    public static long version(Connection home) throws SQLException {
        return Long.parseLong(Jdbc.text(home, "select version from snowshard_move"));
    }

    /**
     * Reads one version of the topology.
     *
     * @param fence a version that a shard's fence has shown. That step is decided, so it is published if need be.
     */
    public static Topology read(Connection connection, String home, long fence) throws SQLException {
        while (true) {
            long version = version(connection);
            Move move = Jdbc.list(
                            connection, "select * from snowshard_move where phase is not null", TopologyStore::move)
                    .stream()
                    .findFirst()
                    .orElse(null);
            var map = new SlotMap(
                    Jdbc.list(connection, "select shard from snowshard_slot order by slot", row -> row.getString(1)));
            Map<String, TableRule> rules =
                    Jdbc.list(connection, "select * from snowshard_table", TopologyStore::rule).stream()
                            .collect(Collectors.toMap(TableRule::table, rule -> rule));
            if (version == version(connection)) {
                boolean switched = move != null && move.phase() == Move.Phase.CLEANING;
                var stored = new Topology(home, switched ? map.after(requireNonNull(move)) : map, rules, version, move);
                if (version >= fence) {
                    return stored;
                }
                if (move == null || version + 1 < fence) {
                    throw new SQLException(
                            "A shard is at version %d of the topology, but the home shard at %d. One of them was restored from a backup: restore all shards to one point in time"
                                    .formatted(fence, version));
                }
                publish(connection, stored.next());
            }
        }
    }

    private static Move move(ResultSet row) throws SQLException {
        return new Move(
                row.getString("source_shard"),
                row.getString("target_shard"),
                Stream.of(row.getString("slots").split(",", -1))
                        .map(Integer::valueOf)
                        .toList(),
                Move.Phase.valueOf(row.getString("phase").toUpperCase(Locale.ROOT)));
    }

    private static TableRule rule(ResultSet row) throws SQLException {
        return new TableRule(
                row.getString("table_name"),
                Strategy.valueOf(row.getString("strategy").toUpperCase(Locale.ROOT)),
                row.getString("key_column"),
                row.getString("id_column"),
                row.getString("follows"));
    }

    /**
     * Stores a step of a move, unless the version before it has been replaced. It is one statement, so that a process
     * that freezes holds no lock. Until {@link #storeOwners}, a switched move's slots override those in the map's table.
     */
    public static boolean publish(Connection home, Topology next) throws SQLException {
        Move move = next.move();
        return Jdbc.update(
                        home,
                        "update snowshard_move set version = ?, phase = ?, source_shard = ?, target_shard = ?, slots = ? where version = ?",
                        next.version(),
                        move == null ? null : move.phase().name().toLowerCase(Locale.ROOT),
                        move == null ? null : move.source(),
                        move == null ? null : move.target(),
                        move == null ? null : slotsOf(move),
                        next.version() - 1)
                == 1;
    }

    public static int storeOwners(Connection home, Move switched) throws SQLException {
        return Jdbc.update(
                home,
                "update snowshard_slot set shard = ? where slot in (" + slotsOf(switched) + ")",
                switched.target());
    }

    private static String slotsOf(Move move) {
        return move.slots().stream().map(String::valueOf).collect(Collectors.joining(","));
    }

    /** Stores the rules, and at the first start the map, in one transaction. */
    public static void write(Connection connection, Topology topology, boolean withMap) throws SQLException {

        connection.setAutoCommit(false);
        if (withMap) {
            int slots = topology.map().slots();
            Jdbc.update(
                    connection,
                    "insert into snowshard_slot values " + String.join(", ", Collections.nCopies(slots, "(?, ?)")),
                    IntStream.range(0, slots)
                            .boxed()
                            .flatMap(slot -> Stream.of(slot, topology.map().shardOf(slot)))
                            .toArray());
        } else if (topology.move() != null || !publish(connection, topology)) {
            throw new StartRefusedException(
                    "The tables or their rules have changed, while a rebalance is moving rows by the stored ones.",
                    "Let the rebalance finish or cancel it, then start again.");
        }
        Jdbc.update(connection, "delete from snowshard_table");
        for (TableRule rule : topology.rules().values()) {
            Jdbc.update(
                    connection,
                    "insert into snowshard_table values (?, ?, ?, ?, ?)",
                    rule.table(),
                    rule.strategy().toString(),
                    rule.key(),
                    rule.id(),
                    rule.owner());
        }
        connection.commit();
        connection.setAutoCommit(true);
    }
}
