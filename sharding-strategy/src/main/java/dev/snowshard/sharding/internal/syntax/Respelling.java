package dev.snowshard.sharding.internal.syntax;

import dev.snowshard.sharding.internal.dialect.Trait;
import java.util.Arrays;
import java.util.regex.Pattern;

/**
 * Respells what MySQL or H2 accepts and ShardingSphere's grammar does not, for the parser's eyes only. Every token
 * keeps its position, so names and pieces of SQL are still taken from the text as it was written.
 */
final class Respelling {
    /** The aggregates of both databases that the grammar takes for ordinary functions. */
    private static final Pattern AGGREGATE = Pattern.compile("bit_(x?n?or|n?and)(_agg)?|std|stddev(_?pop|_samp)?"
            + "|variance|varp?|var_(pop|samp)|json_(array|object)agg|st_collect");

    private static final Pattern H2_AGGREGATE = Pattern.compile(
            "listagg|stddevp|(array|string|gcd|lcm)_agg|any_value|every"
                    + "|bool_(and|or)|median|mode|stats_mode|corr|covar_\\w+|regr_\\w+|percentile_\\w+|histogram|envelope");

    private static final Pattern UNIT =
            Pattern.compile("((micro)?second|minute|hour|day|week|month|quarter|year)(_\\w+)?");

    /** Words that MySQL allows as names and the grammar does not. */
    private static final Pattern NAME =
            Pattern.compile("delimiter|cube|generate|shared|exclusive|replicas?|gtid_only|(source|json)_\\w+");

    private final Tokens tokens;
    private final char[] text;
    private boolean hidesClause;

    Respelling(Tokens tokens) {
        this.tokens = tokens;
        text = tokens.plain();
        for (int i = 0; i < tokens.size(); i++) {
            respellName(i);
            if (tokens.are(i + 1, "(")) {
                respellCall(i);
            }
            if (tokens.word(i).equals("||") && tokens.dialect().pipesConcatenate()) {
                write(i, i, "|");
            }
            if (tokens.dialect().has(Trait.STANDARD_SYNTAX)) {
                respellPaging(i);
                respellStandardSql(i);
            }
        }
    }

    String text() {
        return new String(text);
    }

    /** Whether an aggregate lost a clause, so that its parsed form no longer says what it computes. */
    boolean hidesClause() {
        return hidesClause;
    }

    private void respellName(int i) {
        String word = tokens.word(i);
        boolean name = word.startsWith("\"")
                ? tokens.dialect().quotedNames()
                : Character.isLetter(word.charAt(0))
                        && !tokens.are(i + 1, "(")
                        && (tokens.are(i - 1, ".") || NAME.matcher(word).matches());
        if (name) {
            Arrays.fill(text, tokens.start(i), tokens.end(i), 'q');
        }
    }

    private void respellCall(int i) {
        String word = tokens.word(i);
        if (word.equals("cast") && tokens.find(i + 2, "as", ")") < tokens.find(i + 2, ")")) {
            write(i, i, "abs");
            write(tokens.find(i + 2, "as"), tokens.find(i + 2, ")") - 1, "");
        } else if (word.equals("extract") && tokens.find(i + 2, "from") < tokens.find(i + 2, ")")) {
            write(i, i, "abs");
            write(i + 2, tokens.find(i + 2, "from"), "");
        } else if (word.equals("interval")
                && UNIT.matcher(tokens.word(tokens.closing(i + 1) + 1)).matches()
                && tokens.find(i + 2, ",", "select", ")") == tokens.closing(i + 1)) {
            // The grammar would read a call of INTERVAL(), and take the unit for its alias.
            write(i + 1, i + 1, "");
            write(tokens.closing(i + 1), tokens.closing(i + 1), "");
        } else if (word.matches("any|some") && !tokens.word(i - 1).matches("[<>=!]+")) {
            write(i, i, "sum");
        } else if (tokens.are(i, "any", "(", "?")) {
            write(i, i, "abs");
        } else if (word.equals("some")) {
            write(i, i, "any");
        } else if (AGGREGATE.matcher(word).matches()
                || (tokens.dialect().has(Trait.STANDARD_SYNTAX)
                        && H2_AGGREGATE.matcher(word).matches())) {
            write(i, i, "sum");
        } else if (tokens.are(i - 1, ")", "filter") || tokens.are(i - 1, "within", "group")) {
            int close = tokens.find(i + 2, ")");
            if (close < tokens.size() && !tokens.names(i, close).contains("select")) {
                write(word.equals("filter") ? i : i - 1, close, "");
                hidesClause = true;
            }
        }
    }

    private void respellPaging(int i) {
        if (tokens.word(i).equals("offset") && isRows(i + 2)) {
            write(i, i, "limit");
            write(i + 2, i + 2, tokens.are(i + 3, "fetch") ? "," : ",-1");
        } else if (tokens.word(i).equals("fetch") && isRows(i + 3) && tokens.are(i + 4, "only")) {
            write(i, i + 1, isRows(i - 1) ? "" : "limit");
            write(i + 3, i + 4, "");
        } else if (tokens.word(i).equals("fetch") && isRows(i + 2) && tokens.are(i + 3, "only")) {
            write(i, i + 3, isRows(i - 1) ? "1" : "limit 1");
        }
    }

    private void respellStandardSql(int i) {
        if (tokens.are(i, "nulls", "first") || tokens.are(i, "nulls", "last") || tokens.are(i, "format", "json")) {
            write(i, i + 1, "");
        } else if (tokens.are(i, "update", "wait") && i + 2 < tokens.size()) {
            write(i + 1, i + 2, "");
        } else if (tokens.are(i, "with", "time", "zone")) {
            write(i, i + 2, "");
        } else if (tokens.are(i, "is", "distinct", "from") || tokens.are(i, "is", "not", "distinct", "from")) {
            write(i, tokens.find(i, "from"), "<=>");
        } else if (tokens.are(i, "ilike")) {
            write(i, i, "like");
        }
    }

    private boolean isRows(int i) {
        return tokens.are(i, "rows") || tokens.are(i, "row");
    }

    private void write(int first, int last, String replacement) {
        Arrays.fill(text, tokens.start(first), tokens.end(last), ' ');
        replacement.getChars(0, replacement.length(), text, tokens.start(first));
    }
}
