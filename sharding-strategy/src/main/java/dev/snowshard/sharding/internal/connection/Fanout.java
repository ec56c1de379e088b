package dev.snowshard.sharding.internal.connection;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** Runs one task for each of several shards at once. */
public final class Fanout implements AutoCloseable {
    // No bound is needed: each task has a pooled connection.
    private final ExecutorService threads = Executors.newThreadPerTaskExecutor(
            Thread.ofVirtual().name("snowshard-fanout").factory());

    /** The work for one shard. */
    @FunctionalInterface
    public interface Task {
        void run(int index) throws SQLException;
    }

    /** Returns when every task has ended, even after a failure, so that none is still using its connection. */
    public void run(int from, int to, Task task) throws SQLException {
        List<CompletableFuture<@Nullable Throwable>> others = new ArrayList<>();
        for (int i = from + 1; i < to; i++) {
            int index = i;
            try {
                others.add(CompletableFuture.supplyAsync(() -> failureOf(task, index), threads));
            } catch (RejectedExecutionException | OutOfMemoryError noThread) {
                // A commit under way has to finish, at shutdown too.
                others.add(CompletableFuture.completedFuture(failureOf(task, index)));
            }
        }
        Throwable failure = from < to ? failureOf(task, from) : null;
        for (CompletableFuture<@Nullable Throwable> other : others) {
            // An interrupt would close a virtual thread's socket, even in a commit, so the wait ignores the caller's.
            Throwable next = other.join();
            if (failure == null) {
                failure = next;
            } else if (next != null && !next.equals(failure)) {
                failure.addSuppressed(next);
            }
        }
        if (failure instanceof SQLException e) {
            throw e;
        } else if (failure instanceof RuntimeException e) {
            throw e;
        } else if (failure instanceof Error e) {
            throw e;
        }
    }

    public static ThreadFactory daemons(String name) {
        return task -> {
            var thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        };
    }

    private static @Nullable Throwable failureOf(Task task, int index) {
        try {
            task.run(index);
            return null;
        } catch (SQLException | RuntimeException | Error e) {
            return e;
        }
    }

    @Override
    public void close() {
        threads.shutdown();
    }
}
