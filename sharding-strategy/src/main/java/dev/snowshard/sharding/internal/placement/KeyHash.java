package dev.snowshard.sharding.internal.placement;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Puts a key on the ring. Both hashes read the 32 lower-case hex digits of the MD5 of the key's UTF-8 text. */
public enum KeyHash {
    /** Positions below 2^32, equal to MySQL's {@code CRC32(MD5(key))}. */
    CRC32,
    /** Positions below 2^31: {@code h = (h * 33 + digit) & 0x7FFFFFFF}, starting from 0. */
    TIME33;

    private static final byte[] HEX_DIGITS = "0123456789abcdef".getBytes(UTF_8);
    private static final ThreadLocal<MessageDigest> MD5 = ThreadLocal.withInitial(KeyHash::md5);

    /** The key's position, which is never negative. */
    public long position(String keyText) {
        byte[] digits = md5Hex(keyText);
        return switch (this) {
            case CRC32 -> crc32(digits);
            case TIME33 -> time33(digits);
        };
    }

    private static long crc32(byte[] digits) {
        var crc = new java.util.zip.CRC32();
        crc.update(digits);
        return crc.getValue();
    }

    private static long time33(byte[] digits) {
        int hash = 0;
        for (byte digit : digits) {
            hash = hash * 33 + digit;
        }
        // Overflow only loses high bits, so one mask at the end equals a mask at every step.
        return hash & Integer.MAX_VALUE;
    }

    private static byte[] md5Hex(String text) {
        byte[] digest = MD5.get().digest(text.getBytes(UTF_8));
        byte[] digits = new byte[digest.length * 2];
        for (int i = 0; i < digest.length; i++) {
            digits[2 * i] = HEX_DIGITS[(digest[i] >> 4) & 0xF];
            digits[2 * i + 1] = HEX_DIGITS[digest[i] & 0xF];
        }
        return digits;
    }

    private static MessageDigest md5() {
        try {
            return MessageDigest.getInstance("MD5");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(
                    "Ring placement needs MD5, which this JVM lacks. Enable a security provider that has it.", e);
        }
    }
}
