package dev.snowshard.sharding.internal.transaction;

import dev.snowshard.testing.ChildJvm;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Relay;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** A bank in a process of its own, which can be killed and frozen. It makes one transfer for each line that it reads. */
final class Teller implements AutoCloseable {
    private final ChildJvm process;

    Teller(List<Relay> shards) {
        this(shards.stream().map(Relay::url).toArray(String[]::new));
    }

    Teller(String... urls) {
        process = new ChildJvm(Teller.class, List.of(urls));
    }

    public static void main(String[] urls) throws IOException {
        var orders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (var bank = new Bank(
                Stream.of(urls).map(url -> new Database(url, "root", "")).toList())) {
            System.out.println("ready");
            for (String line = orders.readLine(); line != null; line = orders.readLine()) {
                int[] numbers = Stream.of(line.split(" ", -1))
                        .mapToInt(Integer::parseInt)
                        .toArray();
                System.out.println(bank.transfer(numbers[0], numbers[1], numbers[2]));
            }
        }
    }

    /** False if it died at its start, as it does while a shard is down. */
    boolean awaitReady() {
        return "ready".equals(process.readLine());
    }

    /** A process that dies tells nothing, which is as good as "unknown". */
    Bank.Outcome transfer(long transfer, int from, int to) {
        return Bank.Outcome.valueOf(Objects.toString(process.ask("%d %d %d".formatted(transfer, from, to)), "UNKNOWN"));
    }

    boolean alive() {
        return process.alive();
    }

    void signal(String name) {
        process.signal(name);
    }

    @Override
    public void close() {
        process.close();
    }
}
