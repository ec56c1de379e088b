package dev.snowshard.sharding.internal.merge;

import dev.snowshard.sharding.internal.merge.Columns.Family;
import dev.snowshard.sharding.internal.plan.PartLayout;
import dev.snowshard.sharding.internal.route.Merge;
import dev.snowshard.sharding.internal.route.Parameter;
import dev.snowshard.sharding.internal.route.Route;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The shards' parts of groups, packed as a table of parameters with the columns' own types and collations: JSON_TABLE
 * on MySQL, TABLE on H2. Values travel as the database's own text, which no time zone touches.
 */
public final class GroupParts {
    /** Keeps the packed table inside a small heap, and inside MySQL's default packet size. */
    private static final int MAX_CHARACTERS = 8 << 20;

    private static final int LONGEST_VARCHAR = 2_000;

    /** The scale that MySQL reports of a floating-point value whose decimals are not fixed. */
    private static final int ANY_DECIMALS = 31;

    private final Merge.Groups merge;
    private final ResultSetMetaData shape;
    private final boolean h2;
    private final List<Part> columns = new ArrayList<>();
    private final Map<Integer, OriginalValues> originals = new HashMap<>();
    private int rows;
    private long characters;

    private static final class Part {
        private final int column;
        /** The column that has all of the value's digits. */
        private final int exact;

        private final Family family;
        private final boolean numberInDisguise;
        private final List<@Nullable String> values = new ArrayList<>();
        private String collation = "utf8mb4_bin";
        private int longest = 1;

        Part(ResultSetMetaData shape, int column, int widened) throws SQLException {
            this.column = column;
            family = Columns.family(shape, column);
            exact = family == Family.FLOAT || shape.getColumnTypeName(column).equals("BIT") ? widened : column;
            numberInDisguise = shape.getColumnTypeName(column).matches("BIT|YEAR");
        }

        @Nullable
        String read(ResultSet row) throws SQLException {
            if (family == Family.BINARY) {
                byte[] bytes = row.getBytes(column);
                return bytes == null ? null : HexFormat.of().formatHex(bytes);
            }
            if (numberInDisguise) {
                BigDecimal number = row.getBigDecimal(exact);
                return number == null ? null : number.toBigInteger().toString();
            }
            return row.getString(exact);
        }
    }

    /** Reads all the parts. */
    public GroupParts(List<ResultSet> answers, Merge.Groups merge, boolean h2) throws SQLException {
        this.merge = merge;
        this.h2 = h2;
        shape = answers.getFirst().getMetaData();
        for (int column = 1; column <= merge.layout().columns(); column++) {
            var part = new Part(shape, column, merge.layout().widened().getOrDefault(column - 1, column - 1) + 1);
            if (!h2
                    && merge.layout().passedOn().containsValue(column - 1)
                    && (part.numberInDisguise || part.family == Family.NUMBER || part.family == Family.FLOAT)) {
                originals.put(column - 1, new OriginalValues(answers.getFirst(), column));
            }
            columns.add(part);
        }
        for (ResultSet answer : answers) {
            while (answer.next()) {
                add(answer);
            }
        }
    }

    /** The statement that makes the result of the parts on this shard. */
    public Route.Step finishOn(String shard) throws SQLException {
        return h2 ? onH2(shard) : onMySql(shard);
    }

    /** Runs that statement. */
    public ResultSet result(PreparedStatement finish) throws SQLException {
        Map<Integer, OriginalValues> byColumn = new HashMap<>();
        merge.layout().passedOn().forEach((column, part) -> {
            if (originals.containsKey(part)) {
                byColumn.put(column, originals.get(part));
            }
        });
        ResultSet finished = finish.executeQuery();
        return byColumn.isEmpty() ? finished : OriginalValues.restore(finish, finished, byColumn);
    }

    private void add(ResultSet row) throws SQLException {
        for (Part part : columns) {
            String value = part.read(row);
            part.values.add(value);
            OriginalValues original = originals.get(part.column - 1);
            if (original != null && value != null) {
                original.add(value, row.getBytes(part.column));
            }
            int length = value == null ? 0 : value.length();
            part.longest = Math.max(part.longest, length);
            characters += length + "'',".length();
            if (rows == 0 && !h2 && part.family == Family.TEXT) {
                part.collation = row.getString(merge.layout().columns() + part.column);
            }
        }
        if (++rows > PartLayout.MAX_PARTS || characters > MAX_CHARACTERS) {
            throw new StatementRefusedException(
                    Set.of(),
                    String.format(
                            Locale.ROOT,
                            "the shards have more than %,d groups or distinct values to merge, or more than %d MB of them",
                            PartLayout.MAX_PARTS,
                            MAX_CHARACTERS >> 20),
                    "Narrow it with WHERE, group by the table's key too, or run it on each shard with Shards.onEach");
        }
    }

    private Route.Step onH2(String shard) throws SQLException {
        var table = new StringJoiner(", ", "table(", ") snowshard");
        List<String> types = new ArrayList<>();
        List<Parameter> contents = new ArrayList<>();
        for (Part part : columns) {
            types.add(h2Type(part.column));
            table.add(PartLayout.column(part.column - 1) + " " + h2Type(part.column) + " = ?");
            contents.add(Parameter.of(part.values.stream()
                    .map(value -> value != null && part.family == Family.BINARY
                            ? HexFormat.of().parseHex(value)
                            : value)
                    .toArray()));
        }
        return merge.step(shard, table.toString(), contents, types);
    }

    private String h2Type(int column) throws SQLException {
        String type = shape.getColumnTypeName(column);
        return switch (type) {
            case "NUMERIC", "DECIMAL" ->
                "numeric(%d, %d)".formatted(shape.getPrecision(column), shape.getScale(column));
            case "CHARACTER", "BINARY", "DECFLOAT" -> type + "(" + shape.getPrecision(column) + ")";
            case "NULL" -> "integer";
            default -> type.replaceFirst("^TIME(STAMP)?", "$0(" + shape.getScale(column) + ")");
        };
    }

    private Route.Step onMySql(String shard) throws SQLException {
        List<String> types = new ArrayList<>();
        var selected = new StringJoiner(", ");
        var defined = new StringJoiner(", ");
        for (Part part : columns) {
            String name = PartLayout.column(part.column - 1);
            selected.add(part.family == Family.BINARY ? "unhex(" + name + ") as " + name : name);
            types.add(mySqlType(part));
            defined.add(name + " " + mySqlType(part) + " path '$[" + (part.column - 1) + "]' error on error");
        }
        String table =
                "(select %s from json_table(?, '$[*]' columns (%s)) parts) snowshard".formatted(selected, defined);
        return merge.step(shard, table, List.of(Parameter.of(json())), types);
    }

    private String mySqlType(Part part) throws SQLException {
        String type = shape.getColumnTypeName(part.column);
        int precision = shape.getPrecision(part.column);
        return switch (part.family) {
            case TEXT, BINARY ->
                merge.layout()
                                .enums()
                                .getOrDefault(
                                        part.column - 1,
                                        part.longest > LONGEST_VARCHAR ? "longtext" : "varchar(" + part.longest + ")")
                        + " collate " + part.collation;
            case TIMESTAMP -> type + "(" + fractionDigits(precision, "0000-00-00 00:00:00.") + ")";
            case TIME -> type + "(" + fractionDigits(precision, "-000:00:00.") + ")";
            default ->
                switch (type) {
                    case "DECIMAL", "DECIMAL UNSIGNED" -> "decimal(65, " + shape.getScale(part.column) + ")";
                    case "BIT" -> precision == 1 ? "tinyint" : "bigint unsigned";
                    case "YEAR" -> "smallint";
                    // MySQL calls a choice between a TINYINT and a YEAR a TINYINT, and still gives the year.
                    case "TINYINT", "TINYINT UNSIGNED" ->
                        part.values.stream().anyMatch(value -> value != null && value.matches("\\d{4}"))
                                ? type.replace("TINY", "SMALL")
                                : type;
                    case "FLOAT", "FLOAT UNSIGNED", "DOUBLE", "DOUBLE UNSIGNED" ->
                        "double"
                                + (shape.getScale(part.column) > 0 && shape.getScale(part.column) < ANY_DECIMALS
                                        ? "(255, " + shape.getScale(part.column) + ")"
                                        : "");
                    case "NULL" -> "int";
                    default -> type;
                };
        };
    }

    private static int fractionDigits(int precision, String whole) {
        return Math.max(0, Math.min(6, precision - whole.length()));
    }

    private String json() {
        var json = new StringBuilder("[");
        for (int row = 0; row < rows; row++) {
            json.append(row == 0 ? "[" : ",[");
            for (Part part : columns) {
                String value = part.values.get(row);
                json.append(part.column == 1 ? "" : ",");
                if (value == null || part.numberInDisguise) {
                    json.append(value);
                } else {
                    appendText(json, value);
                }
            }
            json.append(']');
        }
        return json.append(']').toString();
    }

    private static void appendText(StringBuilder json, String text) {
        json.append('"');
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            if (character < ' ' || character == '"' || character == '\\') {
                json.append("\\u").append(HexFormat.of().toHexDigits(character));
            } else {
                json.append(character);
            }
        }
        json.append('"');
    }
}
