package dev.snowshard.id;

import dev.snowshard.id.internal.SettingNames;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The node numbers that a generator may lease. A range of one is a fixed node, which reserves only a second ahead so
 * that a killed process can restart on it at once.
 *
 * @param first the lowest number
 * @param last the highest number, which is included
 */
public record NodeRange(int first, int last) {

    private static final Pattern NUMBERS = Pattern.compile("(\\d{1,9})(?: *(?:-|\\.\\.) *(\\d{1,9}))?");
    private static final String FORMS = "Write auto, a node number such as 7, or a range such as 32-63.";

    /** Throws {@link IdSetupException} unless {@code 0 <= first <= last}. */
    public NodeRange {
        if (first < 0 || first > last) {
            throw new IdSetupException("%s runs from %s to %s.".formatted(SettingNames.NODE, first, last), FORMS);
        }
    }

    /**
     * Reads the setting.
     *
     * @param setting {@code 7}, {@code 32-63}, or {@code auto} (also null or blank) for every node of the layout
     * @throws IdSetupException if it cannot be read
     */
    public static NodeRange parse(@Nullable String setting, IdLayout layout) {
        String text = setting == null ? "" : setting.strip();
        if (text.isEmpty() || text.equalsIgnoreCase("auto")) {
            return all(layout);
        }
        Matcher numbers = NUMBERS.matcher(text);
        if (!numbers.matches()) {
            throw new IdSetupException("%s is '%s', which names no node.".formatted(SettingNames.NODE, setting), FORMS);
        }
        int first = Integer.parseInt(numbers.group(1));
        var range = new NodeRange(first, numbers.group(2) == null ? first : Integer.parseInt(numbers.group(2)));
        range.checkFits(layout);
        return range;
    }

    @Override
    public String toString() {
        return first == last ? String.valueOf(first) : first + "-" + last;
    }

    static NodeRange all(IdLayout layout) {
        return new NodeRange(0, layout.nodes() - 1);
    }

    void checkFits(IdLayout layout) {
        if (last >= layout.nodes()) {
            throw new IdSetupException(
                    "%s is %s, but id layout %s has only the nodes %s."
                            .formatted(SettingNames.NODE, this, layout.widths(), all(layout)),
                    "Choose among those, or remove the setting to lease any free node.");
        }
    }
}
