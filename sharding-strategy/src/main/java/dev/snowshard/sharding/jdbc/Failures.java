package dev.snowshard.sharding.jdbc;

import dev.snowshard.sharding.internal.dialect.Jdbc;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Lets every step of a clean-up run, and keeps the first error. */
final class Failures {
    private @Nullable SQLException first;

    void attempt(Jdbc.Step step) {
        try {
            step.run();
        } catch (SQLException e) {
            if (first == null) {
                first = e;
            } else if (!first.equals(e)) {
                first.addSuppressed(e);
            }
        }
    }

    void rethrow() throws SQLException {
        if (first != null) {
            throw first;
        }
    }
}
