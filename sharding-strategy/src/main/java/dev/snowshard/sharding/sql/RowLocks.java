package dev.snowshard.sharding.sql;

import java.util.Set;
import java.util.stream.Collectors;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.LockClauseContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.QuerySpecificationContext;
import org.apache.shardingsphere.sql.parser.autogen.MySQLStatementParser.TableNameContext;

/** Those who lock a row of a broadcast table meet on the home shard's copy, which a read of sharded rows does not use. */
final class RowLocks {

    private RowLocks() {}

    static void check(Analysis analysis) {
        Parsed statement = analysis.statement();
        if (!Change.locks(statement.tokens()) || !Mixing.usesSharded(analysis)) {
            return;
        }
        for (LockClauseContext lock : Trees.findInAllBlocks(statement.root(), LockClauseContext.class)) {
            Set<String> named = Trees.find(lock, TableNameContext.class).stream()
                    .map(table -> statement.name(table.name()))
                    .collect(Collectors.toSet());
            for (QuerySpecificationContext select :
                    Trees.find(lock.getParent().getParent(), QuerySpecificationContext.class)) {
                for (Scope.Source source : analysis.sourcesOf(select)) {
                    if (source.table() != null
                            && analysis.catalog().isBroadcast(source.table())
                            && (named.isEmpty() || named.contains(source.alias()))) {
                        throw new Refusal(
                                "it would lock rows of the broadcast table " + source.table()
                                        + " in one copy only, which keeps out nobody who locks them in another",
                                "Name the sharded tables after FOR UPDATE OF, and lock the broadcast rows with a query of their own");
                    }
                }
            }
        }
    }
}
