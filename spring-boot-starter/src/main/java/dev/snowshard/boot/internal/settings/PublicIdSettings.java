package dev.snowshard.boot.internal.settings;

import dev.snowshard.boot.PublicIdProperties;
import dev.snowshard.boot.PublicIdProperties.Codec;
import dev.snowshard.id.PublicIds;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/** Checks the settings of public ids, and makes the codecs that they describe. */
public final class PublicIdSettings {
    private PublicIdSettings() {}

    public static boolean hasSecret(PublicIdProperties settings) {
        return StringUtils.hasText(settings.secret()) || !settings.salts().isEmpty();
    }

    public static PublicIds create(PublicIdProperties settings) {
        String secret = settings.secret();
        if (!hasSecret(settings)) {
            throw noSecret("The application asks for the PublicIds bean");
        }
        // Boot leaves a placeholder that it cannot resolve as it is, which would make a secret that anyone can guess.
        if (Stream.of(
                        Stream.ofNullable(secret),
                        settings.previousSecrets().stream(),
                        settings.salts().values().stream())
                .flatMap(texts -> texts)
                .anyMatch(text -> text.matches("(?s).*\\$\\{.+}.*"))) {
            throw new StartRefusedException(
                    "snowshard.public-id.secret, a previous secret or a salt holds a ${...} placeholder that has no value.",
                    "Set the environment variable or property that it names.");
        }
        List<String> previous =
                settings.previousSecrets().stream().filter(StringUtils::hasText).toList();
        if (settings.codec() == Codec.HASHIDS) {
            refuseIf(!previous.isEmpty(), "previous-secrets", "keyed");
            return PublicIds.hashids(
                    StringUtils.hasText(secret) ? secret : null,
                    settings.minLength(),
                    Settings.distinct(settings.salts()));
        }
        refuseIf(settings.minLength() != 0, "min-length", "hashids");
        refuseIf(!settings.salts().isEmpty(), "salts", "hashids");
        return PublicIds.keyed(Objects.requireNonNull(secret), previous.toArray(String[]::new));
    }

    public static StartRefusedException noSecret(String use) {
        return new StartRefusedException(
                use + ", but snowshard.public-id.secret is not set. There is no default, as anyone could read it.",
                "Set it, or the variable SNOWSHARD_PUBLICID_SECRET, to a random text that all instances share,"
                        + " such as the output of: openssl rand -base64 32");
    }

    private static void refuseIf(boolean set, String setting, String itsCodec) {
        if (set) {
            throw new StartRefusedException(
                    "snowshard.public-id.%s is set, but only the %s codec has it.".formatted(setting, itsCodec),
                    "Remove it, or set snowshard.public-id.codec to " + itsCodec + ".");
        }
    }
}
