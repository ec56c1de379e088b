package dev.snowshard.boot.internal.publicid;

import dev.snowshard.id.PublicIdCodec;
import dev.snowshard.id.PublicIds;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The application's codecs, or the refusal to give when it has no secret. */
public final class ConfiguredCodecs {
    private final @Nullable PublicIds ids;
    private final Function<String, RuntimeException> noSecret;

    public ConfiguredCodecs(@Nullable PublicIds ids, Function<String, RuntimeException> noSecret) {
        this.ids = ids;
        this.noSecret = noSecret;
    }

    boolean available() {
        return ids != null;
    }

    PublicIdCodec codec(IdLocation.Id location) {
        if (ids == null) {
            throw noSecret.apply(location.place() + " has @PublicId");
        }
        return ids.codec(location.type());
    }
}
