package dev.snowshard.sharding.internal.merge;

import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Set;

/** The types whose values can be compared or carried between shards without loss. */
final class Columns {
    private Columns() {}

    enum Family {
        NUMBER,
        FLOAT,
        TEXT,
        BINARY,
        DATE,
        TIME,
        TIMESTAMP,
        INSTANT,
        ZONED_TIME
    }

    static Family family(ResultSetMetaData shape, int column) throws SQLException {
        String type = shape.getColumnTypeName(column);
        Family family = switch (shape.getColumnType(column)) {
            case Types.BIT, Types.BOOLEAN, Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT -> Family.NUMBER;
            case Types.DECIMAL, Types.NUMERIC, Types.NULL -> Family.NUMBER;
            case Types.REAL, Types.FLOAT, Types.DOUBLE -> Family.FLOAT;
            case Types.CHAR, Types.VARCHAR, Types.LONGVARCHAR, Types.CLOB -> Family.TEXT;
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> Family.BINARY;
            case Types.DATE -> Family.DATE;
            case Types.TIME -> Family.TIME;
            case Types.TIMESTAMP -> Family.TIMESTAMP;
            case Types.TIMESTAMP_WITH_TIMEZONE -> Family.INSTANT;
            case Types.TIME_WITH_TIMEZONE -> Family.ZONED_TIME;
            default -> type.equals("UUID") ? Family.BINARY : type.startsWith("ENUM") ? Family.TEXT : null;
        };
        if (family == null || type.equals("JSON") || type.equals("GEOMETRY")) {
            throw new StatementRefusedException(
                    Set.of(),
                    "values of type " + type + " are not sorted or grouped across shards",
                    "Cast the value to text or a number, or confine the statement to one key");
        }
        return family;
    }
}
