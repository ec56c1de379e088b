package dev.snowshard.sharding.internal.syntax;

import dev.snowshard.sharding.internal.dialect.Dialect;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.Token;

/** The words and signs of one SQL text, without its comments. Positions are those of the text as it was written. */
public final class Tokens {
    private final String sql;
    private final Dialect dialect;
    private final PlainText plain;
    private final List<Token> tokens;
    private final List<String> words;
    private final int[] markers;

    public Tokens(String sql, Dialect dialect) {
        this.sql = sql;
        this.dialect = dialect;
        plain = new PlainText(sql, dialect);
        tokens = Grammar.tokens(plain.text());
        words = tokens.stream()
                .map(token -> token.getText().toLowerCase(Locale.ROOT))
                .toList();
        markers = IntStream.range(0, words.size())
                .filter(i -> words.get(i).equals("?"))
                .map(this::start)
                .toArray();
    }

    public String sql() {
        return sql;
    }

    public Dialect dialect() {
        return dialect;
    }

    char[] plain() {
        return plain.text().toCharArray();
    }

    public int size() {
        return tokens.size();
    }

    /** In lower case, with any quotes. Empty outside the text. */
    public String word(int index) {
        return index >= 0 && index < words.size() ? words.get(index) : "";
    }

    public boolean are(int index, String... expected) {
        return IntStream.range(0, expected.length).allMatch(i -> word(index + i).equals(expected[i]));
    }

    public boolean contain(String... sequence) {
        return IntStream.range(0, size()).anyMatch(i -> word(i).equals(sequence[0]) && are(i, sequence));
    }

    public int start(int index) {
        return tokens.get(index).getStartIndex();
    }

    public int end(int index) {
        return tokens.get(index).getStopIndex() + 1;
    }

    /** The first token that starts at or after this position. */
    public int at(int position) {
        int found =
                Collections.binarySearch(tokens, null, (token, _) -> Integer.compare(token.getStartIndex(), position));
        return found >= 0 ? found : -found - 1;
    }

    /** The end of the statement, before any semicolon. */
    public int end() {
        return end(size() - (are(size() - 1, ";") ? 2 : 1));
    }

    /** The first of the tokens from this one on, outside any brackets that open there, that is one of the words. */
    public int find(int from, String... wanted) {
        int depth = 0;
        for (int i = from; i < size(); i++) {
            if (depth == 0 && Arrays.asList(wanted).contains(word(i)) && !are(i - 1, ".")) {
                return i;
            }
            depth += word(i).equals("(") ? 1 : word(i).equals(")") ? -1 : 0;
        }
        return size();
    }

    /** The token read as a name: in lower case, without quotes. */
    public String name(int index) {
        return unquoted(sql.substring(start(index), end(index))).toLowerCase(Locale.ROOT);
    }

    /** Every token of the range that could be a name. */
    public Set<String> names(int from, int to) {
        return IntStream.range(from, to)
                .filter(i -> !word(i).startsWith("'"))
                .mapToObj(this::name)
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** The first word, past opening brackets. */
    public String verb() {
        return words.stream()
                .filter(word -> Character.isLetter(word.charAt(0)))
                .findFirst()
                .orElse("");
    }

    /** Whether a comment holds SQL that MySQL runs. */
    public boolean hideSql() {
        return plain.hidesSql();
    }

    /** Whether an optimizer hint changes a setting for the statement. */
    public boolean setVariable() {
        return plain.hints().toLowerCase(Locale.ROOT).contains("set_var");
    }

    /** How many parameter markers come before a position. */
    public int markersBefore(int position) {
        int found = Arrays.binarySearch(markers, position);
        return found >= 0 ? found : -found - 1;
    }

    public int markers() {
        return markers.length;
    }

    public String text(Span span) {
        return sql.substring(span.start(), span.end());
    }

    /** The text from one token up to another, which it leaves out. */
    public String text(int from, int to) {
        return from < to ? sql.substring(start(from), end(to - 1)) : "";
    }

    /** The tokens from one up to another, as a text of their own. */
    public Tokens slice(int from, int to) {
        return new Tokens(text(from, to), dialect);
    }

    /** The bracket that closes the one at this index. */
    public int closing(int open) {
        return find(open + 1, ")");
    }

    public boolean opensQuery(int index) {
        return are(index, "(", "select") || are(index, "(", "with") || are(index, "(", "table");
    }

    /** How deep its brackets and CASE expressions go. */
    public int depth() {
        int depth = 0;
        int deepest = 0;
        for (String word : words) {
            depth += word.equals("(") || word.equals("case") ? 1 : word.equals(")") || word.equals("end") ? -1 : 0;
            deepest = Math.max(deepest, depth);
        }
        return deepest;
    }

    static String unquoted(String text) {
        String quote = text.substring(0, 1);
        return text.length() > 1 && "`\"'".contains(quote)
                ? text.substring(1, text.length() - 1).replace(quote + quote, quote)
                : text;
    }
}
