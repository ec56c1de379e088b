package dev.snowshard.sharding.internal.syntax;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.TableNameContext;
import org.jspecify.annotations.Nullable;

/** What the readers share: places, names, and the refusal of whatever they do not know. */
final class ParseTrees {

    private ParseTrees() {}

    static Span span(ParserRuleContext node) {
        return new Span(node.getStart().getStartIndex(), node.getStop().getStopIndex() + 1);
    }

    /** From the text as it was written, which the parser has seen respelled. */
    static Name name(Tokens tokens, ParserRuleContext node) {
        String written = tokens.text(span(node));
        return new Name(Tokens.unquoted(written).toLowerCase(Locale.ROOT), written);
    }

    static TableName tableName(Tokens tokens, TableNameContext node) {
        return new TableName(node.owner() == null ? null : name(tokens, node.owner()), name(tokens, node.name()));
    }

    /** The start of the first of these clauses that is there. */
    static int startOfFirst(int otherwise, @Nullable ParserRuleContext... clauses) {
        return Stream.of(clauses)
                .filter(Objects::nonNull)
                .findFirst()
                .map(clause -> span(clause).start())
                .orElse(otherwise);
    }

    static List<ParserRuleContext> parts(ParserRuleContext node) {
        return node.getRuleContexts(ParserRuleContext.class);
    }

    /** The outermost nodes of a type below this one, in the order of the text. */
    static <T> List<T> find(@Nullable ParserRuleContext node, Class<T> type) {
        return node == null
                ? List.of()
                : parts(node).stream()
                        .flatMap(part -> type.isInstance(part) ? Stream.of(type.cast(part)) : find(part, type).stream())
                        .toList();
    }

    static String ruleOf(ParserRuleContext node) {
        return MySQLStatementParser.ruleNames[node.getRuleIndex()];
    }

    /** Refuses a node that has any part but these, so that nothing the grammar accepts is passed over unseen. */
    static void expect(ParserRuleContext node, String rules) {
        Set<String> known = Set.of(rules.split(" ", -1));
        for (ParserRuleContext part : parts(node)) {
            if (!known.contains(ruleOf(part))) {
                throw unknown(part);
            }
        }
    }

    static Refusal unknown(ParserRuleContext node) {
        return ruleOf(node).matches("selectWithInto|selectIntoExpression")
                ? new Refusal("SELECT ... INTO would leave its result on one shard", "Read the rows instead")
                : new Refusal(
                        "Snowshard does not know its "
                                + ruleOf(node).replaceAll("(?=[A-Z])", " ").toLowerCase(Locale.ROOT),
                        "Write it in plainer SQL, or " + Refusal.EACH_SHARD);
    }
}
