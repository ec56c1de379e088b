package dev.snowshard.boot.internal.latest;

import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.data.redis.core.StringRedisTemplate;

/** The lists as the tests' Redis holds them. */
record StoredLists(StringRedisTemplate redis) {
    private static final Pattern SECOND = Pattern.compile("(?<=[+!]|^~[br])\\d{10}");

    Set<String> keys() {
        return redis.keys("snowshard:*:latest:*");
    }

    List<Long> ids() {
        return keys().stream()
                .flatMap(key -> redis.opsForZSet().range(key, 0, -1).stream())
                .filter(member -> member.charAt(16) == '+')
                .map(member -> HexFormat.fromHexDigitsToLong(member, 0, 16) ^ Long.MIN_VALUE)
                .toList();
    }

    void flush() {
        redis.delete(keys());
    }

    /** Moves every stored time back, in place of waiting. */
    void age(int seconds) {
        for (String key : keys()) {
            for (String member : redis.opsForZSet().range(key, 0, -1)) {
                redis.opsForZSet().remove(key, member);
                String older = SECOND.matcher(member).replaceFirst(at -> "" + (Long.parseLong(at.group()) - seconds));
                redis.opsForZSet().add(key, older, 0);
            }
        }
    }
}
