package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.planner.KnownFunctions.Dependence;
import dev.snowshard.sharding.internal.syntax.Refusal;
import dev.snowshard.sharding.internal.syntax.Tokens;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The calls in one SQL text that may give two shards different values from the same rows. */
public final class FunctionCalls {

    /** Only a rebalance's sessions set it. */
    private static final String MOVER_VARIABLE = "snowshard_moving";

    private static final Pattern WITHOUT_BRACKETS =
            Pattern.compile("(current|utc)_(timestamp|date|time)|localtime(stamp)?|current_(user|schema|catalog)");
    private static final Pattern SESSION = Pattern.compile(
            "last_insert_id|row_count|found_rows|connection_id|session_id|(get|release|is_free|is_used)_lock|nextval|currval");

    /** After these words, a name and a bracket are a table with its columns, a type, an index or a procedure. */
    private static final Set<String> BEFORE_NO_CALL = Set.of(
            ")",
            "into",
            "insert",
            "low_priority",
            "delayed",
            "replace",
            "ignore",
            "as",
            "table",
            "references",
            "call",
            "key",
            "index",
            "unique");

    private final List<Call> calls = new ArrayList<>();

    /** @param name as a message shows it */
    record Call(String name, Dependence dependence, boolean inSubquery) {}

    FunctionCalls(Tokens tokens, Schema schema) {
        this(tokens, schema, new HashSet<>());
    }

    private FunctionCalls(Tokens tokens, Schema schema, Set<String> entered) {
        int subqueryEnd = 0;
        for (int i = 0; i < tokens.size(); i++) {
            if (i >= subqueryEnd && tokens.opensQuery(i)) {
                subqueryEnd = tokens.closing(i);
            }
            if (readsVariable(tokens, i)) {
                calls.add(new Call("a variable", Dependence.UNKNOWN, i < subqueryEnd));
            } else if (isCall(tokens, i)) {
                calls.add(new Call(tokens.name(i) + "()", dependenceOf(tokens, i, schema, entered), i < subqueryEnd));
            }
        }
        calls.removeIf(call -> call.dependence() == Dependence.ARGUMENTS);
    }

    /** The first call in a column's default that could fill the copies of a broadcast table differently. */
    public static Optional<String> unsafeForCopies(String sql, Schema schema) {
        return new FunctionCalls(new Tokens(sql, schema.dialect()), schema)
                .all().stream().map(Call::name).findFirst();
    }

    List<Call> all() {
        return calls;
    }

    boolean has(Dependence dependence) {
        return calls.stream().anyMatch(call -> call.dependence() == dependence);
    }

    /** Refuses a write whose copies could differ. */
    void checkForCopies() {
        if (!calls.isEmpty()) {
            throw new Refusal(
                    calls.getFirst().name() + " is not known to give each copy of a broadcast table the same value",
                    "Compute the value in Java and bind it as a parameter, or write it as a literal");
        }
    }

    /** Refuses a statement that each shard would evaluate with a value of its own, where one database has one. */
    void checkAcrossShards() {
        for (Call call : calls) {
            if (call.dependence() == Dependence.UNKNOWN
                    || (call.dependence() == Dependence.EACH_CALL && call.inSubquery())) {
                throw new Refusal(
                        call.name()
                                + (call.dependence() == Dependence.UNKNOWN
                                        ? " is not known to have the same value on each shard"
                                        : " in a subquery would have another value on each shard"),
                        "Compute the value first and bind it as a parameter, or confine the statement to one key");
            }
        }
    }

    /** The first thing that only the session on the home shard has. */
    static Optional<String> sessionStateIn(Tokens tokens) {
        return IntStream.range(0, tokens.size())
                .filter(i -> readsVariable(tokens, i)
                        || (isCall(tokens, i) && SESSION.matcher(tokens.name(i)).matches()))
                .mapToObj(i -> readsVariable(tokens, i) ? "a variable" : tokens.name(i))
                .findFirst();
    }

    static boolean isCall(Tokens tokens, int index) {
        char first = tokens.word(index).charAt(0);
        if (!Character.isLetter(first) && "_$`\"".indexOf(first) < 0) {
            return false;
        }
        if (!tokens.are(index + 1, "(")) {
            return WITHOUT_BRACKETS.matcher(tokens.word(index)).matches() && !tokens.are(index - 1, ".");
        }
        int before = index - (tokens.are(index - 1, ".") ? 3 : 1);
        boolean namesColumns = (BEFORE_NO_CALL.contains(tokens.word(before)) && !tokens.are(before - 1, "."))
                || tokens.are(tokens.closing(index + 1) + 1, "as", "(");
        return !namesColumns || KnownFunctions.dependenceOf(tokens.name(index)) != Dependence.UNKNOWN;
    }

    private static boolean readsVariable(Tokens tokens, int index) {
        return switch (tokens.word(index)) {
            case "@" -> !tokens.are(index + 1, MOVER_VARIABLE);
            case "next" -> tokens.are(index + 1, "value", "for");
            case "nextval" -> tokens.are(index - 1, ".");
            default -> false;
        };
    }

    private static Dependence dependenceOf(Tokens tokens, int index, Schema schema, Set<String> entered) {
        String name = tokens.name(index);
        boolean hasArguments = tokens.are(index + 1, "(") && !tokens.are(index + 2, ")");
        if (tokens.are(index - 1, ".") || (name.matches("rand|random") && hasArguments)) {
            // Another database's function cannot be read, and a seeded sequence would start again on each shard.
            return Dependence.UNKNOWN;
        }
        if (name.equals("unix_timestamp") && !hasArguments) {
            return Dependence.CLOCK;
        }
        return schema.programs().stream()
                .filter(program ->
                        program.kind().equals("function") && program.name().equals(name))
                .findFirst()
                .map(function -> ofStored(function, schema, entered))
                .orElseGet(() -> KnownFunctions.dependenceOf(name));
    }

    private static Dependence ofStored(Schema.Program function, Schema schema, Set<String> entered) {
        if (function.body() == null || !entered.add(function.name())) {
            return Dependence.UNKNOWN;
        }
        List<Call> inside = new FunctionCalls(ProgramBody.tokensOf(function, schema), schema, entered).calls;
        entered.remove(function.name());
        return inside.stream()
                .map(Call::dependence)
                .max(Comparator.naturalOrder())
                .orElse(Dependence.ARGUMENTS);
    }
}
