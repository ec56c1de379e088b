package dev.snowshard.sharding.move;

import static java.util.stream.Collectors.joining;

import dev.snowshard.sharding.schema.Column;
import dev.snowshard.sharding.schema.Dialect;
import java.util.List;

/** SQL by which the database itself writes a row's values as literals that lose nothing, text as hex digits. */
final class Literals {
    private Literals() {}

    static String tuple(Dialect dialect, List<Column> columns) {
        return columns.isEmpty()
                ? "'()'"
                : columns.stream()
                        .map(column -> of(dialect, column))
                        .collect(joining(", ',', ", "concat('(', ", ", ')')"));
    }

    static String of(Dialect dialect, Column column) {
        String name = dialect.quote(column.storedName());
        if (dialect.h2()) {
            return H2Functions.LITERAL + "(" + name + ")";
        }
        String value = switch (column.type().split("[ (]", 2)[0]) {
            case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "year" -> name;
            case "bit", "enum", "set" -> "cast(" + name + " as unsigned)";
            // As a FLOAT it would be printed with six digits.
            case "float", "double" -> "concat('''', cast(" + name + " as double), '''')";
            case "date", "time", "datetime", "timestamp" -> "concat('''', " + name + ", '''')";
            case "json" -> "concat('_utf8mb4 x''', hex(cast(" + name + " as char character set utf8mb4)), '''')";
            default -> "concat('" + introducer(column) + "x''', hex(" + name + "), '''')";
        };
        // Not IFNULL: a value that is too long for a packet comes out as null too, and must not be copied as one.
        return "if(" + name + " is null, 'null', " + value + ")";
    }

    private static String introducer(Column column) {
        String collation = column.collation();
        return collation == null ? "" : "_" + collation.split("_", 2)[0] + " ";
    }
}
