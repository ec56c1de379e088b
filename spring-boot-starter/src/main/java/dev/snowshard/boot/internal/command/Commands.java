package dev.snowshard.boot.internal.command;

import dev.snowshard.boot.SnowshardProperties;
import dev.snowshard.boot.SnowshardProperties.Command;
import dev.snowshard.boot.internal.settings.Settings;
import dev.snowshard.boot.internal.settings.ShardPools;
import dev.snowshard.sharding.Resharding;
import dev.snowshard.sharding.move.ClusterStatus;
import dev.snowshard.sharding.move.PlannedMove;
import dev.snowshard.sharding.move.RebalanceException;
import dev.snowshard.sharding.placement.Move;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import org.springframework.core.env.Environment;

/** The operator's commands, as text. */
public final class Commands {
    private final Resharding resharding;
    private final PrintStream out;

    private Commands(Resharding resharding, PrintStream out) {
        this.resharding = resharding;
        this.out = out;
    }

    /** Gives the exit code. */
    public static int run(Environment environment, PrintStream out) {
        try {
            SnowshardProperties properties = Settings.read(environment);
            Command command = properties.command();
            if (command == null) {
                throw new StartRefusedException(
                        "snowshard.command is empty.", "Give it one of status, plan, rebalance, cancel and verify.");
            }
            if (properties.shards().isEmpty()) {
                throw new StartRefusedException(
                        "snowshard.command is set, but no shard is listed.",
                        "Run it with the application's settings and profiles.");
            }
            try (var pools = new ShardPools(properties, environment)) {
                return new Commands(Settings.resharding(properties, pools), out).run(command) ? 0 : 1;
            }
        } catch (StartRefusedException | RebalanceException e) {
            out.println();
            out.println("FAILED: " + e.getMessage());
            return 1;
        }
    }

    @SuppressWarnings("SystemConsoleNull") // From Java 25 on, there is a console only on a terminal.
    private boolean run(Command command) {
        switch (command) {
            case STATUS -> status();
            case PLAN -> plan();
            case REBALANCE -> {
                resharding.rebalance(new ProgressBar(out, System.console() != null));
                status();
            }
            case CANCEL ->
                out.println(
                        resharding.cancel()
                                ? "The move is taken back."
                                : "No move was left to take back. No rebalance is running now.");
            case VERIFY -> {
                List<String> problems = resharding.verify();
                problems.forEach(out::println);
                out.println(
                        problems.isEmpty()
                                ? "Every row is on its slot's shard only, and the broadcast copies agree."
                                : "FAILED");
                return problems.isEmpty();
            }
        }
        return true;
    }

    private void status() {
        ClusterStatus status = resharding.status();
        String line = "%-12s %6s %6s %14s %10s  %s%n";
        out.printf(line, "shard", "weight", "slots", "rows", "size", "");
        for (ClusterStatus.ShardStatus shard : status.shards()) {
            boolean removable = shard.weight() == 0 && shard.slots() == 0 && status.move() == null;
            String note =
                    shard.name().equals(status.home()) ? "home" : removable ? "can be removed from the settings" : "";
            out.printf(
                    line, shard.name(), shard.weight(), shard.slots(), count(shard.rows()), size(shard.bytes()), note);
        }
        out.println("Live instances: " + status.instances().size());
        status.instances()
                .forEach(instance ->
                        out.println("  " + instance.process() + " knows " + String.join(", ", instance.shards())));
        Move move = status.move();
        out.println(
                move == null
                        ? "No move is under way."
                        : "Move under way: " + move + ", " + move.phase().name().toLowerCase(Locale.ROOT) + ".");
    }

    private void plan() {
        List<PlannedMove> moves = resharding.plan();
        if (moves.isEmpty()) {
            out.println("Nothing to move: each shard has its share of the slots.");
            return;
        }
        String line = "%-12s %-12s %6s %14s %10s%n";
        out.printf(line, "from", "to", "slots", "rows", "size");
        moves.forEach(move -> out.printf(
                line, move.source(), move.target(), move.slots().size(), count(move.rows()), size(move.bytes())));
        out.printf(
                line,
                "in all",
                "",
                moves.stream().mapToInt(move -> move.slots().size()).sum(),
                count(moves.stream().mapToLong(PlannedMove::rows).sum()),
                size(moves.stream().mapToLong(PlannedMove::bytes).sum()));
    }

    static String count(long rows) {
        return String.format(Locale.ROOT, "%,d", rows);
    }

    private static String size(long bytes) {
        return String.format(Locale.ROOT, "%,.1f MB", bytes / 1e6);
    }
}
