package dev.snowshard.id.internal.lease;

import static dev.snowshard.id.internal.lease.IdProcess.LAYOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.mysql.cj.jdbc.MysqlDataSource;
import dev.snowshard.id.IdGenerator;
import dev.snowshard.testing.ChildJvm;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import dev.snowshard.testing.Programs;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.crac.Resource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real JVMs that are killed, frozen, cut off and given wrong clocks. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ProcessesTest {
    private final List<ChildJvm> children = new ArrayList<>();
    private final List<Long> ids = new ArrayList<>();

    @TempDir
    Path folder;

    @AfterEach
    void killChildren() {
        children.forEach(ChildJvm::close);
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "files"})
    void eightIdenticalProcessesGetEightNodesAndShareNoId(String kind) throws Exception {
        Database store = store(kind);
        for (int i = 0; i < 8; i++) {
            start(store, "auto", null);
        }
        for (ChildJvm child : children) {
            Long.parseLong(child.ask("clock"));
        }
        for (ChildJvm child : children) {
            child.send("next 10000");
        }
        for (ChildJvm child : children) {
            ids.addAll(ids(child.readLine()));
        }

        assertThat(new HashSet<>(ids).size()).isEqualTo(80_000);
        assertThat(nodes(ids)).hasSize(8);
    }

    @Test
    void idsKeepRisingWithNoStallAsTheClockStepsBack() throws Exception {
        Path clock = clock(0);
        ChildJvm child = start(store("mysql"), "auto", clock);
        ids.addAll(ids(child.ask("next 1")));
        child.ask("begin");
        long offset = 0;
        for (long step : new long[] {5, 1_000, 10_000, 3_600_000}) {
            offset -= step;
            setClock(clock, offset);
            Thread.sleep(100);
        }
        assertThat(Long.parseLong(child.ask("clock"))).isCloseTo(System.currentTimeMillis() + offset, within(5_000L));
        // Past a renewal, which is when the generator looks at the clock.
        child.ask("skip 5");
        await(() -> Long.parseLong(child.ask("left")) > 31);
        ids.addAll(ids(child.ask("end")));
        ids.addAll(ids(child.ask("next 1")));

        assertRising();
        assertThat(LAYOUT.decode(ids.get(ids.size() - 1)).time()).isAfter(Instant.now());
    }

    @ParameterizedTest
    @CsvSource({"mysql,auto", "mysql,7", "files,7"})
    void aKilledProcessRestartsWithItsClockTenSecondsBack(String kind, String node) throws Exception {
        Database store = store(kind);
        Path clock = clock(-10_000);
        ChildJvm first = start(store, node, null);
        ids.addAll(ids(first.ask("next 17000")));
        first.close();

        ChildJvm second = start(store, node, clock);
        assertThat(Long.parseLong(second.ask("clock"))).isCloseTo(System.currentTimeMillis() - 10_000, within(5_000L));
        ids.addAll(ids(second.ask("next 17000")));

        assertThat(new HashSet<>(ids).size()).isEqualTo(34_000);
        assertThat(nodes(ids)).isEqualTo(node.equals("7") ? List.of(7) : List.of(0, 1));
    }

    @Test
    void aFrozenProcessWhoseNodeIsTakenEarlyFindsAnother() throws Exception {
        Database store = store("mysql");
        // The successor's sessions see the database's clock 40 s on, and with it an ended lease.
        String later =
                "?sessionVariables=timestamp=" + Instant.now().plusSeconds(40).getEpochSecond();
        freezeAndSucceed(store, Duration.ZERO, new Database(store.url() + later, store.username(), store.password()));
    }

    @Test
    @Tag("soak")
    void aProcessFrozenPastItsLeaseFindsAnotherNode() throws Exception {
        Database store = store("mysql");
        freezeAndSucceed(store, Duration.ofSeconds(34), store);
    }

    private void freezeAndSucceed(Database store, Duration pause, Database successorsView) throws Exception {
        ChildJvm frozen = start(store, "auto", null);
        ids.addAll(ids(frozen.ask("next 1")));
        frozen.ask("begin");
        assertThat(frozen.signal("STOP")).isTrue();
        Thread.sleep(pause.toMillis());
        ChildJvm successor = start(successorsView, "auto", null);
        List<Long> successors = new ArrayList<>(ids(successor.ask("next 1")));
        successor.ask("begin");
        assertThat(frozen.signal("CONT")).isTrue();
        await(() -> Long.parseLong(frozen.ask("node")) == 1);
        ids.addAll(ids(frozen.ask("end")));
        ids.addAll(ids(frozen.ask("next 100")));
        successors.addAll(ids(successor.ask("end")));

        assertRising();
        assertThat(nodes(ids)).containsExactly(0, 1);
        assertThat(nodes(successors)).containsExactly(0);
        assertThat(successors.stream().filter(new HashSet<>(ids)::contains)).isEmpty();
    }

    @Test
    void cutOffFromItsStoreAProcessIssuesForTenMinutesThenFailsClearlyThenRecovers() throws Exception {
        Database admin = store("mysql");
        admin.execute("create user cutoff identified by 'hush'", "grant all on * to cutoff");
        ChildJvm child = start(new Database(admin.url(), "cutoff", "hush"), "auto", null);
        ids.addAll(ids(child.ask("next 1")));
        child.ask("skip 660");
        ids.addAll(ids(child.ask("next 1")));

        admin.execute("alter user cutoff account lock");
        for (int minute = 0; minute < 10; minute++) {
            child.ask("skip 60");
            ids.addAll(ids(child.ask("next 100")));
        }
        child.ask("skip 61");
        assertThat(child.ask("next 1"))
                .contains("No id can be issued without a lease", "Account is locked", "resume by themselves")
                .doesNotContain("hush");

        admin.execute("alter user cutoff account unlock");
        ids.addAll(ids(child.ask("next 100")));
        assertRising();
        assertThat(child.finish()).isZero();
        assertThat(admin.count("snowshard_lease where token = ''")).isOne();
    }

    @Test
    void aSecondLiveProcessOnAFixedNodeIsRefusedNamingTheFirst() throws Exception {
        Database store = store("files");
        ChildJvm first = start(store, "7", null);
        ids.addAll(ids(first.ask("next 1")));

        assertThat(start(store, "7", null).ask("next 1"))
                .contains(
                        "snowshard.id.node is 7", "leased by " + first.process().pid() + "@", "its own number");
        ids.addAll(ids(first.ask("next 1")));
        assertRising();
    }

    @Test
    void aLockThatIsNeverGivenUpBlocksOnlyItsOwnNode() throws Exception {
        Path file = folder.resolve("node-0.lease");
        try (var channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            channel.lock();
            assertThat(nodes(ids(start(store("files"), "auto", null).ask("next 1"))))
                    .containsExactly(1);
        }
    }

    private Database store(String kind) {
        return kind.equals("mysql") ? Engine.MYSQL.newDatabase() : new Database(folder.toString(), "", "");
    }

    private Path clock(long offsetMillis) throws Exception {
        Path file = folder.resolve("clock");
        setClock(file, offsetMillis);
        return file;
    }

    private ChildJvm start(Database store, String node, Path clock) throws Exception {
        ChildJvm child = launch(store, node, clock);
        children.add(child);
        return child;
    }

    private void assertRising() {
        assertThat(IntStream.range(1, ids.size()).filter(i -> ids.get(i) <= ids.get(i - 1)))
                .isEmpty();
    }

    private static List<Integer> nodes(List<Long> ids) {
        return ids.stream().map(id -> LAYOUT.decode(id).node()).distinct().toList();
    }

    private static void await(Callable<Boolean> condition) throws Exception {
        while (!condition.call()) {
            Thread.sleep(50);
        }
    }

    /** Given a clock file, the process runs under faketime, which reads its offset there. */
    private static ChildJvm launch(Database store, String node, Path clockFile) {
        String classPath =
                ChildJvm.classPathOf(IdProcess.class, IdGenerator.class, Resource.class, MysqlDataSource.class);
        var builder = ChildJvm.command(classPath, IdProcess.class, List.of(store.url(), store.username(), node));
        if (clockFile != null) {
            // The launcher preloads the library, whose FAKETIME variable would win over the file.
            builder.command()
                    .addAll(
                            0,
                            List.of(
                                    Programs.require("faketime").toString(),
                                    "-m",
                                    "-f",
                                    "+0",
                                    "env",
                                    "-u",
                                    "FAKETIME"));
            builder.environment()
                    .putAll(Map.of(
                            "FAKETIME_TIMESTAMP_FILE", clockFile.toString(),
                            "FAKETIME_NO_CACHE", "1",
                            "DONT_FAKE_MONOTONIC", "1",
                            "FAKETIME_FORCE_MONOTONIC_FIX", "0"));
        }
        builder.environment().put("DB_PASSWORD", store.password());
        return new ChildJvm(builder.redirectError(ProcessBuilder.Redirect.INHERIT));
    }

    private static void setClock(Path clockFile, long offsetMillis) throws IOException {
        String seconds = (offsetMillis < 0 ? "" : "+") + BigDecimal.valueOf(offsetMillis, 3);
        Files.move(
                Files.writeString(clockFile.resolveSibling("next"), seconds),
                clockFile,
                StandardCopyOption.ATOMIC_MOVE);
    }

    private static List<Long> ids(String line) {
        assertThat(line).doesNotContain("Exception");
        return Arrays.stream(line.split(" ")).map(Long::valueOf).toList();
    }
}
