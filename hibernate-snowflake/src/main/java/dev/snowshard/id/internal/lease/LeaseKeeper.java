package dev.snowshard.id.internal.lease;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.snowshard.id.IdSetupException;
import java.sql.SQLException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.crac.Context;
import org.crac.Resource;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Lease} on a thread of its own. Callers never touch the store themselves, so a DataSource that follows
 * the calling thread's transaction cannot draw a lease into it, and a store that hangs holds them for a bounded time.
 */
final class LeaseKeeper implements Resource {
    private static final System.Logger LOG = System.getLogger(LeasedGenerator.LOGGER);

    // Longer than a pool usually waits for a connection, so that a failed start shows the pool's own error.
    private static final int START_SECONDS = 60;
    private static final int RENEW_SECONDS = 10;
    private static final int RELEASE_SECONDS = 5;
    private static final int RESTORE_POLL_MILLIS = 10;

    /** The classes of SQL state for a refused account, a missing database, and missing rights or columns. */
    private static final Pattern SETUP_MISTAKE = Pattern.compile("28|3D|42");

    /** MySQL answers an unknown account as if it had a plugin picked at random, and that one may not be loaded. */
    private static final int NO_SUCH_PLUGIN = 1524;

    private final Lease lease;
    private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(1, LeaseKeeper::newThread);

    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile @Nullable Future<?> renewals;
    private volatile @Nullable RuntimeException lastFailure;

    LeaseKeeper(Lease lease) {
        this.lease = lease;
        thread.setRemoveOnCancelPolicy(true);
    }

    // An inherited thread-local could name the first caller's tenant, and a routing DataSource would lease there.
    private static Thread newThread(Runnable task) {
        Thread thread = Thread.ofPlatform()
                .name("snowshard-lease")
                .daemon()
                .inheritInheritableThreadLocals(false)
                .unstarted(task);
        // The JDK drops the class loader with them, but drivers find their services through it.
        thread.setContextClassLoader(Thread.currentThread().getContextClassLoader());
        return thread;
    }

    /** Returns once a lease was taken or found to have time left. Callers check it again: a checkpoint may have ended it. */
    void awaitLease() {
        int seconds = renewals == null ? START_SECONDS : RENEW_SECONDS;
        try {
            awaitRestore();
            run(this::renewIfSpent, seconds);
        } catch (RejectedExecutionException e) {
            throw closed();
        } catch (ExecutionException e) {
            if (closed.get()) {
                throw closed();
            }
            if (e.getCause() instanceof IdSetupException setup) {
                throw setup;
            }
            if (renewals == null
                    && e.getCause() != null
                    && e.getCause().getCause() instanceof SQLException refusal
                    && isSetupMistake(refusal)) {
                throw new IdSetupException(
                        "The database refuses the lease on an id node: " + refusal.getMessage() + ".",
                        "Check the URL's database and the account, which must select, insert and update in snowshard_id_layout and snowshard_lease as the manual defines them.",
                        refusal);
            }
            throw noLease("failed (" + (e.getCause() == null ? "" : e.getCause().getMessage()) + ")", e.getCause());
        } catch (TimeoutException e) {
            throw noLease("did not answer in " + seconds + " s", lastFailure);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for a lease on an id node.", e);
        }
    }

    /** Why the latest renewal in the background failed, if it did. */
    @Nullable
    RuntimeException lastFailure() {
        return lastFailure;
    }

    // Without waiting for the lease's thread, which may be stuck in a pool that was suspended for the checkpoint.
    @Override
    public void beforeCheckpoint(Context<? extends Resource> context) {
        lease.suspend();
    }

    @Override
    public void afterRestore(Context<? extends Resource> context) {
        lease.resume();
        if (renewals != null) {
            try {
                thread.execute(this::renewIfDue);
            } catch (RejectedExecutionException _) {
                // Closed, so it needs no lease.
            }
        }
    }

    void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        // Here as well as on the lease's thread, which may be stuck in the store.
        lease.counter().seal();
        try {
            Future<?> release = thread.submit(lease::release);
            thread.shutdown();
            release.get(RELEASE_SECONDS, SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            LOG.log(WARNING, "Could not give the id node back. It becomes free when its lease ends.", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    // Counts polls and not time, as the clock may jump at the restore.
    private void awaitRestore() throws InterruptedException {
        for (long polls = SECONDS.toMillis(RENEW_SECONDS) / RESTORE_POLL_MILLIS;
                lease.isSuspended() && !closed.get();
                polls--) {
            if (polls == 0) {
                throw new IllegalStateException(
                        "No id can be issued during a checkpoint, because every restored process would have it. Ask for it after the restore.");
            }
            Thread.sleep(RESTORE_POLL_MILLIS);
        }
    }

    private void run(Runnable task, int seconds) throws ExecutionException, TimeoutException, InterruptedException {
        Future<?> result = thread.submit(task);
        try {
            result.get(seconds, SECONDS);
        } finally {
            result.cancel(false);
        }
    }

    private void renewIfSpent() {
        // A task that slipped in behind the release must not take a new node.
        if (closed.get()) {
            throw closed();
        }
        if (lease.isSpent()) {
            lease.renew();
        }
        if (renewals == null) {
            renewals = thread.scheduleWithFixedDelay(
                    this::renewIfDue, lease.checkMillis(), lease.checkMillis(), MILLISECONDS);
        }
    }

    private void renewIfDue() {
        if (closed.get() || !lease.isDue()) {
            return;
        }
        try {
            lease.renew();
            if (lastFailure != null) {
                LOG.log(INFO, "The lease on the id node is being renewed again.");
            }
            lastFailure = null;
        } catch (RuntimeException e) {
            if (lastFailure == null) {
                LOG.log(WARNING, "Could not renew the lease on the id node. Ids last until it ends; retrying.", e);
            }
            lastFailure = e;
        }
    }

    private static boolean isSetupMistake(SQLException e) {
        return e.getErrorCode() == NO_SUCH_PLUGIN
                || SETUP_MISTAKE.matcher(String.valueOf(e.getSQLState())).lookingAt();
    }

    private static IllegalStateException closed() {
        return new IllegalStateException("This IdGenerator is closed. Make a new one to issue more ids.");
    }

    private IllegalStateException noLease(String what, @Nullable Throwable cause) {
        return new IllegalStateException(
                "No id can be issued without a lease, and " + lease.storeName() + " " + what
                        + ". Check that it is reachable, and that a pool in front of it has a free connection; ids then resume"
                        + " by themselves.",
                cause);
    }
}
