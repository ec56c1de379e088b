package dev.snowshard.id.internal.lease;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.jdbc.MysqlDataSource;
import dev.snowshard.id.IdLayout;
import dev.snowshard.id.NodeRange;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** A generator in a JVM of its own, with no Hibernate. It answers each line of input with one, until the input ends. */
final class IdProcess implements Ticker {
    // Few ids a millisecond, so that two holders of one node could not miss each other.
    static final IdLayout LAYOUT = IdLayout.parse("41/10/4", null);

    private volatile Duration skipped = Duration.ZERO;
    private volatile boolean busy;
    private CompletableFuture<String> background;

    public static void main(String[] arguments) throws SQLException {
        var mysql = new MysqlDataSource();
        mysql.setUrl(arguments[0]);
        mysql.setUser(arguments[1]);
        mysql.setPassword(System.getenv().getOrDefault("DB_PASSWORD", ""));
        // To a clock set back, the new server's certificate is not valid yet.
        mysql.setSslMode("DISABLED");
        mysql.setAllowPublicKeyRetrieval(true);
        LeaseStore store = arguments[0].startsWith("jdbc:")
                ? new JdbcLeaseStore(new ConnectionLender(mysql::getConnection, Connection::close))
                : new FileLeaseStore(Path.of(arguments[0]));
        var process = new IdProcess();
        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        try (var generator = new LeasedGenerator(store, LAYOUT, NodeRange.parse(arguments[2], LAYOUT), process)) {
            input.lines().forEach(line -> System.out.println(process.answer(generator, line.split(" ", -1))));
        }
    }

    private String answer(LeasedGenerator generator, String[] command) {
        try {
            return switch (command[0]) {
                case "next" -> join(LongStream.generate(generator::next).limit(Long.parseLong(command[1])));
                case "begin" -> {
                    busy = true;
                    background = CompletableFuture.supplyAsync(
                            () -> join(LongStream.generate(generator::next).takeWhile(id -> busy)));
                    yield "";
                }
                case "end" -> {
                    busy = false;
                    yield background.join();
                }
                case "skip" -> {
                    skipped = skipped.plusSeconds(Long.parseLong(command[1]));
                    yield "";
                }
                case "clock" -> String.valueOf(System.currentTimeMillis());
                case "left" -> String.valueOf(generator.status().leaseLeft().toSeconds());
                case "node" -> String.valueOf(generator.status().node().orElse(-1));
                default -> throw new AssertionError(command[0]);
            };
        } catch (RuntimeException e) {
            return e.toString().replace('\n', ' ');
        }
    }

    private static String join(LongStream ids) {
        return ids.mapToObj(Long::toString).collect(Collectors.joining(" "));
    }

    @Override
    public long elapsedNanos() {
        return SYSTEM.elapsedNanos() + skipped.toNanos();
    }

    @Override
    public Instant wallClock() {
        return SYSTEM.wallClock().plus(skipped);
    }

    @Override
    public void pause() {
        SYSTEM.pause();
    }
}
