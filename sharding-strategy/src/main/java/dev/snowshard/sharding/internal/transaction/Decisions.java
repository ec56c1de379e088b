package dev.snowshard.sharding.internal.transaction;

import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;

/**
 * The decision rows. A transaction inserts "committed" within itself, so the row exists exactly if it has committed.
 * Anyone else inserts "aborted" under the same key, which succeeds only once the transaction can no longer commit.
 */
final class Decisions {
    static final int BATCH = 2_000;

    private Decisions() {}

    static void propose(Connection connection, Dialect dialect, String transaction) throws SQLException {
        Jdbc.update(
                connection,
                "insert into snowshard_decision values (?, true, "
                        + dialect.branches().sessionId() + ")",
                transaction);
    }

    /** Whether the transaction has committed. If it has not, it never will. The connection is in auto-commit. */
    static boolean committed(Connection connection, Dialect dialect, String transaction) throws SQLException {
        try {
            return committedUnlessHeld(connection, transaction);
        } catch (SQLException e) {
            if (!dialect.branches().killDecider(connection, transaction, e)) {
                throw e;
            }
            return committedUnlessHeld(connection, transaction);
        }
    }

    private static boolean committedUnlessHeld(Connection connection, String transaction) throws SQLException {
        try {
            Jdbc.update(connection, "insert into snowshard_decision values (?, false, 0)", transaction);
            return false;
        } catch (java.sql.SQLIntegrityConstraintViolationException decided) {
            return Jdbc.list(
                            connection,
                            "select is_committed from snowshard_decision where transaction_id = ?",
                            row -> row.getBoolean(1),
                            transaction)
                    .stream()
                    .findFirst()
                    .orElseThrow(() -> new SQLException("The decision has been cleaned up meanwhile", decided));
        }
    }

    static List<String> some(Connection connection) throws SQLException {
        return Jdbc.list(
                connection, "select transaction_id from snowshard_decision limit " + BATCH, row -> row.getString(1));
    }

    static int delete(Connection connection, List<String> transactions) throws SQLException {
        return transactions.isEmpty()
                ? 0
                : Jdbc.update(
                        connection,
                        "delete from snowshard_decision where transaction_id in ("
                                + String.join(", ", Collections.nCopies(transactions.size(), "?")) + ")",
                        transactions.toArray());
    }
}
