package dev.snowshard.boot.internal.latest;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/**
 * Calls Redis without ever throwing or waiting for long, whatever time-outs its client has. After one failure no caller
 * tries again until a probe in the background has succeeded.
 */
final class GuardedRedis implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger("dev.snowshard.latest");
    private static final long WAIT_MILLIS = 500;
    private static final long FIRST_PROBE_SECONDS = 3;
    private static final long PROBE_PAUSE_MILLIS = 500;
    private static final Call PROBE = new Call("snowshard:probe", List.of("probe"));

    private final Script script;
    private final long waitMillis;
    private final ExecutorService threads = DaemonThreads.upTo(32, Integer.MAX_VALUE, "snowshard-redis-");
    private final AtomicBoolean down = new AtomicBoolean();

    /** One run of {@code list.lua}. */
    record Call(String key, List<String> arguments) {}

    @FunctionalInterface
    interface Script {
        String run(Call call);
    }

    GuardedRedis(Script script) {
        this(script, WAIT_MILLIS);
    }

    GuardedRedis(Script script, long waitMillis) {
        this.script = script;
        this.waitMillis = waitMillis;
    }

    /** Makes the first connection, which takes longer than a call may. */
    void connect() {
        run(List.of(PROBE), SECONDS.toMillis(FIRST_PROBE_SECONDS));
    }

    /** The replies, or null if any call may not have run. */
    @Nullable
    List<String> run(List<Call> calls) {
        return run(calls, waitMillis + calls.size());
    }

    private @Nullable List<String> run(List<Call> calls, long millis) {
        if (down.get()) {
            return null;
        }
        long deadline = System.nanoTime() + MILLISECONDS.toNanos(millis);
        List<Future<String>> running = new ArrayList<>();
        try {
            calls.forEach(call -> running.add(threads.submit(() -> script.run(call))));
            List<String> replies = new ArrayList<>();
            for (Future<String> reply : running) {
                replies.add(reply.get(deadline - System.nanoTime(), NANOSECONDS));
            }
            return replies;
        } catch (InterruptedException e) {
            // The calls go on: nothing is wrong with Redis.
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            running.forEach(reply -> reply.cancel(true));
            failed(e instanceof TimeoutException ? "no answer in " + millis + " ms" : reason(e));
        } catch (RejectedExecutionException closed) {
            LOG.debug("Redis was not called, as the application is closing");
        }
        return null;
    }

    // Redis repeats the arguments of a command that it does not know, and that may be AUTH.
    private static String reason(Exception failure) {
        return NestedExceptionUtils.getMostSpecificCause(failure).toString().replaceFirst("(?s), with args.*", "");
    }

    private void failed(String reason) {
        if (!threads.isShutdown() && down.compareAndSet(false, true)) {
            LOG.warn("Redis failed ({}). The shards answer for the latest rows until it is back.", reason);
            DaemonThreads.named("snowshard-redis-probe-").newThread(this::probe).start();
        }
    }

    private void probe() {
        try {
            while (!threads.awaitTermination(PROBE_PAUSE_MILLIS, MILLISECONDS) && !threads.isShutdown()) {
                if (answersInTime()) {
                    down.set(false);
                    LOG.info("Redis is back.");
                    return;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean answersInTime() {
        long start = System.nanoTime();
        try {
            script.run(PROBE);
            return NANOSECONDS.toMillis(System.nanoTime() - start) < waitMillis;
        } catch (RuntimeException e) {
            LOG.debug("Redis is still down: {}", reason(e));
            return false;
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
