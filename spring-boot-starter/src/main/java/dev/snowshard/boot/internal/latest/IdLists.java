package dev.snowshard.boot.internal.latest;

import dev.snowshard.boot.internal.latest.GuardedRedis.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One cluster's lists of ids in Redis. {@code list.lua} has their form.
 *
 * <p>A rebuild marks the list, reads the shards, and merges what it found if its mark is still there. A row that was
 * committed before the mark is found on the shards, and a later one is added by its writer, so none falls between. What
 * no writer added is found by the next rebuild, which is why a list is trusted only for a while.
 */
final class IdLists implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger("dev.snowshard.latest");

    /** Counted from the mark, and short of the promised 60 s by the time that a page may take. */
    private static final Duration TRUSTED = Duration.ofSeconds(55);

    private static final long REBUILD_WAIT_MILLIS = 500;

    private final GuardedRedis redis;
    private final String prefix;
    private final ExecutorService rebuilders = DaemonThreads.upTo(4, 16, "snowshard-latest-");

    /** When this process may last have written a row without adding it. */
    private final AtomicLong missedAt;

    /** Ids to put on one list. */
    record Addition(String list, int length, Collection<Long> ids) {}

    /** @param startedAt the {@link System#nanoTime} from which this process adds its rows */
    IdLists(GuardedRedis redis, String cluster, long startedAt) {
        missedAt = new AtomicLong(startedAt);
        this.redis = redis;
        prefix = "snowshard:" + cluster + ":latest:";
    }

    void add(Collection<Addition> additions) {
        List<Call> calls = additions.stream()
                .map(each -> call(each.list(), each.ids(), "add", each.length()))
                .toList();
        if (redis.run(calls) == null) {
            missed();
        }
    }

    /** Stops this process from trusting any list that was built until now. */
    void missed() {
        missedAt.updateAndGet(earlier -> System.nanoTime());
    }

    /**
     * Up to {@code count} ids below the cursor.
     *
     * @param shards gives the newest {@code length + 1} ids, should the list need a rebuild
     */
    ListedIds read(String list, int length, @Nullable Long before, int count, Supplier<List<Long>> shards) {
        long trustedNanos = Math.min(TRUSTED.toNanos(), System.nanoTime() - missedAt.get());
        String token = Long.toHexString(ThreadLocalRandom.current().nextLong());
        List<String> replies = redis.run(List.of(call(
                list, List.of(), "read", trustedNanos / 1000, token, before == null ? "~" : encode(before), count)));
        if (replies == null) {
            return ListedIds.UNKNOWN;
        }
        String[] words = replies.get(0).split(" ", -1);
        if (words[0].equals("rebuild")) {
            return rebuild(list, length, token, before, count, shards);
        }
        return new ListedIds(Stream.of(words).skip(1).map(IdLists::decode).toList(), words[0].equals("all"));
    }

    /**
     * On another thread, because the caller's transaction may see the shards as they were before the mark. The caller
     * does not wait for long: it may be holding the connection that the rebuild needs.
     */
    private ListedIds rebuild(
            String list, int length, String token, @Nullable Long before, int count, Supplier<List<Long>> shards) {
        try {
            List<Long> newest = rebuilders
                    .submit(() -> {
                        List<Long> ids = shards.get();
                        redis.run(List.of(call(list, ids, "merge", length, token)));
                        return ids;
                    })
                    .get(REBUILD_WAIT_MILLIS, TimeUnit.MILLISECONDS);
            List<Long> ids = newest.stream()
                    .filter(id -> before == null || id < before)
                    .limit(count)
                    .toList();
            return new ListedIds(ids, newest.size() <= length && ids.size() < count);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException | RejectedExecutionException e) {
            // If a shard is at fault, the caller's own query will say so.
            LOG.debug("List {} was not rebuilt in time for its page", list, e);
        }
        return ListedIds.UNKNOWN;
    }

    private Call call(String list, Collection<Long> ids, Object... first) {
        List<String> arguments = new ArrayList<>();
        Stream.of(first).map(String::valueOf).forEach(arguments::add);
        ids.forEach(id -> arguments.add(encode(id)));
        return new Call(prefix + list, arguments);
    }

    // With the sign bit flipped, the texts sort as the numbers do, negative ones too.
    private static String encode(long id) {
        return HexFormat.of().toHexDigits(id ^ Long.MIN_VALUE);
    }

    private static long decode(String digits) {
        return HexFormat.fromHexDigitsToLong(digits) ^ Long.MIN_VALUE;
    }

    @Override
    public void close() {
        rebuilders.shutdownNow();
        redis.close();
    }
}
