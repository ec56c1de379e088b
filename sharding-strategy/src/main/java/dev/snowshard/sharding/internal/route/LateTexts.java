package dev.snowshard.sharding.internal.route;

import static java.util.stream.Collectors.joining;

import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.plan.LateText;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a plan's late text, once the shards have answered. */
record LateTexts(String table, List<String> types, List<Parameter> parameters, Dialect dialect) {

    /** Neither database takes a longer name. */
    private static final int LONGEST_NAME = 255;

    private static final String SHIFT = "1" + "0".repeat(36);

    /** The fewest decimals that a quotient has, with MySQL's default {@code div_precision_increment}. */
    private static final int LEAST_SCALE = 4;

    String textOf(LateText late) {
        return switch (late) {
            case LateText.Parts _ -> table;
            case LateText.TypeOf(int part) -> types.get(part);
            case LateText.Label label -> label(label);
            case LateText.Quotient quotient -> quotient(quotient, types.get(quotient.part()));
        };
    }

    private String label(LateText.Label label) {
        var text = new StringBuilder(label.pieces().getFirst());
        for (int i = 0; i < label.parameters().size(); i++) {
            text.append(literal(parameters.get(label.parameters().get(i)).value()))
                    .append(label.pieces().get(i + 1));
        }
        // The driver would count a marker in a name, and MySQL takes no supplementary character in one.
        return dialect.quote(text.codePoints()
                .filter(character -> character != '?' && character != 0 && Character.isBmpCodePoint(character))
                .limit(LONGEST_NAME)
                .mapToObj(Character::toString)
                .collect(joining()));
    }

    private static String literal(@Nullable Object value) {
        return switch (value) {
            case null -> "null";
            case Boolean truth -> truth ? "1" : "0";
            case BigDecimal decimal -> decimal.toPlainString();
            case Number number -> number.toString();
            case byte[] bytes -> "x'" + HexFormat.of().formatHex(bytes) + "'";
            default -> "'" + value.toString().replace("'", "''") + "'";
        };
    }

    private static String quotient(LateText.Quotient quotient, String type) {
        if (type.startsWith("double(")) {
            return quotient.operand() ? quotient.exact() : "round(" + quotient.exact() + ", " + scaleOf(type) + ")";
        }
        if (!type.startsWith("decimal")) {
            return quotient.plain();
        }
        String shown = "cast(" + quotient.exact() + " as " + type + ")";
        // A divisor's decimals add to the digits that a quotient has, but not to those that it shows.
        return scaleOf(type) < LEAST_SCALE
                ? shown
                : "%1$s + cast((%2$s - %1$s) * %3$s as decimal(65, 0)) / %3$s.%4$s"
                        .formatted(shown, quotient.exact(), SHIFT, "0".repeat(27));
    }

    private static int scaleOf(String type) {
        return Integer.parseInt(type.replaceAll(".*, |\\)", ""));
    }
}
