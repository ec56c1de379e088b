package dev.snowshard.sharding.internal.syntax;

import java.util.List;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Lexer;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementLexer;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser;
import org.jspecify.annotations.Nullable;

/**
 * ShardingSphere's MySQL lexer and parser. The check reads their parse tree, because the statement objects that
 * ShardingSphere builds from it leave out parts of what was written.
 */
final class Grammar {
    // About 45 MB.
    private static final long CACHE_CAPACITY = 1_000_000;
    private static final PredictionCache CACHE = new PredictionCache(CACHE_CAPACITY);

    static {
        // So that the first statement does not wait for the grammar to load.
        parse("select 1");
    }

    private Grammar() {}

    static List<Token> tokens(String sql) {
        return lexer(sql).getAllTokens().stream()
                .filter(token -> token.getChannel() == Token.DEFAULT_CHANNEL)
                .map(Token.class::cast)
                .toList();
    }

    /** The statement, or null where the grammar does not accept the text. */
    static @Nullable ParserRuleContext parse(String sql) {
        return parse(new AbridgedTokens(lexer(sql)), CACHE);
    }

    static @Nullable ParserRuleContext parse(AbridgedTokens tokens, PredictionCache cache) {
        tokens.abridge();
        ParserRuleContext statement = parseInEitherMode(tokens, cache);
        if (statement != null) {
            return statement;
        }
        // A part may have been taken for an expression where it is none.
        tokens.showInFull();
        return parseInEitherMode(tokens, cache);
    }

    private static @Nullable ParserRuleContext parseInEitherMode(AbridgedTokens tokens, PredictionCache cache) {
        // The quick mode fails on a few valid statements, which the full one then takes.
        ParserRuleContext statement = parse(tokens, cache, PredictionMode.SLL);
        return statement != null ? statement : parse(tokens, cache, PredictionMode.LL);
    }

    private static @Nullable ParserRuleContext parse(
            AbridgedTokens tokens, PredictionCache cache, PredictionMode mode) {
        tokens.seek(0);
        var parser = new MySQLStatementParser(tokens);
        parser.setInterpreter(cache.simulator(parser, tokens));
        parser.removeErrorListeners();
        parser.setErrorHandler(new BailErrorStrategy());
        parser.getInterpreter().setPredictionMode(mode);
        try {
            return parser.execute().getChild(0) instanceof ParserRuleContext statement ? statement : null;
        } catch (ParseCancellationException e) {
            return null;
        }
    }

    static Lexer lexer(String sql) {
        var lexer = new MySQLStatementLexer(CharStreams.fromString(sql));
        lexer.removeErrorListeners();
        return lexer;
    }
}
