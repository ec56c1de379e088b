package dev.snowshard.id.internal.publicid;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.snowshard.id.InvalidPublicIdException;
import dev.snowshard.id.PublicIdCodec;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * A token is one AES block in Base64: the id, then 64 zero bits. Any other block decrypts to noise, so the zeros
 * detect a forgery, another type and another secret alike. Links depend on this format: it must never change.
 */
public final class KeyedCodec implements PublicIdCodec {
    private static final String KEY_LABEL = "snowshard-public-id-v1:";
    private static final int LENGTH = 22;
    private static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();

    private final String type;
    private final AesBlock encryption;
    private final List<AesBlock> decryptions;

    /** The first secret is the current one. */
    public KeyedCodec(String type, List<String> secrets) {
        this.type = type;
        this.encryption = new AesBlock(Cipher.ENCRYPT_MODE, key(secrets.get(0), type));
        this.decryptions = secrets.stream()
                .map(secret -> new AesBlock(Cipher.DECRYPT_MODE, key(secret, type)))
                .toList();
    }

    @Override
    public String encode(long id) {
        byte[] block = ByteBuffer.allocate(AesBlock.BYTES)
                .putLong(EncodableIds.checked(id))
                .array();
        return BASE64.encodeToString(encryption.apply(block));
    }

    @Override
    public long decode(String token) {
        byte[] block = block(token);
        for (AesBlock decryption : decryptions) {
            ByteBuffer plain = ByteBuffer.wrap(decryption.apply(block));
            long id = plain.getLong(0);
            if (plain.getLong(Long.BYTES) == 0 && id >= 0) {
                return id;
            }
        }
        throw new InvalidPublicIdException(type);
    }

    private byte[] block(String token) {
        // The last character has four spare bits, which the JDK ignores. Only these leave them zero.
        if (token.length() != LENGTH || "AQgw".indexOf(token.charAt(LENGTH - 1)) < 0) {
            throw new InvalidPublicIdException(type);
        }
        try {
            return Base64.getUrlDecoder().decode(token);
        } catch (IllegalArgumentException notBase64) {
            throw new InvalidPublicIdException(type);
        }
    }

    private static SecretKeySpec key(String secret, String type) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
            return new SecretKeySpec(mac.doFinal((KEY_LABEL + type).getBytes(UTF_8)), "AES");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JDK has no HMAC-SHA256, which public ids need.", e);
        }
    }
}
