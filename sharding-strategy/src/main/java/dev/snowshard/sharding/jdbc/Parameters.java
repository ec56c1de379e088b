package dev.snowshard.sharding.jdbc;

import dev.snowshard.sharding.placement.KeyType;
import dev.snowshard.sharding.internal.route.Parameter;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.SQLException;
import java.sql.SQLType;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;

/** The values that a caller has set on a statement, kept until it is known which shards get them. */
final class Parameters {
    private static final int MAX_INDEX = 1 << 20;
    private static final Parameter UNBOUND = new Parameter(null, (statement, index) -> {});

    private final List<Parameter> values = new ArrayList<>();

    /** Records a call such as {@code setTimestamp(index, value, calendar)}. */
    void set(Method setter, Object[] arguments) throws SQLException {
        int index = (Integer) arguments[0];
        if (index < 1 || index > MAX_INDEX) {
            throw new SQLException("Parameter index " + index + " is out of range", "07009");
        }
        while (values.size() < index) {
            values.add(UNBOUND);
        }
        values.set(index - 1, record(setter, arguments));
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

    @SuppressWarnings("JavaUtilDate") // JDBC's own types.
    private static Parameter record(Method setter, Object[] arguments) throws SQLException {
        Object given = setter.getName().equals("setNull") ? null : arguments[1];
        if (given instanceof InputStream || given instanceof Reader || given instanceof Blob || given instanceof Clob) {
            // These can be read once, and several shards may need them.
            boolean sized = arguments.length > 2 && !setter.getName().equals("setObject");
            return Parameter.of(contents(given, sized ? ((Number) arguments[2]).longValue() : Long.MAX_VALUE));
        }
        // The caller may change a mutable value as soon as it is set.
        Object value = given instanceof java.util.Date date
                ? date.clone()
                : given instanceof byte[] bytes ? bytes.clone() : given;
        if (value != null) {
            arguments[1] = value;
        }
        return new Parameter(
                convertsOnTheWay(setter, arguments) ? Parameter.UNKNOWN.value() : value, (statement, index) -> {
                    Object[] own = arguments.clone();
                    own[0] = index;
                    Facade.pass(statement, setter, own);
                });
    }

    /** Whether {@code setObject} names a type to which the driver may convert a key so that it becomes another. */
    private static boolean convertsOnTheWay(Method setter, Object[] arguments) {
        if (!setter.getName().equals("setObject") || arguments.length < 3 || arguments[1] == null) {
            return false;
        }
        int type = arguments[2] instanceof SQLType named ? named.getVendorTypeNumber() : (Integer) arguments[2];
        Comparable<?> number = KeyType.INTEGER.keyOf(arguments[1]);
        boolean exact = number != null && number.toString().equals(arguments[1].toString());
        return switch (type) {
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER ->
                !exact || !(number instanceof Long whole) || whole != whole.intValue();
            case Types.BIGINT, Types.DECIMAL, Types.NUMERIC -> arguments[1] instanceof String && !exact;
            case Types.BIT,
                    Types.BOOLEAN,
                    Types.REAL,
                    Types.FLOAT,
                    Types.DOUBLE,
                    Types.DATE,
                    Types.TIME,
                    Types.TIMESTAMP -> number != null || arguments[1] instanceof String;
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
