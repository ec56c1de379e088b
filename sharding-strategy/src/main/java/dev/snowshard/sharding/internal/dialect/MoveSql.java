package dev.snowshard.sharding.internal.dialect;

import dev.snowshard.sharding.internal.placement.KeyType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds, copies and compares the rows that move between shards. */
public interface MoveSql {
    /** How long a frozen mover keeps its sessions. */
    int IDLE_SECONDS = 10;

    /** Whether a move runs beside the application. If not, all instances are in one JVM, and wait for it. */
    boolean online();

    /** An expression for the slot of a key on the ring. */
    String ringSlot(KeyType type, String value, int slots);

    /** An expression that writes a column's value as a literal that loses nothing. */
    String literal(String column, String type, @Nullable String collation);

    /** An expression for a text's SHA-256, in hex digits. */
    String sha256(String text);

    /** What an insert needs before VALUES to set an identity column. */
    String identityOverride();

    /** Gives a shard the functions that these expressions need, where it has none built in. */
    default void createFunctions(Connection connection) throws SQLException {}

    default void dropFunctions(Connection connection) throws SQLException {}

    /** Refuses a shard that cannot compute {@link #ringSlot} for these tables. */
    default void checkRingHash(Connection connection, String shard, List<String> tables) throws SQLException {}

    /** Refuses an account that lacks a right which a move needs. */
    default void checkRights(Connection connection, String shard) throws SQLException {}

    /** Sets a mover's session up, and cuts off any other's. The step throws if a newer mover has come. */
    default void takeOver(Connection connection, String shard, Jdbc.Step checkNewest) throws SQLException {}

    /** Whether the application's transactions caused this error, so that a later try may succeed. */
    default boolean isBlocked(SQLException e) {
        return false;
    }
}
