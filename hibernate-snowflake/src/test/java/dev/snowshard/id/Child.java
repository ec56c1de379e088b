package dev.snowshard.id;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import com.mysql.cj.jdbc.MysqlDataSource;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Programs;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.crac.Resource;

/** The test's end of an {@link IdProcess}. */
record Child(Process process) {

    /** Given a clock file, the process runs under faketime, which reads its offset there. */
    static Child start(Database store, String node, Path clockFile) throws Exception {
        List<String> command = new ArrayList<>();
        var builder = new ProcessBuilder(command);
        if (clockFile != null) {
            // The launcher preloads the library, whose FAKETIME variable would win over the file.
            command.addAll(List.of(Programs.require("faketime").toString(), "-m", "-f", "+0", "env", "-u", "FAKETIME"));
            builder.environment()
                    .putAll(Map.of(
                            "FAKETIME_TIMESTAMP_FILE", clockFile.toString(),
                            "FAKETIME_NO_CACHE", "1",
                            "DONT_FAKE_MONOTONIC", "1",
                            "FAKETIME_FORCE_MONOTONIC_FIX", "0"));
        }
        command.addAll(java(IdProcess.class));
        command.addAll(List.of(store.url(), store.username(), node));
        builder.environment().put("DB_PASSWORD", store.password());
        return new Child(builder.redirectError(ProcessBuilder.Redirect.INHERIT).start());
    }

    static List<String> java(Class<?> main) throws URISyntaxException {
        List<String> classPath = new ArrayList<>();
        for (Class<?> type : List.of(main, IdGenerator.class, Resource.class, MysqlDataSource.class)) {
            var location = type.getProtectionDomain().getCodeSource().getLocation();
            classPath.add(Path.of(location.toURI()).toString());
        }
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx192m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                String.join(File.pathSeparator, classPath),
                main.getName());
    }

    static void setClock(Path clockFile, long offsetMillis) throws IOException {
        String seconds = (offsetMillis < 0 ? "" : "+") + BigDecimal.valueOf(offsetMillis, 3);
        Files.move(Files.writeString(clockFile.resolveSibling("next"), seconds), clockFile, ATOMIC_MOVE);
    }

    void send(String command) throws IOException {
        process.getOutputStream().write((command + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    String ask(String command) throws IOException {
        send(command);
        return process.inputReader(UTF_8).readLine();
    }

    long number(String command) throws IOException {
        return Long.parseLong(ask(command));
    }

    List<Long> ids(String command) throws IOException {
        send(command);
        return ids();
    }

    List<Long> ids() throws IOException {
        String line = process.inputReader(UTF_8).readLine();
        assertThat(line).doesNotContain("Exception");
        return Arrays.stream(line.split(" ")).map(Long::valueOf).toList();
    }

    void signal(String name) throws Exception {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** As {@code kill -9} does. */
    void kill() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }

    void stop() throws Exception {
        process.getOutputStream().close();
        assertThat(process.waitFor()).isZero();
    }
}
