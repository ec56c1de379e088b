package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.planner.KnownFunctions.Dependence;
import dev.snowshard.sharding.internal.route.Route;
import dev.snowshard.sharding.internal.syntax.Tokens;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The one time that a statement has on all its shards, as it has one on one database. */
public record StatementClock(Dialect dialect, String time) {

    private static final Pattern HINTS = Pattern.compile("\\s*/\\*\\+");

    /** Reads a shard's clock, so that the time is the database's and not the application's. */
    public static StatementClock read(Connection shard, Dialect dialect) throws SQLException {
        return new StatementClock(dialect, Jdbc.text(shard, dialect.queries().clock()));
    }

    /** Whether the statement reads the time: itself or, if it writes, through its tables' defaults and triggers. */
    static boolean isReadBy(FunctionCalls calls, Set<String> written, Schema schema) {
        Stream<String> defaults = written.stream()
                .filter(schema.tables()::containsKey)
                .flatMap(table -> schema.table(table).columns().stream())
                .map(Column::filledBy)
                .filter(sql -> !sql.isBlank());
        return calls.has(Dependence.CLOCK)
                || defaults.anyMatch(
                        sql -> new FunctionCalls(new Tokens(sql, schema.dialect()), schema).has(Dependence.CLOCK))
                || schema.programs().stream()
                        .anyMatch(program -> program.table() != null && written.contains(program.table()));
    }

    /** Stops a MySQL session's clock at this time. */
    void stop(Connection shard) throws SQLException {
        dialect.sessions().setClock(shard, time);
    }

    /** Needed after a step with this time: MySQL leaves the session's clock stopped when a hint has set it. */
    public void restart(Connection shard) throws SQLException {
        dialect.sessions().setClock(shard, null);
    }

    /** The step with this time in place of its shard's. */
    public Route.Step applyTo(Route.Step step) {
        var tokens = new Tokens(step.sql(), dialect);
        return new Route.Step(
                step.shard(),
                dialect.queries()
                        .timeHint(time)
                        .map(hint -> withHint(tokens, hint))
                        .orElseGet(() -> withLiterals(tokens)),
                step.parameters());
    }

    private static String withHint(Tokens tokens, String hint) {
        int afterVerb = tokens.end(tokens.find(0, "select", "insert", "replace", "update", "delete"));

        // MySQL reads only the first comment of hints.
        Matcher others =
                HINTS.matcher(tokens.sql()).region(afterVerb, tokens.sql().length());
        var sql = new StringBuilder(tokens.sql());
        return (others.lookingAt() ? sql.insert(others.end(), hint) : sql.insert(afterVerb, " /*+" + hint + "*/ "))
                .toString();
    }

    private String withLiterals(Tokens tokens) {
        var sql = new StringBuilder(tokens.sql());
        for (int i = tokens.size() - 1; i >= 0; i--) {
            if (FunctionCalls.isCall(tokens, i) && KnownFunctions.dependenceOf(tokens.name(i)) == Dependence.CLOCK) {
                int last = tokens.are(i + 1, "(") ? tokens.closing(i + 1) : i;
                String digits = last > i + 2 ? tokens.text(i + 1, last + 1) : "";
                sql.replace(
                        tokens.start(i), tokens.end(last), dialect.queries().timeLiteral(tokens.name(i), digits, time));
            }
        }
        return sql.toString();
    }
}
