package dev.snowshard.boot.internal.command;

import dev.snowshard.sharding.move.Progress;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Draws a rebalance's progress: over the same line on a terminal, and a line every few seconds in a log. */
final class ProgressBar implements Consumer<Progress> {
    private static final int WIDTH = 20;

    private final PrintStream out;
    private final boolean terminal;
    private String step = "";
    private long drawn;

    ProgressBar(PrintStream out, boolean terminal) {
        this.out = out;
        this.terminal = terminal;
    }

    @Override
    public void accept(Progress progress) {
        if (progress.step().equals(step)
                && System.nanoTime() - drawn < TimeUnit.MILLISECONDS.toNanos(terminal ? 200 : 5_000)) {
            return;
        }
        step = progress.step();
        drawn = System.nanoTime();
        int filled = (int) (progress.share() * WIDTH);
        Duration left = progress.timeLeft();
        String line = "[%s%s] %s of %s rows copied, %s/s, %s left  %s"
                .formatted(
                        "#".repeat(filled),
                        ".".repeat(WIDTH - filled),
                        Commands.count(progress.rows()),
                        Commands.count(progress.totalRows()),
                        Commands.count(progress.rowsPerSecond()),
                        left == null ? "-:--" : "%d:%02d".formatted(left.toMinutes(), left.toSecondsPart()),
                        step);
        out.print(terminal ? "\r" + line + "\033[K" : line);
        if (!terminal || progress.share() == 1) {
            out.println();
        }
        out.flush();
    }
}
