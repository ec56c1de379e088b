package dev.snowshard.id.internal.publicid;

import java.security.GeneralSecurityException;
import java.util.concurrent.atomic.AtomicReferenceArray;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * AES in one direction on a single block, for any number of threads. A {@link Cipher} serves one thread and is slow to
 * make, so idle ones are kept. A ThreadLocal would make one for every virtual thread.
 */
final class AesBlock {
    static final int BYTES = 16;
    private static final int PLACES = 64;

    private final int mode;
    private final SecretKeySpec key;
    private final AtomicReferenceArray<@Nullable Cipher> idle = new AtomicReferenceArray<>(PLACES);

    AesBlock(int mode, SecretKeySpec key) {
        this.mode = mode;
        this.key = key;
    }

    @SuppressWarnings("InsecureCryptoUsage") // ECB is the JDK's name for the bare block function.
    byte[] apply(byte[] block) {
        int place = System.identityHashCode(Thread.currentThread()) & (PLACES - 1);
        Cipher cipher = idle.getAndSet(place, null);
        try {
            if (cipher == null) {
                cipher = Cipher.getInstance("AES/ECB/NoPadding");
                cipher.init(mode, key);
            }
            byte[] result = cipher.doFinal(block);
            idle.setRelease(place, cipher);
            return result;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JDK has no AES-256, which public ids need.", e);
        }
    }
}
