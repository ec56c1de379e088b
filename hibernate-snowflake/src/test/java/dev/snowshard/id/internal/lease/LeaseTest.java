package dev.snowshard.id.internal.lease;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.id.IdLayout;
import dev.snowshard.id.IdSetupException;
import dev.snowshard.id.NodeRange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The protocol, step by step, with no background thread. A holder that is never released has crashed. */
class LeaseTest {
    private static final IdLayout TWO_NODES = IdLayout.parse("41/1/4", null);

    private final World world = new World();

    private final class Holder {
        final Timeline timeline = new Timeline(world);
        final Lease lease;

        Holder() {
            this(NodeRange.parse("auto", TWO_NODES));
        }

        Holder(NodeRange nodes) {
            lease = new Lease(world.store(), TWO_NODES, nodes, world, timeline);
            lease.renew();
        }

        long next() {
            return lease.counter().next(timeline.now());
        }

        int node() {
            return TWO_NODES.decode(next()).node();
        }

        /** Runs as far ahead of the clock as it may. */
        long lastOfABurst() {
            return LongStream.generate(this::next)
                    .takeWhile(id -> id >= 0)
                    .max()
                    .orElseThrow();
        }

        void run(Duration time) {
            for (long second = 0; second < time.toSeconds(); second++) {
                world.pass(ofSeconds(1));
                if (lease.isDue()) {
                    lease.renew();
                }
            }
        }
    }

    @Test
    void aCrashedHoldersNodeIsFreeOnlyOnceTheStoresClockPassesItsRange() {
        new Holder();
        new Holder();
        world.localClockError = ofHours(1);
        world.pass(ofSeconds(29));
        assertThatThrownBy(Holder::new)
                .isInstanceOf(IdSetupException.class)
                .hasMessageContainingAll(
                        "All 2 nodes",
                        "node 1 by " + ProcessHandle.current().pid() + "@",
                        "until 2030-01-01T00:00:29.999Z",
                        "Stop one of these processes");

        world.pass(ofSeconds(1));
        assertThat(new Holder().node()).isZero();
    }

    @Test
    void aFrozenHolderCannotReachItsSuccessorsIdsAndMovesToAnotherNode() {
        var frozen = new Holder();
        long readBeforeFreezing = frozen.timeline.now() + 29_990;
        world.pass(ofSeconds(30));
        var successor = new Holder();
        long successorsFirst = successor.next();

        long frozensLast = LongStream.generate(() -> frozen.lease.counter().next(readBeforeFreezing))
                .takeWhile(id -> id >= 0)
                .max()
                .orElseThrow();
        assertThat(TWO_NODES.decode(successorsFirst).node()).isZero();
        assertThat(frozensLast).isLessThan(successorsFirst);
        assertThat(frozen.next()).isEqualTo(Counter.SPENT);

        frozen.lease.renew();
        assertThat(frozen.next()).isGreaterThan(frozensLast);
        assertThat(frozen.node()).isOne();
    }

    @Test
    void aHolderThatLostItsNodeCannotFreeIt() {
        var late = new Holder();
        world.pass(ofMinutes(1));
        var successor = new Holder();
        late.lease.release();

        assertThat(successor.node()).isZero();
        assertThat(new Holder().node()).isOne();
    }

    @Test
    void restartsReuseAFreedNodeAboveItsLastIdEvenAsEveryClockGoesBack() {
        new Holder();
        List<Long> ids = new ArrayList<>();
        for (int restart = 0; restart < 10; restart++) {
            var holder = new Holder();
            ids.addAll(List.of(holder.next(), holder.lastOfABurst()));
            holder.lease.release();
            assertThat(holder.next()).isEqualTo(Counter.SPENT);
            world.storeClockError = world.localClockError = ofSeconds(-10L * restart);
        }
        assertThat(ids).isSorted().doesNotHaveDuplicates().allMatch(id -> id > 0);
    }

    @Test
    void aCleanShutdownGivesBackTheUnusedTime() {
        var holder = new Holder();
        holder.run(ofMinutes(1));
        long last = holder.lastOfABurst();
        holder.lease.release();

        assertThat(reservedUntil()).isEqualTo(TWO_NODES.decode(last).time().toEpochMilli());
    }

    @Test
    void aLocalClockAYearFastNeitherStampsIdsNorBlocksANode() {
        world.localClockError = ofDays(365);

        assertThat(TWO_NODES.decode(new Holder().next()).time()).isEqualTo(World.START);
        assertThat(reservedUntil()).isLessThan(World.START.plusSeconds(30).toEpochMilli());
    }

    @Test
    void aSteadyHolderAlwaysHasTenMinutesInHand() {
        var holder = new Holder();
        holder.run(ofMinutes(11));
        for (int second = 0; second < 100; second++) {
            holder.run(ofSeconds(1));
            assertThat(Duration.ofMillis(reservedUntil() - holder.timeline.now()))
                    .isBetween(ofMinutes(10), ofMinutes(11));
        }
        world.pass(ofMinutes(10));
        assertThat(holder.next()).isPositive();
    }

    @Test
    void timeIsNotUsedUntilTheStoreConfirmsIt() {
        var holder = new Holder();
        world.pass(ofSeconds(31));
        world.losesReplyOf = "extend";
        assertThatThrownBy(holder.lease::renew).hasMessage("connection reset");
        assertThat(holder.next()).isEqualTo(Counter.SPENT);

        world.losesReplyOf = "";
        holder.lease.renew();
        assertThat(holder.node()).isZero();
    }

    @Test
    void aFixedNodeReservesOneSecondAndIsTheLastThatOthersTake() {
        new Holder(new NodeRange(0, 0)).run(ofMinutes(1));
        assertThat(reservedUntil()).isEqualTo(world.trueTime().plusSeconds(1).toEpochMilli());
        world.pass(ofMinutes(1));

        assertThat(new Holder().node()).isOne();
        assertThat(new Holder().node()).isZero();
    }

    @Test
    void aFixedNodeIsNotTakenFromAHolderWithALongLease() {
        new Holder();

        assertThatThrownBy(() -> new Holder(new NodeRange(0, 0)))
                .hasMessageContainingAll("snowshard.id.node is 0", "until 2030-01-01T00:00:29.999Z");
    }

    private long reservedUntil() {
        return world.store().rows().get(0).reservedUntil();
    }
}
