package dev.snowshard.sharding.internal.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prepares and settles one shard's part of a transaction. A branch is given by what {@link #name} gives. */
public interface BranchSql {
    /** Why the branches on a shard could not be recovered. */
    record Inability(String why, String fix) {}

    String name(String transaction, String qualifier);

    /** The transaction and qualifier, as one text, of each branch that is prepared on the server and may be ours. */
    List<String> prepared(Connection connection) throws SQLException;

    default void start(Connection connection, String name) throws SQLException {}

    default void end(Connection connection, String name) throws SQLException {}

    void prepare(Connection connection, String name) throws SQLException;

    void commitAlone(Connection connection, String name) throws SQLException;

    void abandon(Connection connection, String name) throws SQLException;

    /** From any connection to its shard. False if it is settled already. */
    boolean settle(Connection connection, String name, boolean commit) throws SQLException;

    /** From the connection that prepared it. */
    default boolean settleOwn(Connection connection, String name, boolean commit) throws SQLException {
        return settle(connection, name, commit);
    }

    /** Whether a prepared branch stays with its live session, so that no other may settle it. */
    boolean staysWithSession();

    /** An expression for the number by which {@link #killDecider} finds this session. */
    String sessionId();

    /** If this error is a wait for a transaction's decision row, ends the session that holds it, and says so. */
    default boolean killDecider(Connection connection, String transaction, SQLException failure) throws SQLException {
        return false;
    }

    /** Null if the server's settings let its branches be recovered. */
    default @Nullable Inability checkSettings(Connection connection, String shard) throws SQLException {
        return null;
    }

    /** Null unless the error shows that the account may not recover branches. */
    default @Nullable Inability missingRight(Connection connection, String shard, SQLException failure)
            throws SQLException {
        return null;
    }
}
