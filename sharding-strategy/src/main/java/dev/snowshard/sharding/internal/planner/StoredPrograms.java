package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.syntax.Tokens;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the tables behind views, routines and triggers, whose SQL no router sees. */
public final class StoredPrograms {
    private StoredPrograms() {}

    /** The tables that each program names, itself or through other programs. One that cannot be read may use any. */
    public static Map<Schema.Program, Set<String>> tablesUsed(Schema schema) {
        Map<Schema.Program, Set<String>> names = new HashMap<>();
        for (Schema.Program program : schema.programs()) {
            names.put(
                    program,
                    program.body() == null ? new HashSet<>(schema.tables().keySet()) : names(program, schema));
        }
        boolean grew = true;
        while (grew) {
            grew = false;
            for (Set<String> used : names.values()) {
                for (Map.Entry<Schema.Program, Set<String>> other : names.entrySet()) {
                    grew |= isNamedIn(other.getKey(), used) && used.addAll(other.getValue());
                }
            }
        }
        names.values().forEach(used -> used.retainAll(schema.tables().keySet()));
        return names;
    }

    /** Whether SQL with these names may run the program. Triggers and events are not run by name. */
    static boolean isNamedIn(Schema.Program program, Set<String> names) {
        return !program.kind().matches("trigger|event") && names.contains(program.name());
    }

    /** Whether a program has a statement that changes rows, or runs a routine, which might. */
    static boolean mayWrite(Schema.Program program, Schema schema) {
        if (program.body() == null) {
            return true;
        }
        Set<String> words = names(program, schema);
        return (!program.kind().equals("view")
                        && Stream.of("insert", "replace", "update", "delete").anyMatch(words::contains))
                || schema.programs().stream()
                        .anyMatch(other -> other.kind().matches("function|procedure") && words.contains(other.name()));
    }

    private static Set<String> names(Schema.Program program, Schema schema) {
        Tokens tokens = ProgramBody.tokensOf(program, schema);
        Set<String> names = new HashSet<>();
        for (int i = 0; i < tokens.size(); i++) {
            // NEW.comment is a column of a trigger's row, whatever the tables are called.
            if (!tokens.are(i - 2, "new", ".") && !tokens.are(i - 2, "old", ".")) {
                names.addAll(tokens.names(i, i + 1));
            }
        }
        return names;
    }
}
