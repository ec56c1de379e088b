package dev.snowshard.sharding.sql;

import static java.util.stream.Collectors.joining;

import dev.snowshard.sharding.internal.dialect.Dialect;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.LiteralsContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.ParameterMarkerContext;
import org.jspecify.annotations.Nullable;

/** Gives a rewritten select item the name that the database gives the item as it was written. */
final class Labels {

    /** Neither database takes a longer name. */
    private static final int LONGEST = 255;

    private Labels() {}

    static Sql labelled(Sql rewritten, Block.Item item, Parsed statement) {
        if (item.label() != null) {
            return rewritten.inside("", " as " + item.label());
        }
        if (!statement.h2()
                && (Trees.only(item.expression(), LiteralsContext.class) != null
                        || Trees.only(item.expression(), ParameterMarkerContext.class) != null)) {
            // A constant is named after its value, by rules that only the database knows.
            return item.sql();
        }
        Sql written = item.sql();
        var tokens = new Tokens(written.text(), statement.tokens().dialect());
        return rewritten.inside("", " as ").gap(answers -> labelOf(tokens, written.bind(answers.parameters())));
    }

    /** MySQL's driver writes the values into the statement, so the name has them too. */
    private static String labelOf(Tokens expression, List<Parameter> values) {
        Dialect dialect = expression.dialect();
        var text = new StringBuilder(expression.sql());
        int value = values.size();
        for (int i = expression.size() - 1; i >= 0 && value > 0 && !dialect.h2(); i--) {
            if (expression.are(i, "?")) {
                text.replace(
                        expression.start(i),
                        expression.end(i),
                        literal(values.get(--value).value()));
            }
        }
        // The driver would count a marker in a name, and MySQL takes no supplementary character in one.
        String name = text.codePoints()
                .filter(character -> character != '?' && character != 0 && Character.isBmpCodePoint(character))
                .limit(LONGEST)
                .mapToObj(Character::toString)
                .collect(joining());
        return dialect.quote(dialect.h2() ? name.toUpperCase(Locale.ROOT) : name);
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
}
