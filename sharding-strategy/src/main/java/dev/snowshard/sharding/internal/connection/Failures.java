package dev.snowshard.sharding.internal.connection;

import dev.snowshard.sharding.internal.dialect.Jdbc;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Lets every step of a clean-up run, and keeps the first error. */
public final class Failures {
    private @Nullable SQLException first;

    public void attempt(Jdbc.Step step) {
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

    public void rethrow() throws SQLException {
        if (first != null) {
            throw first;
        }
    }
}
