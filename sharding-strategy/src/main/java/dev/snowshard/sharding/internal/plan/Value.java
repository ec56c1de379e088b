package dev.snowshard.sharding.internal.plan;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A literal or a parameter: an expression whose value is known before the statement runs. */
public sealed interface Value {

    /** The parameter at a position, counted from 0. */
    record Bound(int index) implements Value {
        @Override
        public String toString() {
            return "?" + (index + 1);
        }
    }

    /** A value that the statement's text has. */
    record Constant(@Nullable Object value) implements Value {
        @Override
        public String toString() {
            return value instanceof byte[] bytes ? "0x" + HexFormat.of().formatHex(bytes) : String.valueOf(value);
        }
    }
}
