package dev.snowshard.sharding.internal.syntax;

import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.atn.ATN;
import org.antlr.v4.runtime.atn.ParserATNSimulator;
import org.antlr.v4.runtime.atn.PredictionContext;
import org.antlr.v4.runtime.atn.PredictionContextCache;
import org.antlr.v4.runtime.dfa.DFA;
import org.antlr.v4.runtime.dfa.DFAState;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser;

/**
 * What the parser has learnt about choosing between the grammar's alternatives. ANTLR's own cache is static and only
 * grows; this one starts afresh when it is full. Any number of threads may share it.
 */
final class PredictionCache {
    private static final ATN GRAMMAR = MySQLStatementParser._ATN;

    /** A state's table of edges, one for each token type, takes as much memory as this many configurations. */
    private static final int EDGES_SIZE = 100;

    private final long capacity;
    private volatile Contents current = new Contents();

    /** @param capacity in ANTLR's configurations, which take about 45 bytes each */
    PredictionCache(long capacity) {
        this.capacity = capacity;
    }

    long size() {
        return current.size.get();
    }

    /** A simulator for one parser, which reads these tokens. */
    ParserATNSimulator simulator(Parser parser, AbridgedTokens tokens) {
        return new Simulator(parser, tokens, withRoom());
    }

    // Threads that replace it at the same moment lose only a little of what they learn.
    private Contents withRoom() {
        if (size() >= capacity) {
            current = new Contents();
        }
        return current;
    }

    private static final class Contents {
        final DFA[] decisions = new DFA[GRAMMAR.getNumberOfDecisions()];
        final PredictionContextCache contexts = new PredictionContextCache();
        final AtomicLong size = new AtomicLong();

        Contents() {
            Arrays.setAll(decisions, i -> new DFA(GRAMMAR.getDecisionState(i), i));
        }
    }

    private final class Simulator extends ParserATNSimulator {
        private final AbridgedTokens tokens;
        private Contents contents;

        Simulator(Parser parser, AbridgedTokens tokens, Contents contents) {
            super(parser, GRAMMAR, contents.decisions.clone(), null);
            this.tokens = tokens;
            this.contents = contents;
        }

        @Override
        public int adaptivePredict(TokenStream input, int decision, ParserRuleContext outerContext) {
            if (contents.size.get() >= capacity) {
                contents = withRoom();
                System.arraycopy(contents.decisions, 0, decisionToDFA, 0, decisionToDFA.length);
            }
            tokens.beginLookahead();
            try {
                return super.adaptivePredict(input, decision, outerContext);
            } finally {
                tokens.endLookahead();
            }
        }

        // One long look ahead can fill the cache by itself. It then goes on without recording.
        @Override
        protected DFAState addDFAEdge(DFA dfa, DFAState from, int token, DFAState to) {
            return contents.size.get() >= capacity ? to : super.addDFAEdge(dfa, from, token, to);
        }

        @Override
        @SuppressWarnings("ReferenceEquality") // An equal state is an old one.
        protected DFAState addDFAState(DFA dfa, DFAState state) {
            DFAState stored = super.addDFAState(dfa, state);
            if (stored == state && state != ERROR) {
                contents.size.addAndGet(EDGES_SIZE + state.configs.size());
            }
            return stored;
        }

        @Override
        public PredictionContext getCachedContext(PredictionContext context) {
            synchronized (contents.contexts) {
                int before = contents.contexts.size();
                PredictionContext cached =
                        PredictionContext.getCachedContext(context, contents.contexts, new IdentityHashMap<>());
                contents.size.addAndGet(2L * (contents.contexts.size() - before));
                return cached;
            }
        }
    }
}
