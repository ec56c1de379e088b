package dev.snowshard.id.internal.hibernate;

import dev.snowshard.id.IdSetupException;
import dev.snowshard.id.IdSource;
import dev.snowshard.id.internal.SettingNames;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The {@code snowshard.id.*} settings of a persistence unit, however their names are spelled. */
final class UnitSettings {
    private static final List<String> NAMES = List.of(
            SettingNames.LAYOUT, SettingNames.EPOCH, SettingNames.NODE, SettingNames.LOCK_DIRECTORY, IdSource.SETTING);

    private final Map<String, Object> values = new TreeMap<>();

    /** Refuses a name that is none of them: ignoring a lock directory, for one, would let two processes share a node. */
    UnitSettings(Map<String, Object> settings) {
        settings.forEach((typed, value) -> {
            if (plain(typed).startsWith("snowshard.id.")) {
                String name = NAMES.stream()
                        .filter(known -> plain(known).equals(plain(typed)))
                        .findFirst()
                        .orElseThrow(() -> new IdSetupException(
                                "There is no setting " + typed + ".", "Use one of " + NAMES + "."));
                if (value != null && !value.toString().isBlank()) {
                    values.put(name, value);
                }
            }
        });
        if (source() != null && values.size() > 1) {
            throw new IdSetupException(
                    "The persistence unit has the settings %s, but its source of ids has its own layout and node."
                            .formatted(values.keySet()),
                    "Remove the others from Hibernate's settings. With the starter, they go under snowshard.id in application.yml.");
        }
    }

    @Nullable
    Object source() {
        return values.get(IdSource.SETTING);
    }

    /** Empty where it is not set. */
    String text(String name) {
        return Objects.toString(values.get(name), "").strip();
    }

    private static String plain(String name) {
        return name.strip().toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
    }
}
