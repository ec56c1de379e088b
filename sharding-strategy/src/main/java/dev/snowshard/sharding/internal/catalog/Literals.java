package dev.snowshard.sharding.internal.catalog;

import static java.util.stream.Collectors.joining;

import dev.snowshard.sharding.internal.dialect.Dialect;
import java.util.List;

/** SQL by which the database itself writes a row's values as literals that lose nothing, text as hex digits. */
public final class Literals {
    private Literals() {}

    public static String tuple(Dialect dialect, List<Column> columns) {
        return columns.isEmpty()
                ? "'()'"
                : columns.stream()
                        .map(column -> of(dialect, column))
                        .collect(joining(", ',', ", "concat('(', ", ", ')')"));
    }

    public static String of(Dialect dialect, Column column) {

        return dialect.moves().literal(dialect.quote(column.storedName()), column.type(), column.collation());
    }
}
