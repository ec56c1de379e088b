package dev.snowshard.boot.support;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Random;

/** A table with a column of every MySQL type, and values at the edges of each. */
public final class TypedColumns {

    /** What can be done with a column's values. */
    public enum Family {
        NUMBER,
        TEXT,
        TIME,
        BYTES,
        UNSORTABLE
    }

    /** A column, with its values as SQL. */
    public record Typed(String name, String type, Family family, List<String> literals) {}

    private static final String TEXTS = "'a'|'A'|'a '|'á'|'b'|'B'|''|'10'|'9'|'_x'|'a\\t'|'Zed'|'é'";
    private static final String DAYS =
            "'1999-12-31 23:59:59.999'|'2026-03-29 02:30:00'|'2026-03-29 02:30:00.5'|'2038-01-01 00:00:00'|'1970-01-02 00:00:01'";
    private static final String BYTES = "x''|x'00'|x'61'|x'6100'|x'6120'|x'ff'|x'80ff'";

    public static final List<Typed> ALL = List.of(
            of("ti", "tinyint", Family.NUMBER, "-128|-1|0|1|2|127"),
            of("flag", "tinyint(1)", Family.NUMBER, "0|1|2|-1"),
            of("tu", "tinyint unsigned", Family.NUMBER, "0|1|200|255"),
            of("si", "smallint", Family.NUMBER, "-32768|0|7|32767"),
            of("mu", "mediumint unsigned", Family.NUMBER, "0|5|16777215"),
            of("n", "int", Family.NUMBER, "-2147483648|-2|1|2|3|10|2147483647"),
            of("u", "int unsigned", Family.NUMBER, "0|1|3000000000|4294967295"),
            of("zf", "int(5) zerofill", Family.NUMBER, "0|9|10|123456"),
            of(
                    "big",
                    "bigint",
                    Family.NUMBER,
                    "-9223372036854775807|0|9007199254740992|9007199254740993|9223372036854775807"),
            of(
                    "bu",
                    "bigint unsigned",
                    Family.NUMBER,
                    "0|9223372036854775808|18446744073709551614|18446744073709551615"),
            of("p", "decimal(7, 2)", Family.NUMBER, "-99999.99|-0.01|0|1.5|2.5|10"),
            of(
                    "wide",
                    "decimal(40, 20)",
                    Family.NUMBER,
                    "0.00000000000000000001|0.00000000000000000002|-1|12345678901234567890.5"),
            of("f", "float", Family.NUMBER, "1234566|1234568|1234567|-0.5|0|0.25"),
            of("fixed", "float(9, 3)", Family.NUMBER, "1.125|1.25|-2.5|123456.5"),
            of("d", "double", Family.NUMBER, "0.5|-0.25|0|1e15|123456789.125"),
            of("one", "bit(1)", Family.NUMBER, "0|1"),
            of("bt", "bit(8)", Family.NUMBER, "0|3|49|200|255"),
            of("long_bits", "bit(64)", Family.NUMBER, "0|256|18446744073709551615"),
            of("yr", "year", Family.NUMBER, "1901|1999|2026|2155"),
            of("e", "enum('lo', 'hi', '10', 'Mid')", Family.TEXT, "'lo'|'hi'|'10'|'Mid'"),
            of("st", "set('z', 'a', 'm')", Family.TEXT, "''|'z'|'a'|'z,a'|'a,m'"),
            of("ch", "char(4)", Family.TEXT, TEXTS),
            of("ai", "varchar(8)", Family.TEXT, TEXTS + "|'😀'"),
            of("cs", "varchar(8) collate utf8mb4_0900_as_cs", Family.TEXT, TEXTS),
            of("padded", "varchar(8) collate utf8mb4_general_ci", Family.TEXT, TEXTS),
            of("uni", "varchar(8) collate utf8mb4_unicode_ci", Family.TEXT, TEXTS),
            of("exact", "varchar(8) collate utf8mb4_bin", Family.TEXT, TEXTS),
            of("latin", "varchar(8) collate latin1_swedish_ci", Family.TEXT, TEXTS),
            of("sixteen", "varchar(8) collate utf16_general_ci", Family.TEXT, TEXTS),
            of("tx", "text", Family.TEXT, TEXTS),
            of("fixed_bytes", "binary(3)", Family.BYTES, BYTES),
            of("vb", "varbinary(4)", Family.BYTES, BYTES),
            of("bl", "blob", Family.BYTES, BYTES),
            of("dt", "date", Family.TIME, "'1000-01-01'|'1999-12-31'|'2026-03-29'|'9999-12-31'"),
            of("tm", "time(3)", Family.TIME, "'00:00:00'|'09:59:59.5'|'10:00:00'|'23:59:59.999'"),
            of("at", "datetime(3)", Family.TIME, DAYS),
            of("ts", "timestamp(3) null", Family.TIME, DAYS),
            of("doc", "json", Family.UNSORTABLE, "'1'|'{\"a\": 2.5}'|'[1, \"x\"]'|'\"text\"'"),
            of("place", "point", Family.UNSORTABLE, "point(0, 0)|point(1, 2)"));

    public static final String TABLE = ALL.stream()
            .map(column -> column.name() + " " + column.type())
            .collect(joining(", ", "create table typed (id int primary key, hidden int invisible default 7, ", ")"));

    private TypedColumns() {}

    private static Typed of(String name, String type, Family family, String literals) {
        return new Typed(name, type, family, List.of(literals.split("\\|", -1)));
    }

    /** A row of VALUES. */
    public static String row(int id, Random random) {
        return ALL.stream()
                .map(column -> random.nextInt(8) == 0
                        ? "null"
                        : column.literals().get(random.nextInt(column.literals().size())))
                .collect(joining(", ", "(" + id + ", ", ")"));
    }
}
