package dev.snowshard.sharding.internal.dialect.h2;

import dev.snowshard.sharding.internal.placement.KeyHash;
import org.h2.value.Value;

/** What H2 lacks for a move. Public only because H2 calls it. */
public final class H2Functions {

    private H2Functions() {}

    public static String literal(Value value) {
        return value.getSQL(Value.DEFAULT_SQL_FLAGS);
    }

    public static long position(String key) {
        return KeyHash.CRC32.position(key);
    }
}
