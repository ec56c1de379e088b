package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.syntax.Tokens;
import java.util.HashSet;
import java.util.Set;

/**
 * What a statement may write, judged from its words alone. For SQL that is sent to one shard as it is, and need not
 * be in ShardingSphere's grammar.
 *
 * @param tables names among which are all the tables written
 * @param assigned the columns after SET
 */
record StatementEffect(Kind kind, Set<String> tables, Set<String> assigned) {
    private static final Set<String> MODIFIERS = Set.of("low_priority", "delayed", "high_priority", "ignore", "into");

    enum Kind {
        READ,
        INSERT,
        UPDATE,
        DELETE,
        OTHER
    }

    static StatementEffect of(Tokens tokens) {
        int verb = tokens.are(0, "with") ? tokens.find(0, "select", "update", "delete") : 0;
        return switch (verb == 0 ? tokens.verb() : tokens.word(verb)) {
            case "select", "table", "values" ->
                new StatementEffect(locks(tokens) ? Kind.OTHER : Kind.READ, Set.of(), Set.of());
            case "insert", "replace", "merge" -> insert(tokens, verb + 1);
            case "load" -> insert(tokens, tokens.find(0, "table") + 1);
            case "update" -> update(tokens, verb);
            case "delete" -> new StatementEffect(Kind.DELETE, tokens.names(verb, tokens.find(verb, "where")), Set.of());
            case "truncate" -> new StatementEffect(Kind.DELETE, tokens.names(verb, tokens.size()), Set.of());
            default -> new StatementEffect(Kind.OTHER, Set.of(), Set.of());
        };
    }

    static boolean locks(Tokens tokens) {
        return tokens.contain("for", "update") || tokens.contain("for", "share") || tokens.contain("lock", "in");
    }

    boolean reads() {
        return kind == Kind.READ;
    }

    /** Whether it sets a column that decides the shard of the table's rows. */
    boolean assignsSlotColumn(String table, Catalog catalog) {
        return assigned.stream()
                .anyMatch(column -> column.equals("_rowid") || catalog.slotColumn(table, column) != null);
    }

    private static StatementEffect insert(Tokens tokens, int afterVerb) {
        int name = afterVerb;
        while (MODIFIERS.contains(tokens.word(name))) {
            name++;
        }
        name += tokens.are(name + 1, ".") ? 2 : 0;
        return new StatementEffect(Kind.INSERT, tokens.names(name, Math.min(name + 1, tokens.size())), Set.of());
    }

    private static StatementEffect update(Tokens tokens, int verb) {
        int set = tokens.find(verb, "set");
        int end = tokens.find(set, "where");
        Set<String> assigned = new HashSet<>();
        for (int at = set; at < end; at = tokens.find(at + 1, ",")) {
            assigned.addAll(tokens.names(at + 1, tokens.find(at + 1, "=")));
        }
        return new StatementEffect(Kind.UPDATE, tokens.names(verb, set), assigned);
    }
}
