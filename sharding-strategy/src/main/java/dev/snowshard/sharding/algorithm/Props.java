package dev.snowshard.sharding.algorithm;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** An algorithm's {@code props}. Case, hyphens and underscores in a name do not matter; an unknown name is refused. */
final class Props {
    private final Map<String, String> values = new HashMap<>();

    Props(Properties given, List<String> known) {
        given.forEach((spelling, value) -> {
            String name = known.stream()
                    .filter(candidate -> loose(candidate).equals(loose(spelling.toString())))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException(
                            "there is no property '" + spelling + "'. Use one of " + known));
            if (values.put(name, value.toString().trim()) != null) {
                throw new IllegalArgumentException("'" + name + "' is set twice, in different spellings. Keep one");
            }
        });
    }

    int positive(String name, int fallback) {
        String value = values.get(name);
        return value == null ? fallback : parsePositive("'" + name + "'", value);
    }

    <E extends Enum<E>> E choice(String name, E fallback) {
        String value = values.getOrDefault(name, fallback.name());
        E[] choices = fallback.getDeclaringClass().getEnumConstants();
        return Arrays.stream(choices)
                .filter(choice -> loose(choice.name()).equals(loose(value)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("'" + name + "' is '" + value + "'. Use one of "
                        + Arrays.toString(choices).toLowerCase(Locale.ROOT)));
    }

    /** Reads {@code a=1, b=2}, with the keys in lower case. ShardingSphere hands over a YAML map as that in braces. */
    Map<String, Integer> positivesByName(String name) {
        String list = values.getOrDefault(name, "").replaceAll("^\\{|}$", "");
        Map<String, Integer> result = new TreeMap<>();
        if (list.isBlank()) {
            return result;
        }
        for (String entry : list.split(",", -1)) {
            String[] pair = entry.trim().split("\\s*[=:]\\s*", -1);
            if (pair.length != 2 || pair[0].isEmpty()) {
                throw new IllegalArgumentException("'" + name + "' has the entry '" + entry.trim()
                        + "'. Write a map from node to number, such as { ds0: 1, ds1: 2 }");
            }
            int number = parsePositive("'" + name + "' of " + pair[0], pair[1]);
            if (result.put(pair[0].toLowerCase(Locale.ROOT), number) != null) {
                throw new IllegalArgumentException("'" + name + "' names " + pair[0] + " twice. Keep one");
            }
        }
        return result;
    }

    private static int parsePositive(String what, String value) {
        int number = value.matches("\\d{1,9}") ? Integer.parseInt(value) : 0;
        if (number == 0) {
            throw new IllegalArgumentException(what + " is '" + value + "'. Use a whole number from 1 to 999999999");
        }
        return number;
    }

    private static String loose(String name) {
        return name.replaceAll("[-_]", "").toLowerCase(Locale.ROOT);
    }
}
