package dev.snowshard.id;

import dev.snowshard.id.internal.lease.ConnectionLender;
import dev.snowshard.id.internal.lease.LeasedGenerator;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.Objects;
import java.util.OptionalInt;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Issues positive, time-ordered 64-bit ids. Generators that lease from the same store never issue the same id,
 * whatever clocks, pauses and crashes do. One generator serves any number of threads.
 *
 * <p>Issuing an id does no I/O while the lease has time left, and a background thread keeps extending it. A call that
 * finds no lease and cannot get one throws {@link IllegalStateException}, or {@link IdSetupException} where waiting
 * would not help; a later call tries again.
 */
public final class IdGenerator implements AutoCloseable {
    private final LeasedGenerator generator;

    /**
     * A generator's state at one moment.
     *
     * @param node the node it holds; empty before the start, after the close, and once its lease has run out
     * @param leaseLeft how long ids would last if the store stopped answering now
     * @param lead how far its latest id is stamped ahead of this host's clock
     * @param waits how many calls have had to wait, for the clock or for a lease
     * @param renewalFailure why the latest renewal failed, or null if it worked
     */
    public record Status(
            OptionalInt node,
            Duration leaseLeft,
            Duration lead,
            long waits,
            @Nullable String renewalFailure) {}

    private IdGenerator(LeasedGenerator generator) {
        this.generator = generator;
    }

    /**
     * A generator that leases its node number from this database, borrowing a connection for a moment now and then.
     * Nothing is read or written before {@link #start} or the first id.
     */
    public static IdGenerator leasedFrom(DataSource dataSource, IdLayout layout) {
        return leasedFrom(dataSource, layout, NodeRange.all(layout));
    }

    /**
     * A generator that leases one of these nodes from this database.
     *
     * @throws IdSetupException if the layout does not have them all
     */
    public static IdGenerator leasedFrom(DataSource dataSource, IdLayout layout, NodeRange nodes) {
        Objects.requireNonNull(dataSource, "dataSource");
        nodes.checkFits(layout);
        var connections = new ConnectionLender(dataSource::getConnection, Connection::close);
        return new IdGenerator(LeasedGenerator.inDatabase(connections, layout, nodes));
    }

    /** A generator that shares the layout's nodes with the other processes of this host that use this directory. */
    public static IdGenerator leasedFrom(Path lockDirectory, IdLayout layout) {
        return leasedFrom(lockDirectory, layout, NodeRange.all(layout));
    }

    /**
     * A generator that leases one of these nodes through lock files. Hosts that share ids need ranges that do not overlap.
     *
     * @throws IdSetupException if the layout does not have them all
     */
    public static IdGenerator leasedFrom(Path lockDirectory, IdLayout layout, NodeRange nodes) {
        nodes.checkFits(layout);
        return new IdGenerator(LeasedGenerator.inLockFiles(lockDirectory, layout, nodes));
    }

    /**
     * Creates the tables if they are missing, checks the layout against the stored one, and takes a lease. Calling it
     * again does nothing. Call it at start-up, so that the first id needs no connection.
     *
     * @throws IdSetupException if the layout differs from the stored one, the time is outside it, every node is
     *     leased, or the tables cannot be created
     */
    public void start() {
        generator.start();
    }

    /** An id greater than every id that this generator issued before. */
    public long next() {
        return generator.next();
    }

    /**
     * That many ids in rising order, all greater than every id that this generator issued before. Within the burst
     * allowance they cost one clock read and one atomic step together.
     *
     * @throws IllegalArgumentException if the count is negative
     */
    public long[] next(int count) {
        return generator.next(count);
    }

    /** As {@link #next(int)}, into the caller's array, which saves allocating one. */
    public void fill(long[] ids) {
        generator.fill(ids);
    }

    /**
     * An id with {@code id % slots == slot}, greater than every earlier id of that slot and every earlier id from
     * {@link #next}. Each slot has its own share of the ids of a millisecond, provided that all calls pass the same
     * {@code slots}.
     *
     * @throws IllegalArgumentException unless {@code 0 <= slot < slots}
     * @throws IdSetupException if there are more slots than the layout has ids in a millisecond
     */
    public long nextInSlot(int slot, int slots) {
        return generator.nextInSlot(slot, slots);
    }

    /** The layout of this generator's ids, which can decode them. */
    public IdLayout layout() {
        return generator.layout();
    }

    /** For health checks and metrics. It does no I/O. */
    public Status status() {
        return generator.status();
    }

    /** Stops issuing ids and frees the node. Close the generator before its DataSource. */
    @Override
    public void close() {
        generator.close();
    }
}
