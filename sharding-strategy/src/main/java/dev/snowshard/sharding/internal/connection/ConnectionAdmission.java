package dev.snowshard.sharding.internal.connection;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Hands out the pools' connections so that callers cannot deadlock over them.
 *
 * <p>A transaction keeps the connections it has while it waits for another shard's, in an order that only its
 * statements decide. So the last connection of every pool is held back for one caller at a time. That caller never
 * waits for a connection, so it finishes, and the reserve passes on.
 */
public final class ConnectionAdmission {
    private final ReentrantLock lock = new ReentrantLock();
    private final int[] free;
    private final List<Waiter> waiters = new ArrayList<>();
    private @Nullable Object reserveHolder;
    private int reservesInUse;

    /** A borrowed connection, to be given back by {@link #release}. */
    public record Loan(ShardPool pool, Connection connection, boolean reserved) {}

    private enum Grant {
        NONE,
        ORDINARY,
        RESERVE
    }

    private final class Waiter {
        private final Object caller;
        private final int shard;
        private final Condition granted = lock.newCondition();
        private Grant grant = Grant.NONE;

        Waiter(Object caller, int shard) {
            this.caller = caller;
            this.shard = shard;
        }
    }

    public ConnectionAdmission(Collection<ShardPool> pools) {
        free = new int[pools.size()];
        pools.forEach(pool -> free[pool.index()] = pool.shard().poolSize() - 1);
    }

    /** Waits for a connection. The caller is the same object for all of one transaction's, at most one a shard. */
    public Loan borrow(Object caller, ShardPool pool) throws SQLException {
        pool.checkUp();
        boolean reserved = enter(caller, pool) == Grant.RESERVE;
        try {
            return new Loan(pool, pool.borrow(), reserved);
        } catch (SQLException | RuntimeException e) {
            leave(pool, reserved);
            throw e;
        }
    }

    /** Never fails: an error here would be taken for that of the commit before it. */
    public void release(Loan loan, boolean broken) {
        try {
            if (broken) {
                loan.pool().shard().evict().accept(loan.connection());
            } else {
                loan.connection().close();
            }
        } catch (SQLException e) {
            LoggerFactory.getLogger(ConnectionAdmission.class)
                    .debug(
                            "The pool of shard {} drops a broken connection",
                            loan.pool().name(),
                            e);
        } finally {
            leave(loan.pool(), loan.reserved());
        }
    }

    public long waitingFor(ShardPool pool) {
        lock.lock();
        try {
            return waiters.stream()
                    .filter(waiter -> waiter.shard == pool.index())
                    .count();
        } finally {
            lock.unlock();
        }
    }

    private Grant enter(Object caller, ShardPool pool) throws SQLException {
        lock.lock();
        try {
            Grant grant = take(caller, pool.index());
            return grant != Grant.NONE ? grant : await(new Waiter(caller, pool.index()), pool.shard());
        } finally {
            lock.unlock();
        }
    }

    private Grant await(Waiter waiter, Shard shard) throws SQLException {
        waiters.add(waiter);
        try {
            long left = shard.maxWait().toNanos();
            while (waiter.grant == Grant.NONE && left > 0) {
                left = waiter.granted.awaitNanos(left);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (waiter.grant == Grant.NONE) {
            waiters.remove(waiter);
            throw new SQLTransientConnectionException(
                    "No connection to shard %s came free within %d ms, or the wait was interrupted. Its pool has %d: raise hikari.maximum-pool-size, or shorten the transactions."
                            .formatted(shard.name(), shard.maxWait().toMillis(), shard.poolSize()),
                    "08001");
        }
        return waiter.grant;
    }

    private Grant take(Object caller, int shard) {
        if (free[shard] > 0) {
            free[shard]--;
            return Grant.ORDINARY;
        }
        if (reserveHolder != null && !reserveHolder.equals(caller)) {
            return Grant.NONE;
        }
        reserveHolder = caller;
        reservesInUse++;
        return Grant.RESERVE;
    }

    private void leave(ShardPool pool, boolean reserved) {
        lock.lock();
        try {
            if (!reserved) {
                free[pool.index()]++;
            } else if (--reservesInUse == 0) {
                reserveHolder = null;
            }
            for (Iterator<Waiter> queue = waiters.iterator(); queue.hasNext(); ) {
                Waiter waiter = queue.next();
                waiter.grant = take(waiter.caller, waiter.shard);
                if (waiter.grant != Grant.NONE) {
                    queue.remove();
                    waiter.granted.signal();
                }
            }
        } finally {
            lock.unlock();
        }
    }
}
