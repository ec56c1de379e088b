package dev.snowshard.id.internal.lease;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.snowshard.id.IdLayout;
import dev.snowshard.id.IdSetupException;
import dev.snowshard.id.internal.SettingNames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Leases in a directory that the processes of one host share. Each node has a file of its own, locked only while it is
 * written, so a process frozen in a write holds up no other node. A record is smaller than a disk sector.
 */
final class FileLeaseStore implements LeaseStore {

    // Closing any channel drops this process's locks on that file. A literal is one object in every class loader.
    private static final Object ONE_AT_A_TIME = "dev.snowshard.id.FileLeaseStore";
    private static final long LOCK_WAIT_NANOS = Duration.ofSeconds(1).toNanos();
    private static final Pattern NODE_FILE = Pattern.compile("node-(0|[1-9]\\d{0,8})\\.lease");
    private static final Pattern ROW = Pattern.compile("until (\\d{1,18})\ntoken (.*)\nholder (.*)\n");
    private static final Pattern LAYOUT = Pattern.compile("format 1\nwidths (.*)\nepoch (\\d{1,18})\n");

    private final Path directory;

    FileLeaseStore(Path directory) {
        // Only a shell expands it, and each working directory would get a store of its own.
        if (directory.toString().startsWith("~")) {
            throw new IdSetupException(
                    "%s is '%s', and Java does not expand '~'.".formatted(SettingNames.LOCK_DIRECTORY, directory),
                    "Write the full path.");
        }
        this.directory = directory.toAbsolutePath();
    }

    @Override
    public String name() {
        return "the lock directory " + directory;
    }

    @Override
    public void create() {
        try {
            Files.createDirectories(directory);
            change(layoutFile(), text -> Optional.empty());
        } catch (IOException | UncheckedIOException e) {
            throw new IdSetupException(
                    "The lock directory %s cannot be written: %s.".formatted(directory, e),
                    "Set " + SettingNames.LOCK_DIRECTORY
                            + " to a local directory in which this account may create and write files.",
                    e);
        }
    }

    @Override
    public long now() {
        return System.currentTimeMillis();
    }

    @Override
    public IdLayout storeIfAbsent(IdLayout layout) {
        String record = "format 1\nwidths %s\nepoch %s\n"
                .formatted(Layouts.widths(layout), layout.epoch().toEpochMilli());
        change(layoutFile(), text -> text.isEmpty() ? Optional.of(record) : Optional.empty());
        Matcher stored = match(LAYOUT, layoutFile(), read(layoutFile()));
        return IdLayout.parse(
                stored.group(1),
                Instant.ofEpochMilli(Long.parseLong(stored.group(2))).toString());
    }

    @Override
    public List<Row> rows() {
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> NODE_FILE.matcher(file.getFileName().toString()))
                    .filter(Matcher::matches)
                    .map(name -> Integer.parseInt(name.group(1)))
                    .flatMap(node -> row(node, read(file(node))).stream())
                    .sorted(Comparator.comparingInt(Row::node))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public boolean insert(Row row) {
        return change(file(row.node()), text -> text.isEmpty() ? Optional.of(record(row)) : Optional.empty());
    }

    @Override
    public boolean replace(Row seen, Row row) {
        return update(seen.node(), seen.token(), old -> old.reservedUntil() == seen.reservedUntil(), old -> row);
    }

    @Override
    public boolean extend(int node, String token, long until) {
        return update(
                node, token, old -> old.reservedUntil() < until, old -> new Row(node, token, old.holder(), until));
    }

    @Override
    public void release(int node, String token, long lastUsed) {
        update(node, token, old -> true, old -> new Row(node, FREE, old.holder(), lastUsed));
    }

    private boolean update(int node, String token, Predicate<Row> condition, Function<Row, Row> update) {
        return change(
                file(node),
                text -> row(node, text)
                        .filter(old -> old.token().equals(token) && condition.test(old))
                        .map(update)
                        .map(FileLeaseStore::record));
    }

    /** False if there was nothing to write, or another process kept the file locked. */
    private static boolean change(Path file, Function<String, Optional<String>> change) {
        synchronized (ONE_AT_A_TIME) {
            try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
                if (!lock(channel)) {
                    return false;
                }
                Optional<String> changed =
                        change.apply(new String(Channels.newInputStream(channel).readAllBytes(), UTF_8));
                if (changed.isPresent()) {
                    ByteBuffer bytes = UTF_8.encode(changed.get());
                    while (bytes.hasRemaining()) {
                        channel.write(bytes, bytes.position());
                    }
                    channel.force(true);
                }
                return changed.isPresent();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    // A byte far past the record, because on Windows a lock keeps readers out. Closing the channel unlocks it.
    private static boolean lock(FileChannel channel) throws IOException {
        long start = System.nanoTime();
        while (channel.tryLock(Integer.MAX_VALUE, 1, false) == null) {
            if (System.nanoTime() - start > LOCK_WAIT_NANOS) {
                return false;
            }
            Ticker.SYSTEM.pause();
        }
        return true;
    }

    private static String read(Path file) {
        synchronized (ONE_AT_A_TIME) {
            try {
                return new String(Files.readAllBytes(file), UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    // Padded, so that a reader who meets a write half done still sees a row. It then fails its conditional write.
    private static String record(Row row) {
        String until = Long.toString(row.reservedUntil());
        return "until %s\ntoken %-36s\nholder %-255s\n"
                .formatted("0".repeat(18 - until.length()) + until, row.token(), row.holder());
    }

    private Optional<Row> row(int node, String text) {
        return Optional.of(text)
                .filter(Predicate.not(String::isEmpty))
                .map(record -> match(ROW, file(node), record))
                .map(row -> new Row(node, row.group(2).strip(), row.group(3).strip(), Long.parseLong(row.group(1))));
    }

    private static Matcher match(Pattern form, Path file, String text) {
        Matcher record = form.matcher(text);
        if (!record.lookingAt()) {
            throw new IdSetupException(
                    "The file " + file + " is damaged, or a later version of Snowshard wrote it.",
                    "Upgrade, or stop every process that uses the directory, check the clock and delete the file.");
        }
        return record;
    }

    private Path file(int node) {
        return directory.resolve("node-" + node + ".lease");
    }

    private Path layoutFile() {
        return directory.resolve("layout");
    }
}
