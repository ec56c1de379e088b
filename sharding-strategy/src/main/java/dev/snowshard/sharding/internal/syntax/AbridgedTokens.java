package dev.snowshard.sharding.internal.syntax;

import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.Lexer;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementLexer;

/**
 * A statement's tokens, in which a look ahead sees each of the {@link NestedParts} as one parameter marker.
 *
 * <p>To choose between two alternatives, the grammar often reads to the end of an expression, and so reads a nested
 * call again for every level around it, in a state that it has never met. The choice does not depend on what is in
 * that call. The parser itself still reads every token, so it builds the tree that it always would.
 */
final class AbridgedTokens extends CommonTokenStream {
    private static final int NOT_LOOKING = Integer.MAX_VALUE;

    private int[] partEnds = {};
    private int lookingFrom = NOT_LOOKING;
    private long reads;

    AbridgedTokens(Lexer lexer) {
        super(lexer);
        fill();
    }

    void abridge() {
        partEnds = NestedParts.ends(tokens);
    }

    void showInFull() {
        partEnds = new int[0];
    }

    void beginLookahead() {
        lookingFrom = p;
    }

    void endLookahead() {
        lookingFrom = NOT_LOOKING;
    }

    /** How many times a token has been read, which is the measure of a parse's work. */
    long reads() {
        return reads;
    }

    @Override
    public int LA(int offset) {
        return offset == 1 && atHiddenPart() ? MySQLStatementLexer.QUESTION_ : super.LA(offset);
    }

    @Override
    public void consume() {
        reads++;
        if (atHiddenPart()) {
            seek(partEnds[p]);
        } else {
            super.consume();
        }
    }

    // The part at which a look ahead begins may be the very thing that it has to tell apart.
    private boolean atHiddenPart() {
        return p > lookingFrom && p < partEnds.length && partEnds[p] > 0;
    }
}
