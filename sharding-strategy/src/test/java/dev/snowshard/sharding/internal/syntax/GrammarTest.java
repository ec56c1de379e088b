package dev.snowshard.sharding.internal.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.atn.ParserATNSimulator;
import org.antlr.v4.runtime.atn.PredictionContextCache;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.dfa.DFA;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GrammarTest {
    private static final PredictionCache ROOMY = new PredictionCache(Long.MAX_VALUE);

    private static PlainCache plainCache = new PlainCache();

    private final RandomStatements random = new RandomStatements(1);

    /** In place of ANTLR's static one, which would fill the tests' heap. */
    private static final class PlainCache {
        final DFA[] decisions = IntStream.range(0, MySQLStatementParser._ATN.getNumberOfDecisions())
                .mapToObj(i -> new DFA(MySQLStatementParser._ATN.getDecisionState(i), i))
                .toArray(DFA[]::new);
        final PredictionContextCache contexts = new PredictionContextCache();
    }

    @Test
    void theTreeIsTheOneThatThePlainParserBuilds() {
        assertSameTrees(1, 20);
    }

    @Test
    @Tag("soak")
    void theTreeIsTheSameForAThousandStatements() {
        for (int seed = 2; seed < 52; seed++) {
            plainCache = new PlainCache();
            assertSameTrees(seed, 20);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select convert(a, char(10))",
                "select a in (((select 1))), a in (((select 1) + 1))",
                "with c (x) as (select 1), d (y) as (select 2) select 3",
                "(select a into @v)",
                "select 1 from t, (u x, v y)",
                "select case when a then end end",
                "select (1",
                "select 1)"
            })
    void whatOnlyLooksLikeAnExpressionIsReadAsThePlainParserReadsIt(String sql) {
        assertThat(describe(Grammar.parse(sql))).isEqualTo(describe(plainParse(sql)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            abs(%s) | coalesce(%s, 1) | if(a > 1, %s, 0) | cast(%s as char) | trim(%s) | greatest(b, %s + 1)
            case when a > 1 then %s else 0 end | case %s when 1 then 2 end | case when b then 1 else %s end
            (%s + 1) | (b and %s) | (%s or c = 1) | (2 * %s)
            (select %s from t) | (select 1 from (select %s) x) | exists (select 1 from t where a in (select %s))
            """)
    void newWaysOfNestingHardlyGrowTheCacheAndCostAFewReadsOfEachToken(String forms) {
        for (int i = 0; i < 30; i++) {
            readsPerToken("select " + random.nested(4, forms.split(" \\| ")) + " from t");
        }
        long learnt = ROOMY.size();
        for (int depth = 8; depth <= 40; depth++) {
            assertThat(readsPerToken("select " + random.nested(depth, forms.split(" \\| ")) + " from t"))
                    .isLessThan(15);
            assertThat(ROOMY.size() - learnt).isLessThan(20_000);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            select a from t where %s b; a = ? and b = ? or; 5000
            select a from t where %s b; (a = ? and b between ? and ?) or; 5000
            select case %s end; when a = ? then ?; 5000
            select a from t where id in (%s ?); ?,; 70000
            insert into t (a, b) values %s (?, 0); (?, abs(1)),; 10000
            """)
    void aLongStatementCostsAFewReadsOfEachTokenAndNoMoreCache(String statement, String part, int times) {
        readsPerToken(statement.formatted((part + " ").repeat(10)));
        long learnt = ROOMY.size();

        assertThat(readsPerToken(statement.formatted((part + " ").repeat(times))))
                .isLessThan(15);
        assertThat(ROOMY.size()).isEqualTo(learnt);
    }

    @Test
    void threadsGetTheSameTreesFromACacheThatKeepsFillingUpAndStaysBounded() throws Exception {
        List<String> statements = List.of(
                "select abs(a + 1), (select b from u) from t where c in (1, 2)",
                "update t set a = case when b then 1 end",
                "create view v as select abs(abs(abs(a)))");
        List<String> expected =
                statements.stream().map(sql -> describe(Grammar.parse(sql))).toList();
        var small = new PredictionCache(20_000);
        Callable<List<String>> parseAll = () -> statements.stream()
                .map(sql -> {
                    String tree = describe(Grammar.parse(new AbridgedTokens(Grammar.lexer(sql)), small));
                    assertThat(small.size()).isLessThan(40_000);
                    return tree;
                })
                .toList();

        try (var threads = Executors.newFixedThreadPool(3)) {
            for (Future<List<String>> trees : threads.invokeAll(Collections.nCopies(3, parseAll))) {
                assertThat(trees.get()).isEqualTo(expected);
            }
        }
    }

    private static double readsPerToken(String sql) {
        var tokens = new AbridgedTokens(Grammar.lexer(sql));
        assertThat(Grammar.parse(tokens, ROOMY)).isNotNull();
        return (double) tokens.reads() / tokens.size();
    }

    private static void assertSameTrees(long seed, int count) {
        int valid = 0;
        for (String sql :
                Stream.generate(new RandomStatements(seed)::next).limit(count).toList()) {
            ParseTree plain = plainParse(sql);
            assertThat(describe(Grammar.parse(sql))).as(sql).isEqualTo(describe(plain));
            valid += plain == null ? 0 : 1;
        }
        assertThat(valid).isGreaterThan(count / 2);
    }

    private static ParseTree plainParse(String sql) {
        ParseTree quick = plainParse(sql, PredictionMode.SLL);
        return quick != null ? quick : plainParse(sql, PredictionMode.LL);
    }

    private static ParseTree plainParse(String sql, PredictionMode mode) {
        var parser = new MySQLStatementParser(new CommonTokenStream(Grammar.lexer(sql)));
        parser.setInterpreter(
                new ParserATNSimulator(parser, parser.getATN(), plainCache.decisions, plainCache.contexts));
        parser.removeErrorListeners();
        parser.setErrorHandler(new BailErrorStrategy());
        parser.getInterpreter().setPredictionMode(mode);
        try {
            return parser.execute().getChild(0);
        } catch (ParseCancellationException e) {
            return null;
        }
    }

    private static String describe(ParseTree node) {
        return switch (node) {
            case null -> "not accepted";
            case TerminalNode leaf -> leaf.getSymbol().toString();
            default -> {
                var rule = (ParserRuleContext) node;
                var text = new StringBuilder(rule.getClass().getSimpleName() + rule.getSourceInterval() + "(");
                for (int i = 0; i < rule.getChildCount(); i++) {
                    text.append(describe(rule.getChild(i)));
                }
                yield text + ")";
            }
        };
    }
}
