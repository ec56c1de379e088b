package dev.snowshard.id;

import dev.snowshard.id.internal.publicid.Hashids;
import dev.snowshard.id.internal.publicid.HashidsCodec;
import dev.snowshard.id.internal.publicid.KeyedCodec;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * An application's codecs, one for each type of id. It is safe for concurrent use.
 *
 * <pre>{@code
 * PublicIdCodec posts = PublicIds.keyed(secret).codec("post");
 * long id = posts.decode(posts.encode(42));
 * }</pre>
 */
public final class PublicIds {
    private static final Pattern TYPE = Pattern.compile("[A-Za-z0-9._-]{1,64}");
    private static final int SHORTEST_SECRET = 16;
    private static final int MOST_PREVIOUS_SECRETS = 8;

    private final Function<String, PublicIdCodec> maker;
    private final Map<String, PublicIdCodec> codecs = new ConcurrentHashMap<>();

    private PublicIds(Function<String, PublicIdCodec> maker) {
        this.maker = maker;
    }

    /**
     * Tokens of 22 characters that can be neither read nor forged without the secret. White space around a secret is
     * ignored.
     *
     * @param secret makes new tokens; at least 16 characters
     * @param previousSecrets up to 8 whose tokens are still accepted
     * @throws IdSetupException if a secret is too short, or there are too many
     */
    public static PublicIds keyed(String secret, String... previousSecrets) {
        if (previousSecrets.length > MOST_PREVIOUS_SECRETS) {
            throw new IdSetupException(
                    "There are %d previous secrets for public ids, and every bad token is tried against each."
                            .formatted(previousSecrets.length),
                    "Keep at most " + MOST_PREVIOUS_SECRETS + ".");
        }
        List<String> secrets = new ArrayList<>(List.of(longEnough(secret, "The secret")));
        for (String previous : previousSecrets) {
            secrets.add(longEnough(previous, "Previous secret " + secrets.size()));
        }
        return new PublicIds(type -> new KeyedCodec(type, secrets));
    }

    /**
     * Hashids, which only obscures: the salt can be worked out from tokens. A token holds two numbers, the id and the
     * CRC-32 of its type, unless the type has a salt of its own. Then it holds the id alone.
     *
     * @param salt for the types with none of their own; null if all have one
     * @param minLength the length to pad tokens to, from 0 to 255
     * @param saltsByType for types whose tokens another program already makes
     * @throws IdSetupException if a salt is blank, two types' salts are as good as equal, or the length is out of range
     */
    public static PublicIds hashids(@Nullable String salt, int minLength, Map<String, String> saltsByType) {
        Hashids common = salt == null ? null : new Hashids(salt, minLength);
        Map<String, PublicIdCodec> own = new HashMap<>();
        Map<String, String> typesByToken = new HashMap<>();
        saltsByType.forEach((name, ownSalt) -> {
            String type = normal(name);
            var codec = new HashidsCodec(type, new Hashids(ownSalt, minLength));
            String twin = typesByToken.put(codec.encode(Long.MAX_VALUE), type);
            if (twin != null) {
                throw new IdSetupException(
                        "The salts of %s and %s give the same tokens. Hashids ignores all but a salt's first 43 characters."
                                .formatted(twin, type),
                        "Give each type a salt that starts differently.");
            }
            own.put(type, codec);
        });
        return new PublicIds(type -> {
            PublicIdCodec codec = own.get(type);
            if (codec != null) {
                return codec;
            }
            if (common == null) {
                throw new IdSetupException(
                        "There is no Hashids salt for public ids of type " + type + ".",
                        "Give that type a salt, or set the secret, which is the salt of all other types.");
            }
            var tag = new CRC32();
            tag.update(type.getBytes(StandardCharsets.UTF_8));
            return new HashidsCodec(type, common, tag.getValue());
        });
    }

    /**
     * The codec of one type. It is kept for good, so the name should be a constant.
     *
     * @param type 1 to 64 ASCII letters, digits, dots, dashes or underscores; letter case does not count
     * @throws IdSetupException for any other name
     */
    public PublicIdCodec codec(String type) {
        PublicIdCodec known = codecs.get(type);
        return known != null ? known : codecs.computeIfAbsent(type, name -> maker.apply(normal(name)));
    }

    private static String normal(String type) {
        if (!TYPE.matcher(type).matches()) {
            throw new IdSetupException(
                    "'" + type + "' cannot name a type of public id.",
                    "Use 1 to 64 ASCII letters, digits, dots, dashes or underscores, such as post.");
        }
        return type.toLowerCase(Locale.ROOT);
    }

    private static String longEnough(String secret, String which) {
        String stripped = secret.strip();
        if (stripped.length() < SHORTEST_SECRET) {
            throw new IdSetupException(
                    which + " for public ids has fewer than " + SHORTEST_SECRET
                            + " characters, so one token would let an outsider guess it.",
                    "Use a random one, such as the output of: openssl rand -base64 32");
        }
        return stripped;
    }
}
