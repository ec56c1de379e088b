package dev.snowshard.boot.support;

import static java.util.stream.Collectors.joining;

import dev.snowshard.boot.support.TypedColumns.Family;
import dev.snowshard.boot.support.TypedColumns.Typed;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Random statements over {@link TypedColumns}, with parameters of any type. Many of them fail on one database too. */
public final class TypedGenerator {

    /** Ids from 1 to this have rows at the start. */
    public static final int ROWS = 48;

    private static final List<Object> PARAMETERS = Arrays.asList(
            null,
            -1,
            0,
            1,
            2,
            99,
            300,
            9007199254740993L,
            new BigDecimal("1.50"),
            new BigInteger("18446744073709551615"),
            2.5,
            0.25f,
            true,
            "none",
            "a",
            "10",
            "2",
            "",
            "2026-03-29",
            LocalDate.of(1999, 12, 31),
            LocalDateTime.of(2026, 3, 29, 2, 30),
            new byte[] {97});

    private final Random random;
    private boolean distinctAggregates;
    private final List<Object> values = new ArrayList<>();

    /** What a statement's outcome may leave open. */
    public enum Kind {
        /** Its rows have one right order and spelling. */
        ROWS,
        /** Any of the texts that its collation takes for equal may stand for a group. */
        GROUPS,
        WRITE
    }

    /** A statement with its values, or with those of each entry of its batch. */
    public record Generated(Kind kind, String sql, List<Object> values, List<List<Object>> batch) {}

    public TypedGenerator(long seed) {
        random = new Random(seed);
    }

    public Generated next() {
        values.clear();
        int shape = random.nextInt(20);
        return shape < 6
                ? made(Kind.ROWS, rows())
                : shape < 14
                        ? made(Kind.GROUPS, groups())
                        : shape < 15 ? made(Kind.ROWS, failing()) : shape < 18 ? made(Kind.WRITE, write()) : batch();
    }

    private Generated made(Kind kind, String sql) {
        return new Generated(kind, sql, new ArrayList<>(values), null);
    }

    // Each piece is made in the order of the text, so that its markers and its values line up.
    private String rows() {
        String items = chance(8)
                ? "*"
                : withParameter() + ", " + pick(TypedColumns.ALL).name();
        String where = where();
        // A shard also computes the items of its rows that miss the page, so those that can overflow get no limit.
        String order = pick(List.of("", "", "", "+")) + (chance(6) ? "2" : expression()) + pick(List.of("", " desc"));
        return "select " + items + " from typed" + where + " order by " + order + ", id"
                + (chance(2) || items.contains(" * ") ? "" : " limit " + (1 + random.nextInt(20)));
    }

    private String groups() {
        distinctAggregates = chance(3);
        String key = groupedValue();
        return switch (random.nextInt(6)) {
            case 0 -> "select distinct " + key + " from typed" + where() + " order by 1";
            case 1 ->
                "select " + key + ", " + aggregate(false) + ", count(*) from typed" + where()
                        + " group by 1 order by 1";
            case 2 -> "select " + key + ", count(*) from typed group by " + key + " order by 1 desc";
            case 3 ->
                "select " + (chance(4) ? "count(*) + " + parameter(2) : pick(List.of("'total'", "null", "1.50"))) + ", "
                        + aggregate(true) + " from typed" + where();
            case 4 ->
                "select " + pick(List.of("sum", "max", "avg")) + "(x) from (select " + column(Family.NUMBER)
                        + " / 3 x from typed) d";
            default -> "select " + aggregate(true) + ", " + aggregate(true) + " from typed" + where();
        };
    }

    /** @param quotients false in groups, where one MySQL's plan decides when a quotient is rounded */
    private String aggregate(boolean quotients) {
        return switch (random.nextInt(quotients ? 8 : 6)) {
            case 0, 1, 2 -> pick(List.of("min(", "max(")) + groupedValue() + ")";
            case 3 -> (distinctAggregates ? "count(distinct " : "count(") + expression() + ")";
            case 4 -> pick(List.of("sum(", "avg(", "bit_or(", "bit_xor(")) + column(Family.NUMBER) + ")";
            case 5 ->
                pick(List.of("sum(", "avg(")) + (distinctAggregates ? "distinct " : "")
                        + (chance(4) ? pick(List.of("e", "st")) : column(Family.NUMBER)) + ")";
            default ->
                pick(List.of("sum(", "max(", "min(", "avg("))
                        + column(Family.NUMBER)
                        + pick(List.of(" / 3)", " / 7) * 7", " / 3) * 3"));
        };
    }

    /** Beside a DISTINCT aggregate the shards use a temporary table, which gives a computed number a wider type. */
    private String groupedValue() {
        return distinctAggregates ? sortable() : expression();
    }

    private String expression() {
        return switch (random.nextInt(14)) {
            case 0 -> "coalesce(" + column(Family.NUMBER) + ", " + column(Family.NUMBER) + ")";
            case 1 -> column(Family.NUMBER) + pick(List.of(" + 0", " / 3", " > 1", " * 0.5"));
            case 2 -> pick(List.of("upper(", "char_length(", "reverse(")) + column(Family.TEXT) + ")";
            case 3 -> pick(List.of("date(", "year(", "time(")) + pick(List.of("at", "ts", "dt")) + ")";
            case 4 -> "if(id % 2, " + sortable() + ", null)";
            default -> sortable();
        };
    }

    private String withParameter() {
        return switch (random.nextInt(4)) {
            case 0 -> "coalesce(" + sortable() + ", " + anyParameter() + ") x";
            case 1 -> column(Family.NUMBER) + " * " + anyParameter() + " x";
            default -> expression();
        };
    }

    private String where() {
        return switch (random.nextInt(6)) {
            case 0, 1 -> " where " + sortable() + pick(List.of(" = ", " > ", " <= ", " <> ")) + anyParameter();
            case 2 -> " where id in (" + anyParameter() + ", " + anyParameter() + ", " + parameter(id()) + ")";
            default -> "";
        };
    }

    /** Fails on the server, and only for some rows. */
    private String failing() {
        String item = pick(List.of(
                "exp(id * 20)",
                "big + id",
                "(select 1 union select id)",
                "cast(concat('[', repeat(']', id % 5)) as json)"));
        return "select id, " + item + " from typed" + pick(List.of("", " order by id", " order by id limit 60"));
    }

    private String write() {
        return switch (random.nextInt(8)) {
            // One cause of failure in each, as the order of the rows decides between two.
            case 0 ->
                "update " + ignore() + "typed set " + sortable() + " = " + anyParameter() + " where id % 7 = "
                        + random.nextInt(7);
            case 1 -> "update " + ignore() + "typed set si = id" + where();
            case 2 ->
                "update " + ignore() + "typed set " + column(Family.NUMBER) + " = "
                        + pick(List.of("id * 3", "id - 20"));
            // It fails on one row, after other shards may have changed theirs.
            case 3 -> "update typed set ti = if(id = " + id() + ", 1000, " + random.nextInt(100) + ")";
            case 4 ->
                "delete from typed where id in (" + parameter(id()) + ", " + parameter(String.valueOf(id())) + ")";
            default ->
                pick(List.of("insert ", "insert ignore ", "replace ")) + "into typed values "
                        + IntStream.range(0, 3)
                                .mapToObj(_ -> TypedColumns.row(id(), random))
                                .collect(joining(", "));
        };
    }

    private Generated batch() {
        String column = sortable();
        String sql = pick(List.of(
                "insert " + ignore() + "into typed (" + column + ", id) values (?, ?)",
                "insert into typed (" + column + ", id) values (?, ?) as new on duplicate key update " + column
                        + " = new." + column,
                "replace into typed (" + column + ", id) values (?, ?)",
                "update typed set " + column + " = ? where id = ?",
                "update typed set " + column + " = ? where id % 40 = ?"));
        boolean mild = chance(2);
        List<List<Object>> entries = Stream.generate(() -> Arrays.asList(mild ? null : pick(PARAMETERS), (Object) id()))
                .limit(1 + random.nextInt(20))
                .toList();
        return new Generated(Kind.WRITE, sql, List.of(), entries);
    }

    private int id() {
        return 1 + random.nextInt(ROWS + ROWS / 2);
    }

    private String ignore() {
        return chance(3) ? "ignore " : "";
    }

    private String anyParameter() {
        return parameter(pick(PARAMETERS));
    }

    private String parameter(Object value) {
        values.add(value);
        return "?";
    }

    private String sortable() {
        return pick(TypedColumns.ALL.stream()
                        .filter(column -> column.family() != Family.UNSORTABLE)
                        .toList())
                .name();
    }

    private String column(Family family) {
        return pick(TypedColumns.ALL.stream()
                .filter(column -> column.family() == family)
                .map(Typed::name)
                .toList());
    }

    private boolean chance(int oneIn) {
        return random.nextInt(oneIn) == 0;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
