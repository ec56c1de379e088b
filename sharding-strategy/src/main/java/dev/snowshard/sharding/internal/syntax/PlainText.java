package dev.snowshard.sharding.internal.syntax;

import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Trait;
import java.util.Arrays;

/**
 * A copy of a statement that ShardingSphere's lexer splits as the database does. The lexer has its own idea of
 * comments, escapes and spaces, and counts code points, so the copy has none of these. Every position is kept.
 */
final class PlainText {
    private final String sql;
    private final Dialect dialect;
    private final boolean standard;
    private final char[] text;
    private final StringBuilder hints = new StringBuilder();
    private boolean hidesSql;

    PlainText(String sql, Dialect dialect) {
        this.sql = sql;
        this.dialect = dialect;
        standard = dialect.has(Trait.STANDARD_SYNTAX);
        text = sql.toCharArray();
        for (int at = 0; at < text.length; ) {
            at = next(at);
        }
    }

    String text() {
        return new String(text);
    }

    /** Whether a comment holds SQL that MySQL runs. */
    boolean hidesSql() {
        return hidesSql;
    }

    /** The comments that hold MySQL's optimizer hints. */
    String hints() {
        return hints.toString();
    }

    /** Deals with what starts at this position, and gives the position after it. */
    private int next(int at) {
        char first = text[at];
        if (first == '\'' || first == '"' || first == '`') {
            return quoted(at, first);
        }
        if (standard && sql.startsWith("$$", at) && (at == 0 || !Character.isJavaIdentifierPart(text[at - 1]))) {
            int end = endOf("$$", at + 2);
            Arrays.fill(text, at, end, 'x');
            return end;
        }
        int end = commentEnd(at);
        if (end > at) {
            if (!standard && sql.startsWith("/*+", at)) {
                hints.append(sql, at, end);
            }
            Arrays.fill(text, at, end, ' ');
            return end;
        }
        if (first <= ' ' || (standard && Character.isSpaceChar(first))) {
            text[at] = ' ';
        } else if (Character.isSurrogate(first) || first == '#') {
            text[at] = 'x';
        } else if (sql.startsWith("--", at)) {
            text[at + 1] = '+';
        }
        return at + 1;
    }

    private int quoted(int start, char quote) {
        boolean escapes = dialect.backslashEscapes() && (quote == '\'' || (quote == '"' && !dialect.quotedNames()));
        int at = start + 1;
        for (; at < text.length && text[at] != quote; at++) {
            if (text[at] == '\\' && escapes && at + 1 < text.length) {
                text[at++] = 'x';
                text[at] = 'x';
            } else if (text[at] == '\\' || Character.isSurrogate(text[at])) {
                text[at] = 'x';
            }
        }
        return at + 1;
    }

    private int commentEnd(int at) {
        if (sql.startsWith("/*", at)) {
            hidesSql |= !standard && sql.startsWith("/*!", at);
            return standard ? nestedEnd(at) : endOf("*/", at + 2);
        }
        boolean dashes = sql.startsWith("--", at) && (standard || at + 2 == text.length || text[at + 2] <= ' ');
        int end = at;
        if (dashes || sql.startsWith(standard ? "//" : "#", at)) {
            while (end < text.length && text[end] != '\n' && !(standard && text[end] == '\r')) {
                end++;
            }
        }
        return end;
    }

    private int nestedEnd(int start) {
        int at = start + 2;
        for (int depth = 1; depth > 0 && at < text.length; ) {
            int change = sql.startsWith("/*", at) ? 1 : sql.startsWith("*/", at) ? -1 : 0;
            depth += change;
            at += change == 0 ? 1 : 2;
        }
        return at;
    }

    private int endOf(String closing, int from) {
        int found = sql.indexOf(closing, from);
        return found < 0 ? text.length : found + closing.length();
    }
}
