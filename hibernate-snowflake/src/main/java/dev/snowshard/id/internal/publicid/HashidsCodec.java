package dev.snowshard.id.internal.publicid;

import dev.snowshard.id.InvalidPublicIdException;
import dev.snowshard.id.PublicIdCodec;
import java.util.Arrays;

/** A token is the Hashids text of the id, followed by the numbers that mark its type, if any. */
public final class HashidsCodec implements PublicIdCodec {
    private final String type;
    private final Hashids hashids;
    private final long[] mark;

    public HashidsCodec(String type, Hashids hashids, long... mark) {
        this.type = type;
        this.hashids = hashids;
        this.mark = mark;
    }

    @Override
    public String encode(long id) {
        long[] numbers = new long[1 + mark.length];
        Arrays.setAll(numbers, i -> i == 0 ? EncodableIds.checked(id) : mark[i - 1]);
        return hashids.encode(numbers);
    }

    @Override
    public long decode(String token) {
        long id = token.length() > Hashids.LONGEST ? -1 : hashids.guessFirst(token);
        // Encoding again checks the mark, the padding and the range, and leaves one spelling for each id.
        if (id < 0 || !encode(id).equals(token)) {
            throw new InvalidPublicIdException(type);
        }
        return id;
    }
}
