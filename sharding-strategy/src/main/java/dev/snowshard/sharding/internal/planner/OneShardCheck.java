package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.syntax.Refusal;
import dev.snowshard.sharding.internal.syntax.Tokens;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Judges a statement that the caller wants to run on one shard's rows alone. */
final class OneShardCheck {

    /** Snowshard reads SQL, and ends transactions, by what it knows of these. */
    private static final Pattern RELIED_ON =
            Pattern.compile("sql_mode|autocommit|transaction(_isolation|_read_only)?|names|completion_type");

    private OneShardCheck() {}

    /** Whether it leaves every row where it belongs, and every copy alike. If not, it is routed like any other. */
    static boolean staysOnItsShard(Tokens tokens, Catalog catalog) {
        if (tokens.are(0, "set") && tokens.names(0, tokens.size()).stream().anyMatch(RELIED_ON.asMatchPredicate())) {
            throw new Refusal(
                    "Snowshard relies on that setting being the same on every connection",
                    "Put it in spring.datasource.hikari.connection-init-sql, or use @Transactional");
        }
        return stays(tokens, catalog, new HashSet<>());
    }

    private static boolean stays(Tokens tokens, Catalog catalog, Set<Schema.Program> entered) {
        if (tokens.verb().matches("prepare|execute")
                || (tokens.are(0, "create", "table") && tokens.contain("select"))) {
            return false;
        }
        StatementEffect change = StatementEffect.of(tokens);
        boolean runsPrograms = !tokens.word(0).matches("create|alter|drop|show");
        for (Schema.Program program :
                catalog.programsAmong(tokens.names(0, tokens.size())).keySet()) {
            if (program.kind().equals("view")
                    ? change.tables().contains(program.name())
                    : runsPrograms && entered.add(program) && !stays(program, catalog, entered)) {
                return false;
            }
        }
        return switch (change.kind()) {
            case READ, OTHER -> true;
            case INSERT -> false;
            case UPDATE, DELETE ->
                change.tables().stream().anyMatch(catalog::isSharded)
                        && change.tables().stream()
                                .filter(catalog.schema().tables()::containsKey)
                                .allMatch(
                                        table -> catalog.isSharded(table) && !change.assignsSlotColumn(table, catalog));
        };
    }

    private static boolean stays(Schema.Program routine, Catalog catalog, Set<Schema.Program> entered) {
        if (routine.body() == null) {
            return false;
        }
        ProgramBody body = ProgramBody.of(routine, catalog.schema());
        return Stream.concat(body.statements().stream(), body.expressions().stream())
                .allMatch(piece -> stays(piece, catalog, entered));
    }

    static boolean changesSession(Tokens tokens, Catalog catalog) {
        return !tokens.verb().matches("select|with|table|update|delete|show|explain|describe")
                || FunctionCalls.sessionStateIn(tokens).isPresent()
                || catalog.programsAmong(tokens.names(0, tokens.size())).keySet().stream()
                        .anyMatch(program -> !program.kind().equals("view"));
    }
}
