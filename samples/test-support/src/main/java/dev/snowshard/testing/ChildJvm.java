package dev.snowshard.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A test class's main method in a process of its own, which can be killed and frozen. */
public final class ChildJvm implements AutoCloseable {
    private final Process process;

    /** Starts it with the test's class path, and discards its errors. */
    public ChildJvm(Class<?> main, List<String> arguments) {
        this(command(System.getProperty("java.class.path"), main, arguments)
                .redirectError(ProcessBuilder.Redirect.DISCARD));
    }

    /** Starts a {@link #command} that the test has adjusted. */
    public ChildJvm(ProcessBuilder command) {
        process = start(command);
    }

    /** The command for a JVM that is small and quick to start. */
    public static ProcessBuilder command(String classPath, Class<?> main, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx256m",
                "-cp",
                classPath,
                main.getName()));
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }

    /** Only the jars and folders of these classes, which shows that the child needs no others. */
    public static String classPathOf(Class<?>... types) {
        return String.join(
                File.pathSeparator, Stream.of(types).map(ChildJvm::location).toList());
    }

    public Process process() {
        return process;
    }

    /** False if it is dead. */
    public boolean send(String line) {
        try {
            process.getOutputStream().write((line + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
            return true;
        } catch (IOException dead) {
            return false;
        }
    }

    /** Sends a line and gives the next one that it prints, or null if it is dead. */
    public @Nullable String ask(String line) {
        return send(line) ? readLine() : null;
    }

    public @Nullable String readLine() {
        try {
            return process.inputReader(UTF_8).readLine();
        } catch (IOException dead) {
            return null;
        }
    }

    public boolean alive() {
        return process.isAlive();
    }

    /** False if it could not be sent, as to a dead process. */
    public boolean signal(String name) {
        var kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid());
        return start(kill).onExit().join().exitValue() == 0;
    }

    /** Ends its input, waits for it to leave by itself, and gives its exit code. */
    public int finish() throws IOException, InterruptedException {
        process.getOutputStream().close();
        return process.waitFor();
    }

    /** As {@code kill -9} does. Under a launcher such as faketime, the JVM is a descendant. */
    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }

    private static Process start(ProcessBuilder command) {
        try {
            return command.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String location(Class<?> type) {
        try {
            return Path.of(type.getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .toString();
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
