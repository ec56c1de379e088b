package dev.snowshard.sharding.internal.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.testing.ChildJvm;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Has one application process write at random, and knows from its acknowledgements what its rows must be. */
final class Ledger implements Runnable {
    private static final int BOXES = 500;

    private final int clerk;
    private final List<String> arguments;
    private final Random random;
    private final AtomicLong acknowledged = new AtomicLong();
    private volatile ChildJvm process;
    private volatile boolean stopped;
    private State state = new State(new TreeMap<>(), 0);
    private long nextId;
    private int retries;

    /** Each note's score by its id, and the clerk's counter in the broadcast table. */
    record State(TreeMap<Long, Long> notes, long tally) {
        State copy(long newTally) {
            return new State(new TreeMap<>(notes), newTally);
        }

        List<String> lines() {
            return Stream.concat(notes.entrySet().stream().map(Object::toString), Stream.of(String.valueOf(tally)))
                    .toList();
        }
    }

    /** A row is lost, doubled, misplaced or has another value, as opposed to any other way for a run to fail. */
    static final class WrongRows extends AssertionError {
        private static final long serialVersionUID = 1L;

        private WrongRows(AssertionError difference) {
            super(difference.getMessage(), difference);
        }
    }

    static void checkRows(String what, Object found, Object expected) {
        try {
            assertThat(found).as(what).isEqualTo(expected);
        } catch (AssertionError difference) {
            throw new WrongRows(difference);
        }
    }

    Ledger(int clerk, List<String> arguments) {
        this.clerk = clerk;
        this.arguments = arguments;
        random = new Random(clerk);
        nextId = clerk * 100_000_000L;
        process = new ChildJvm(Actor.class, arguments);
    }

    @Override
    public void run() {
        process.readLine();
        try {
            while (!stopped) {
                step();
            }
            audit(List.of(state));
        } finally {
            process.close();
        }
    }

    private void step() {
        State next = state.copy(state.tally());
        String mode = random.nextBoolean() ? "auto;" : "write;";
        Long id = state.notes().ceilingKey(nextId - random.nextInt(1_000) - 1);
        String row = "id = " + id + (id != null && random.nextBoolean() ? " and box = " + id % BOXES : "");
        int kind = id == null ? 0 : random.nextInt(20);
        if (kind < 6) {
            next.notes().put(++nextId, 1L);
            expect(
                    mode + "insert into note values (%d, %d, %d, 1)".formatted(nextId, nextId % BOXES, clerk),
                    "1",
                    next);
        } else if (kind < 11) {
            next.notes().merge(id, 1L, Long::sum);
            expect(mode + "update note set score = score + 1 where " + row, "1", next);
        } else if (kind < (state.notes().size() < 300 ? 13 : 17)) {
            next.notes().remove(id);
            expect(mode + "delete from note where " + row, "1", next);
        } else if (kind == 17) {
            next.notes().replaceAll((key, score) -> score + 1);
            expect(
                    mode + "update note set score = score + 1 where clerk = " + clerk,
                    String.valueOf(next.notes().size()),
                    next);
        } else if (kind == 18) {
            expect(
                    "write;select score from note where %s;update tally set total = total + 1 where clerk = %d"
                            .formatted(row, clerk),
                    state.notes().get(id) + ",1",
                    state.copy(state.tally() + 1));
        } else {
            long sum = state.notes().values().stream().mapToLong(score -> score).sum();
            expect(
                    "%s;select total from tally where clerk = %2$d;select concat(count(*), ' ', sum(score)) from note where clerk = %2$d"
                            .formatted(random.nextBoolean() ? "auto" : "read", clerk),
                    state.tally() + "," + state.notes().size() + " " + sum,
                    state);
        }
    }

    private void expect(String order, String answer, State next) {
        String reply = Objects.toString(process.ask(order), "unknown");
        if (reply.startsWith("retry")) {
            retries++;
        } else if (reply.startsWith("unknown")) {
            audit(List.of(state, next));
        } else {
            assertThat(reply).as(order).startsWith("ok ");
            checkRows(order, reply, "ok " + answer);
            state = next;
            acknowledged.incrementAndGet();
        }
    }

    /** A locking read, which waits for a transaction in doubt. */
    private void audit(List<State> possible) {
        String order =
                "write;select concat(id, '=', score) from note where clerk = %1$d order by id for update;select total from tally where clerk = %1$d for update"
                        .formatted(clerk);
        for (int tries = 0; tries < 100; tries++) {
            String reply = process.ask(order);
            if (reply == null) {
                process.close();
                process = new ChildJvm(Actor.class, arguments);
                process.readLine();
            } else if (reply.startsWith("ok ")) {
                List<String> found = List.of(reply.substring(3).split(",", -1));
                state = possible.stream()
                        .filter(candidate -> candidate.lines().equals(found))
                        .findFirst()
                        .orElse(state);
                checkRows("the rows of clerk " + clerk, found, state.lines());
                return;
            }
        }
        throw new AssertionError("Clerk " + clerk + " cannot read its rows");
    }

    ChildJvm process() {
        return process;
    }

    State state() {
        return state;
    }

    long acknowledged() {
        return acknowledged.get();
    }

    int retries() {
        return retries;
    }

    void stop() {
        stopped = true;
    }
}
