package dev.snowshard.sharding.sql;

import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
                            && (named.isEmpty() || named.contains(source.alias()))
                            && !(statement.h2() && onlyFilters(source, select))) {
                        throw new Refusal(
                                "it would lock rows of the broadcast table " + source.table()
                                        + " in one copy only, which keeps out nobody who locks them in another",
                                "Name only the sharded tables after FOR UPDATE OF or, in JPQL, leave that join out. Lock the broadcast rows with a query of their own");
                    }
                }
            }
        }
    }

    /** Hibernate cannot name the tables to lock on H2, so there a table that gives no column counts as not named. */
    private static boolean onlyFilters(Scope.Source source, QuerySpecificationContext select) {
        return Stream.of(select.projections().getText().split(","))
                .allMatch(item -> item.matches("\\w+\\.\\w+")
                        && !item.toLowerCase(Locale.ROOT).startsWith(source.alias() + "."));
    }
}
