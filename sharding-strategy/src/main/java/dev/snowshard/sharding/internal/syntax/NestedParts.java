package dev.snowshard.sharding.internal.syntax;

import static org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.*;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.IntervalSet;

/**
 * Finds the runs of tokens for which a parameter marker could stand: a call, a bracketed expression, a CASE, and all
 * that follows a query's SELECT. A run that is missed only costs time, so whatever is in doubt is left out.
 */
final class NestedParts {
    private static final IntervalSet STATEMENTS = setOf(SELECT, WITH, LP_, INSERT, REPLACE, UPDATE, DELETE);
    private static final IntervalSet BEFORE_OPERAND = setOf(
                    LP_,
                    COMMA_,
                    SELECT,
                    DISTINCT,
                    WHERE,
                    ON,
                    BY,
                    HAVING,
                    CASE,
                    WHEN,
                    THEN,
                    ELSE,
                    XOR,
                    BETWEEN,
                    LIKE,
                    PLUS_,
                    MINUS_,
                    ASTERISK_,
                    SLASH_,
                    MOD_,
                    DIV,
                    AMPERSAND_,
                    VERTICAL_BAR_,
                    CARET_,
                    TILDE_,
                    SAFE_EQ_,
                    SIGNED_LEFT_SHIFT_,
                    SIGNED_RIGHT_SHIFT_)
            .or(firstOf(RULE_comparisonOperator))
            .or(firstOf(RULE_andOperator))
            .or(firstOf(RULE_orOperator))
            .or(firstOf(RULE_notOperator));
    private static final IntervalSet FUNCTION_NAMES = firstOf(RULE_functionCall).subtract(setOf(ROW, INTERVAL, VALUES));
    private static final IntervalSet CONTINUES_CALL = setOf(OVER, RESPECT, IGNORE, AGAINST);
    private static final IntervalSet BEGINS_QUERY = setOf(SELECT, WITH, VALUES, TABLE);
    private static final IntervalSet FOLLOWS_QUERY = setOf(RP_, UNION, EXCEPT, INTERSECT, ORDER, LIMIT, FOR, LOCK);

    private final List<Token> tokens;
    private final int[] ends;
    private final Deque<Level> open = new ArrayDeque<>();

    /** A bracket or CASE that is still open, or the statement itself. */
    private static final class Level {
        final int start;
        int select = -1;
        boolean query;
        boolean joins;
        boolean into;

        Level(int start) {
            this.start = start;
        }
    }

    private NestedParts(List<Token> all) {
        tokens = all.stream()
                .filter(token -> token.getChannel() == Token.DEFAULT_CHANNEL)
                .toList();
        ends = new int[all.size()];
    }

    /** At the index of each run's first token, the index after its last; elsewhere 0. The tokens end with EOF. */
    static int[] ends(List<Token> all) {
        var parts = new NestedParts(all);
        if (STATEMENTS.contains(parts.type(0))) {
            parts.find();
        }
        return parts.ends;
    }

    private void find() {
        var level = new Level(-1);
        for (int i = 0; i < tokens.size(); i++) {
            switch (type(i)) {
                case LP_, CASE -> {
                    open.push(level);
                    level = new Level(i);
                    level.query = BEGINS_QUERY.contains(type(i + 1));
                }
                case RP_ -> {
                    if (type(level.start) != LP_) {
                        return;
                    }
                    closeBracket(level, i);
                    Level inner = level;
                    level = open.pop();
                    level.query |= inner.query && inner.start == level.start + 1 && FOLLOWS_QUERY.contains(type(i + 1));
                }
                case END -> {
                    // END is also a legal name for a column.
                    if (type(level.start) == CASE && type(i - 1) != DOT_ && !BEFORE_OPERAND.contains(type(i - 1))) {
                        addOperand(level.start, i + 1);
                        level = open.pop();
                    }
                }
                case SELECT -> level.select = level.select < 0 ? i : level.select;
                case JOIN, STRAIGHT_JOIN -> level.joins = true;
                case INTO -> level.into |= level.select >= 0;
                case Token.EOF -> addQuery(level, i);
                default -> {}
            }
        }
    }

    private void closeBracket(Level level, int close) {
        addQuery(level, close);
        if (level.query || level.joins || namesColumns(close) || isTypeSize(level.start, close)) {
            return;
        }
        if (BEFORE_OPERAND.contains(type(level.start - 1))) {
            addOperand(level.start, close + 1);
        } else if (FUNCTION_NAMES.contains(type(level.start - 1)) && !continuesCall(close + 1)) {
            addOperand(level.start - 1, close + 1);
        }
    }

    private boolean continuesCall(int next) {
        return CONTINUES_CALL.contains(type(next))
                || (type(next) == FROM && (type(next + 1) == FIRST || type(next + 1) == LAST));
    }

    /** As in {@code with a (x) as (...)}. */
    private boolean namesColumns(int close) {
        return type(close + 1) == AS && type(close + 2) == LP_;
    }

    /** As in {@code convert(x, decimal(10, 2))}. */
    private boolean isTypeSize(int start, int close) {
        return type(start + 1) == NUMBER_ && close - start <= 4;
    }

    private void addOperand(int from, int to) {
        if (BEFORE_OPERAND.contains(type(from - 1))) {
            add(from, to);
        }
    }

    // With INTO it is another kind of statement.
    private void addQuery(Level level, int end) {
        if (level.select >= 0 && !level.into && level.select + 1 < end) {
            add(level.select + 1, end);
        }
    }

    private void add(int from, int to) {
        ends[tokens.get(from).getTokenIndex()] = tokens.get(to).getTokenIndex();
    }

    private int type(int index) {
        return index >= 0 && index < tokens.size() ? tokens.get(index).getType() : Token.INVALID_TYPE;
    }

    private static IntervalSet setOf(int... types) {
        return new IntervalSet(types);
    }

    private static IntervalSet firstOf(int rule) {
        return _ATN.nextTokens(_ATN.ruleToStartState[rule]);
    }
}
