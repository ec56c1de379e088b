package dev.snowshard.sharding.internal.placement;

import dev.snowshard.sharding.refusal.StartRefusedException;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Matches a name as someone typed it against the names that exist. */
public final class Names {
    private static final Pattern SEPARATORS = Pattern.compile("[\\s_`\"-]");

    private Names() {}

    /** Whether the two differ only in letter case, quotes and separators, as {@code boardId} and {@code board_id} do. */
    public static boolean alike(String one, String other) {
        return bare(one).equals(bare(other));
    }

    /** The name that {@code typed} stands for. An exact spelling wins over one that is only alike. */
    public static Optional<String> find(String typed, Collection<String> names) {
        return names.stream()
                .filter(name -> alike(name, typed))
                .min(Comparator.comparing(name -> !name.equalsIgnoreCase(typed.strip())));
    }

    /**
     * As {@link #find}, but a name that stands for nothing refuses the start.
     *
     * @param problem the sentence that says which setting names what
     */
    public static String require(String typed, Collection<String> names, String problem) {
        return find(typed, names).orElseThrow(() -> new StartRefusedException(problem, suggestion(typed, names)));
    }

    public static String suggestion(String typed, Collection<String> names) {
        return names.stream()
                .sorted()
                .min(Comparator.comparingInt(name -> distance(bare(typed), bare(name))))
                .map(nearest -> "The nearest valid name is '" + nearest + "'.")
                .orElse("There is none yet: create the schema with ddl-auto, Flyway, Liquibase or schema.sql.");
    }

    private static String bare(String name) {
        return SEPARATORS.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }

    private static int distance(String one, String other) {
        int[] edits = IntStream.rangeClosed(0, other.length()).toArray();
        for (int i = 0; i < one.length(); i++) {
            int diagonal = edits[0]++;
            for (int j = 0; j < other.length(); j++) {
                int replaced = diagonal + (one.charAt(i) == other.charAt(j) ? 0 : 1);
                diagonal = edits[j + 1];
                edits[j + 1] = Math.min(replaced, Math.min(edits[j], diagonal) + 1);
            }
        }
        return edits[other.length()];
    }
}
