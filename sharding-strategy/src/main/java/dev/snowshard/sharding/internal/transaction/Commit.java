package dev.snowshard.sharding.internal.transaction;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.commit.CommitUnknownException;
import dev.snowshard.sharding.internal.connection.Fanout;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One commit. If it throws anything but {@link CommitUnknownException}, no shard has committed a change, nor will. */
public final class Commit {
    private static final Logger LOG = LoggerFactory.getLogger(Commit.class);

    private final Supplier<Recovery> recovery;
    private final Dialect dialect;
    private final Fanout fanout;

    public Commit(Supplier<Recovery> recovery, Dialect dialect, Fanout fanout) {
        this.recovery = recovery;
        this.dialect = dialect;
        this.fanout = fanout;
    }

    /** Commits the participants, of which the first is a local transaction. The caller rolls back those not ended. */
    public void run(List<? extends Participant> all) throws SQLException {
        if (all.size() == 1) {
            commitAlone(all.get(0));
            return;
        }
        if (all.stream().noneMatch(part -> part.changed() || part.locks())) {
            fanout.run(0, all.size(), i -> release(all.get(i)));
            return;
        }
        List<? extends Participant> writers =
                all.stream().filter(Participant::changed).toList();
        Participant decider = writers.size() == 1 ? writers.get(0) : all.get(0);
        List<? extends Participant> branches =
                writers.stream().filter(writer -> !writer.equals(decider)).toList();
        if (!branches.isEmpty()) {
            checkPossible(branches);
        }
        List<? extends Participant> readers = all.stream()
                .filter(part -> !part.changed() && !part.equals(decider))
                .toList();
        List<? extends Participant> lockers =
                readers.stream().filter(Participant::locks).toList();
        // A lock that was lost unnoticed must stop the commit, and one that is held must outlast it.
        fanout.run(0, lockers.size(), i -> checkHeld(lockers.get(i)));
        if (branches.isEmpty()) {
            commitAlone(decider);
        } else {
            commitTogether(decider, branches);
        }
        fanout.run(0, readers.size(), i -> release(readers.get(i)));
    }

    private void release(Participant reader) {
        try {
            commitAlone(reader);
        } catch (SQLException e) {
            LOG.debug("Shard {} was lost after it had been read", reader.shard(), e);
        }
    }

    private void commitTogether(Participant decider, List<? extends Participant> branches) throws SQLException {
        String transaction = branchOf(branches.get(0)).transaction();
        recovery.get().committing(transaction, true);
        try {
            prepareAndDecide(decider, branches, transaction);
        } finally {
            recovery.get().committing(transaction, false);
        }
    }

    private static void checkHeld(Participant part) throws SQLException {
        try {
            Jdbc.execute(part.connection(), "select 1");
        } catch (SQLException e) {
            throw rolledBack(part.discard(e));
        }
    }

    private void checkPossible(List<? extends Participant> branches) throws SQLException {
        if (branches.stream().anyMatch(part -> part.branch() == null)) {
            throw new StatementRefusedException(
                    Set.of(),
                    "the transaction began as read-only, and then wrote several shards",
                    "Make it read-write from its start");
        }
        recovery.get().checkAble();
    }

    private void commitAlone(Participant part) throws SQLException {
        Branch branch = part.branch();
        boolean sent = false;
        try {
            if (branch != null) {
                branch.end(part.connection(), dialect);
            }
            sent = true;
            if (branch == null) {
                part.connection().commit();
            } else {
                branch.commitAlone(part.connection(), dialect);
            }
            part.ended();
        } catch (SQLException e) {
            SQLException named = part.discard(e);
            throw sent && part.changed() ? new CommitUnknownException(part.shard(), e) : rolledBack(named);
        }
    }

    private void prepareAndDecide(Participant decider, List<? extends Participant> branches, String transaction)
            throws SQLException {
        Set<Participant> prepared = ConcurrentHashMap.newKeySet();
        try {
            // Before any prepare. Otherwise a frozen process could wake and commit after its "aborted" was cleaned up.
            attempt(decider, () -> Decisions.propose(decider.connection(), dialect, transaction));
            fanout.run(0, branches.size(), i -> {
                Participant part = branches.get(i);
                attempt(part, () -> branchOf(part).prepare(part.connection(), dialect));
                prepared.add(part);
            });
        } catch (SQLException e) {
            settle(List.copyOf(prepared), false);
            throw rolledBack(e);
        }
        // From here on, only the decision may end a branch, whatever is thrown.
        branches.forEach(Participant::ended);
        try {
            decider.connection().commit();
            decider.ended();
        } catch (SQLException e) {
            findOut(decider, branches, transaction, decider.discard(e));
        }
        settle(branches, true);
    }

    /** Returns if the transaction did commit, although the commit's reply was an error. */
    private void findOut(
            Participant decider, List<? extends Participant> branches, String transaction, SQLException failure)
            throws SQLException {
        try {
            if (recovery.get().committed(decider.shard(), transaction)) {
                return;
            }
        } catch (SQLException e) {
            failure.addSuppressed(e);
            // Recovery settles the branches once the shard is back. H2 lets go of one only with its connection.
            branches.forEach(part -> part.discard(failure));
            throw new CommitUnknownException(decider.shard(), failure);
        }
        // A decision outlives its branches. With none of them left, "committed" may have been there and cleaned up.
        throw settle(branches, false) ? rolledBack(failure) : new CommitUnknownException(decider.shard(), failure);
    }

    /** Never fails, as the outcome stands. Says whether any of the branches was still prepared. */
    private boolean settle(List<? extends Participant> parts, boolean commit) throws SQLException {
        var found = new AtomicBoolean();
        fanout.run(0, parts.size(), i -> {
            if (settle(parts.get(i), commit)) {
                found.set(true);
            }
        });
        return found.get();
    }

    private boolean settle(Participant part, boolean commit) {
        Branch branch = branchOf(part);
        part.ended();
        try {
            return branch.settleOwn(part.connection(), dialect, commit);
        } catch (SQLException e) {
            LOG.debug("Could not settle {} on its own connection", branch, part.discard(e));
        }
        try {
            return recovery.get().settle(branch, commit);
        } catch (SQLException e) {
            LOG.warn(
                    "Shard {} keeps a prepared branch of transaction {} until it can be reached: {}",
                    branch.shard(),
                    branch.transaction(),
                    e.getMessage());
            return false;
        }
    }

    private static void attempt(Participant part, Jdbc.Step step) throws SQLException {
        try {
            step.run();
        } catch (SQLException e) {
            throw part.discard(e);
        }
    }

    private static Branch branchOf(Participant part) {
        return requireNonNull(part.branch());
    }

    public static SQLException rolledBack(SQLException cause) {
        return new SQLTransactionRollbackException(
                "The transaction is rolled back on every shard: " + cause.getMessage(), "40001", cause);
    }
}
