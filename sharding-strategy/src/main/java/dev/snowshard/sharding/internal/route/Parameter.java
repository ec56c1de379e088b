package dev.snowshard.sharding.internal.route;

import dev.snowshard.sharding.internal.plan.SqlText;
import dev.snowshard.sharding.internal.plan.Value;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One bound value.
 *
 * @param value what routing reads
 * @param binder repeats the caller's own setter on a shard, so that calendars and SQL types reach the driver as given
 */
public record Parameter(@Nullable Object value, Binder binder) {

    /** Sets one parameter of a physical statement. */
    @FunctionalInterface
    public interface Binder {
        void bind(PreparedStatement statement, int index) throws SQLException;
    }

    static final Parameter NULL =
            new Parameter(null, (statement, index) -> statement.setNull(index, java.sql.Types.NULL));

    /** A value that is not known yet, and so may be any key. */
    public static final Parameter UNKNOWN = of(new Object());

    public static Parameter of(Object value) {
        return new Parameter(value, (statement, index) -> statement.setObject(index, value));
    }

    static @Nullable Object valueOf(Value value, List<Parameter> given) {
        return switch (value) {
            case Value.Bound(int index) -> given.get(index).value();
            case Value.Constant(Object constant) -> constant;
        };
    }

    /** The values of a text's markers. */
    static List<Parameter> bind(SqlText sql, List<Parameter> given, List<Parameter> added) {
        if (sql.parameters() == null) {
            return given;
        }
        List<Parameter> bound = new ArrayList<>();
        for (int index : sql.parameters()) {
            if (index == SqlText.ADDED) {
                bound.addAll(added);
            } else {
                bound.add(given.get(index));
            }
        }
        return bound;
    }
}
