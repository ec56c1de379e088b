package dev.snowshard.id.internal.lease;

import dev.snowshard.id.IdLayout;
import java.util.Arrays;
import org.jetbrains.lincheck.Lincheck;
import org.jetbrains.lincheck.LincheckSettings;
import org.junit.jupiter.api.Test;

/** Lincheck's model checker switches threads at every shared read and write of the counter. */
class InterleavingsTest {
    private static final IdLayout LAYOUT = IdLayout.parse("41/1/1", null);
    private static final long NOW = World.START.toEpochMilli();

    int interleavings() {
        return 200;
    }

    @Test
    void everyKindOfCallGetsItsOwnIds() {
        explore(() -> {
            Counter counter = leased();
            long[] ids = new long[7];
            race(
                    () -> {
                        ids[0] = counter.next(NOW);
                        ids[1] = counter.nextInSlot(NOW, 1, 2);
                    },
                    () -> {
                        ids[2] = counter.nextInSlot(NOW, 1, 2);
                        ids[3] = counter.next(NOW + 1);
                    },
                    () -> {
                        ids[4] = counter.nextInSlot(NOW, 0, 1);
                        counter.fill(NOW, ids, 5);
                    });
            check(ids[0] < ids[1] && ids[2] < ids[3] && ids[4] < ids[5], "A thread's ids fell", ids);
            for (int i = 0; i < ids.length; i++) {
                for (int j = 0; j < i; j++) {
                    check(ids[j] > 0 && ids[j] != ids[i], "An id is missing or repeated", ids);
                }
            }
        });
    }

    @Test
    void noCallUnderWayGetsPastTheSeal() {
        explore(() -> {
            Counter counter = leased();
            long[] ids = new long[4];
            long[] sealedAt = new long[1];
            race(
                    () -> {
                        ids[0] = counter.next(NOW);
                        counter.fill(NOW + 1, ids, 2);
                    },
                    () -> ids[1] = counter.nextInSlot(NOW + 2, 0, 2),
                    () -> sealedAt[0] = counter.seal());
            for (long id : ids) {
                check(id <= 0 || LAYOUT.decode(id).time().toEpochMilli() <= sealedAt[0], "An id is past the seal", ids);
            }
        });
    }

    // Only the internal entry takes settings. By default, a loop of over 50 turns, as the back-off is, counts as a
    // hang.
    private void explore(Runnable race) {
        var defaults = new LincheckSettings();
        var settings = new LincheckSettings(
                defaults.getAnalyzeStdLib(),
                defaults.getLoopIterationsBeforeThreadSwitch(),
                200,
                defaults.getRecursionBound());
        Lincheck.runConcurrentTestInternal$lincheck(interleavings(), settings, race);
    }

    private static Counter leased() {
        var counter = new Counter(LAYOUT, 1, NOW - 1);
        counter.extendTo(NOW + 100);
        return counter;
    }

    private static void race(Runnable first, Runnable second, Runnable third) {
        var one = new Thread(first);
        var two = new Thread(second);
        one.start();
        two.start();
        third.run();
        try {
            one.join();
            two.join();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    // Not AssertJ, which the checker would have to step through as well.
    private static void check(boolean holds, String failure, long[] ids) {
        if (!holds) {
            throw new AssertionError(failure + ": " + Arrays.toString(ids));
        }
    }
}
