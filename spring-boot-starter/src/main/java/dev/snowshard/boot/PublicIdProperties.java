package dev.snowshard.boot;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The tokens that stand for ids outside the application.
 *
 * @param secret The secret that new tokens are made with, of at least 16 characters. With Hashids, the salt. There is no default.
 * @param previousSecrets Earlier secrets whose tokens are still accepted. Only with the keyed codec.
 * @param codec How tokens are made.
 * @param minLength The length to pad tokens to. Only with Hashids.
 * @param salts A salt by type, for types whose tokens must hold the id alone. Only with Hashids.
 */
public record PublicIdProperties(
        @Nullable String secret,
        @DefaultValue List<String> previousSecrets,
        @DefaultValue("keyed") Codec codec,
        @DefaultValue("0") int minLength,
        @DefaultValue Map<String, String> salts) {

    /** How tokens are made. */
    public enum Codec {
        /** AES: a token can be neither read nor forged without the secret. */
        KEYED,
        /** Hashids, which only obscures, for clients that must decode tokens themselves. */
        HASHIDS
    }

    @Override
    public String toString() {
        return "PublicIdProperties[codec=" + codec + "]";
    }
}
