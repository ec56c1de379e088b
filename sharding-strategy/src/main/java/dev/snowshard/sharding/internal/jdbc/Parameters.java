package dev.snowshard.sharding.internal.jdbc;

import dev.snowshard.sharding.internal.placement.KeyType;
import dev.snowshard.sharding.internal.route.Parameter;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLType;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values that a caller has set on a statement, kept until it is known which shards get them. */
final class Parameters {
    private static final int MAX_INDEX = 1 << 20;
    private static final Parameter UNBOUND = new Parameter(null, (statement, index) -> {});

    private final List<Parameter> values = new ArrayList<>();

    /** The caller's setter with all its other arguments, such as a calendar. */
    @FunctionalInterface
    interface Setter<V> {
        void set(PreparedStatement statement, int index, @Nullable V value) throws SQLException;
    }

    <V> void set(int index, @Nullable V value, Setter<V> setter) throws SQLException {
        setStream(index, value, Long.MAX_VALUE, setter);
    }

    <V> void setStream(int index, @Nullable V value, long length, Setter<V> setter) throws SQLException {
        makeRoom(index);
        values.set(index - 1, record(value, length, null, setter));
    }

    /** @param type a {@link SQLType}, or one of {@link Types} */
    <V> void setAsType(int index, @Nullable V value, Object type, Setter<V> setter) throws SQLException {
        makeRoom(index);
        values.set(index - 1, record(value, Long.MAX_VALUE, type, setter));
    }

    private void makeRoom(int index) throws SQLException {
        if (index < 1 || index > MAX_INDEX) {
            throw new SQLException("Parameter index " + index + " is out of range", "07009");
        }
        while (values.size() < index) {
            values.add(UNBOUND);
        }
    }

    void clear() {
        values.clear();
    }

    /** @param complete whether every parameter needs a value, as all but a routine's do */
    List<Parameter> snapshot(boolean complete) throws SQLException {
        for (int i = 0; complete && i < values.size(); i++) {
            if (values.get(i).equals(UNBOUND)) {
                throw new SQLException("No value specified for parameter " + (i + 1), "07001");
            }
        }
        return List.copyOf(values);
    }

    @SuppressWarnings({"JavaUtilDate", "unchecked"}) // JDBC's own types, and a clone has its original's.
    private static <V> Parameter record(@Nullable V given, long length, @Nullable Object type, Setter<V> setter)
            throws SQLException {
        if (given instanceof InputStream || given instanceof Reader || given instanceof Blob || given instanceof Clob) {
            // These can be read once, and several shards may need them.
            return Parameter.of(contents(given, length));
        }
        // The caller may change a mutable value as soon as it is set.
        V value = given instanceof java.util.Date date
                ? (V) date.clone()
                : given instanceof byte[] bytes ? (V) bytes.clone() : given;
        boolean converts = value != null && type != null && convertsOnTheWay(value, type);
        return new Parameter(
                converts ? Parameter.UNKNOWN.value() : value,
                (statement, index) -> setter.set(statement, index, value));
    }

    /** Whether {@code setObject} names a type to which the driver may convert a key so that it becomes another. */
    private static boolean convertsOnTheWay(Object value, Object sqlType) {
        int type = sqlType instanceof SQLType named ? named.getVendorTypeNumber() : (Integer) sqlType;
        Comparable<?> number = KeyType.INTEGER.keyOf(value);
        boolean exact = number != null && number.toString().equals(value.toString());
        return switch (type) {
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER ->
                !exact || !(number instanceof Long whole) || whole != whole.intValue();
            case Types.BIGINT, Types.DECIMAL, Types.NUMERIC -> value instanceof String && !exact;
            case Types.BIT,
                    Types.BOOLEAN,
                    Types.REAL,
                    Types.FLOAT,
                    Types.DOUBLE,
                    Types.DATE,
                    Types.TIME,
                    Types.TIMESTAMP -> number != null || value instanceof String;
            default -> false;
        };
    }

    private static Object contents(Object source, long length) throws SQLException {
        int limit = length < 0 ? Integer.MAX_VALUE : (int) Math.min(length, Integer.MAX_VALUE);
        try {
            if (source instanceof InputStream || source instanceof Blob) {
                return (source instanceof Blob blob ? blob.getBinaryStream() : (InputStream) source).readNBytes(limit);
            }
            var text = new StringWriter();
            (source instanceof Clob clob ? clob.getCharacterStream() : (Reader) source).transferTo(text);
            return text.getBuffer()
                    .substring(0, Math.min(limit, text.getBuffer().length()));
        } catch (IOException e) {
            throw new SQLException("Could not read a parameter's stream", e);
        }
    }
}
