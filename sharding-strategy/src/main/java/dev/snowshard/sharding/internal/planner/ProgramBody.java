package dev.snowshard.sharding.internal.planner;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.syntax.Tokens;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The body of a trigger, routine or event, cut at its semicolons so that each statement can be checked like any other.
 *
 * @param statements those that it may run, with each query of a condition or an assignment as one of its own
 * @param expressions the rest: conditions, assignments, declarations, and the arguments of calls
 */
record ProgramBody(List<Tokens> statements, List<Tokens> expressions) {

    private static final String[] VERBS = {
        "select",
        "with",
        "insert",
        "replace",
        "update",
        "delete",
        "call",
        "create",
        "alter",
        "drop",
        "rename",
        "truncate",
        "prepare",
        "execute"
    };

    static ProgramBody of(Schema.Program program, Schema schema) {
        return of(tokensOf(program, schema));
    }

    static ProgramBody of(Tokens body) {
        var found = new ProgramBody(new ArrayList<>(), new ArrayList<>());
        for (Tokens piece : split(body)) {
            int verb = piece.find(0, VERBS);
            while (piece.are(verb + 1, "(") && piece.word(verb).matches("insert|replace|truncate")) {
                verb = piece.find(verb + 1, VERBS);
            }
            found.addExpression(piece.slice(0, verb));
            if (piece.are(verb, "call")) {
                found.addExpression(piece.slice(piece.find(verb, "("), piece.size()));
            }
            if (verb < piece.size()) {
                found.statements.add(withoutInto(piece.slice(verb, piece.size())));
            }
        }
        return found;
    }

    /** The statements of a text, between its semicolons. */
    static List<Tokens> split(Tokens text) {
        List<Tokens> pieces = new ArrayList<>();
        for (int from = 0; from < text.size(); ) {
            int to = text.find(from, ";");
            if (to > from) {
                pieces.add(from == 0 && to == text.size() ? text : text.slice(from, to));
            }
            from = to + 1;
        }
        return pieces;
    }

    /** The body of a program that the account may read. */
    static Tokens tokensOf(Schema.Program program, Schema schema) {
        var text = new Tokens(requireNonNull(program.body()), schema.dialect());
        Schema.Program created = definedBy(text);
        return created == null ? text : new Tokens(requireNonNull(created.body()), schema.dialect());
    }

    /** The trigger, routine or event that a statement defines, or null. */
    static Schema.@Nullable Program definedBy(Tokens ddl) {
        int kind = ddl.find(0, "trigger", "procedure", "function", "event", "table", "view", "index");
        if (!ddl.word(0).matches("create|alter") || !ddl.word(kind).matches("trigger|procedure|function|event")) {
            return null;
        }
        int name = kind + (ddl.are(kind + 1, "if") ? 4 : 1);
        name += ddl.are(name + 1, ".") ? 2 : 0;
        int headerEnd = switch (ddl.word(kind)) {
            case "trigger" -> ddl.find(name + 1, "each") + 1;
            case "event" -> ddl.find(name + 1, "do");
            default -> ddl.closing(name + 1);
        };
        if (headerEnd >= ddl.size()) {
            return null;
        }
        int on = ddl.find(name + 1, "on");
        String table = ddl.are(kind, "trigger") ? ddl.name(on + (ddl.are(on + 2, ".") ? 3 : 1)) : null;
        return new Schema.Program(ddl.word(kind), ddl.name(name), table, ddl.text(headerEnd + 1, ddl.size()));
    }

    /** The names that it declares, which hide columns of the same name. */
    Set<String> variables() {
        Set<String> names = new HashSet<>();
        for (Tokens expression : expressions) {
            int name = expression.find(0, "declare") + 1;
            for (boolean more = name < expression.size(); more; name += 2) {
                names.add(expression.name(name));
                more = expression.are(name + 1, ",") && name + 2 < expression.size();
            }
        }
        return names;
    }

    /** The outermost subqueries of an expression. */
    static List<Tokens> queriesIn(Tokens expression) {
        List<Tokens> queries = new ArrayList<>();
        int at = 0;
        while (at < expression.size()) {
            int end = expression.opensQuery(at) ? expression.closing(at) : at;
            if (end > at) {
                queries.add(expression.slice(at + 1, end));
            }
            at = end + 1;
        }
        return queries;
    }

    private void addExpression(Tokens expression) {
        expressions.add(expression);
        statements.addAll(queriesIn(expression));
    }

    private static Tokens withoutInto(Tokens statement) {
        int into = statement.find(0, "into");
        if (!statement.word(0).matches("select|with") || into == statement.size()) {
            return statement;
        }
        int rest = statement.find(into, "from", "for", "lock");
        return new Tokens(statement.text(0, into) + " " + statement.text(rest, statement.size()), statement.dialect());
    }
}
