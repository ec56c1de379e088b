package dev.snowshard.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The {@code mysqld} on the PATH, on a loopback port and a folder of its own. It stops with the JVM at the latest. */
public final class MySqlProcess implements AutoCloseable {
    private final Path program;
    private final ServerFolder folder;
    private final List<String> options;

    /** Starts a new server. Without {@code mysqld} the calling test is skipped, or fails under {@code CI=true}. */
    public MySqlProcess(List<String> options) {
        this(
                Programs.find("mysqld")
                        .orElseThrow(() ->
                                Programs.missing("This test needs mysqld on the PATH (most can use Docker instead)")),
                options);
    }

    /** Starts a new server of another version. */
    public MySqlProcess(Path program, List<String> options) {
        try {
            // The server looks for its components beside the path that it was started by.
            this.program = program.toRealPath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        this.options = options;
        folder = ServerFolder.create("mysql");
        folder.run(command("--initialize-insecure"));
        start();
    }

    /** The root account, with no database selected. */
    public Database root() {
        return new Database("jdbc:mysql://127.0.0.1:" + folder.port() + "/", "root", "");
    }

    public Database createDatabase(String name) {
        root().execute("create database " + name);
        return new Database(root().url() + name, "root", "");
    }

    /** As {@code kill -9} does. */
    public void kill() {
        folder.kill();
    }

    public void start() {
        folder.serve(
                command(
                        "--bind-address=127.0.0.1",
                        "--port=" + folder.port(),
                        "--socket=" + folder.path().resolve("socket")),
                root()::connect);
    }

    private List<String> command(String... own) {
        List<String> command = new ArrayList<>(List.of(
                program.toString(),
                "--no-defaults",
                // A server that starts deletes other servers' temporary tables from a shared folder.
                "--tmpdir=" + folder.path(),
                "--datadir=" + folder.path().resolve("data")));
        if (ServerFolder.AS_ROOT) {
            command.add("--user=root");
        }
        command.addAll(options);
        command.addAll(List.of(own));
        return command;
    }

    @Override
    public void close() {
        folder.close();
    }
}
