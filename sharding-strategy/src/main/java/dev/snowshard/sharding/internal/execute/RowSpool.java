package dev.snowshard.sharding.internal.execute;

import static java.util.Objects.requireNonNull;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A queue of rows as the server sent them: the first in memory, the rest in a temporary file. It is filled, then emptied. */
final class RowSpool implements AutoCloseable {

    private static final int BUFFER_BYTES = 1 << 16;
    private static final int BYTES_FOR_AN_ARRAY = 24;
    private static final int NULL = -1;

    private final Queue<byte[][]> inMemory = new ArrayDeque<>();
    private long memoryLeft;
    private long inFile;
    private @Nullable FileChannel file;
    private @Nullable DataOutputStream out;
    private @Nullable DataInputStream in;

    RowSpool(long memoryBytes) {
        memoryLeft = memoryBytes;
    }

    boolean isEmpty() {
        return inMemory.isEmpty() && inFile == 0;
    }

    /** Takes the row that the result is on. */
    void add(ResultSet row, int columns) throws SQLException {
        byte[][] values = new byte[columns][];
        for (int i = 0; i < columns; i++) {
            values[i] = row.getBytes(i + 1);
            memoryLeft -= BYTES_FOR_AN_ARRAY + (values[i] == null ? 0 : values[i].length);
        }
        if (memoryLeft >= 0) {
            inMemory.add(values);
            return;
        }
        try {
            DataOutputStream to = out != null ? out : openFile();
            for (byte[] value : values) {
                to.writeInt(value == null ? NULL : value.length);
                if (value != null) {
                    to.write(value);
                }
            }
            inFile++;
        } catch (IOException e) {
            throw failed(e);
        }
    }

    byte[][] remove(int columns) throws SQLException {
        if (!inMemory.isEmpty()) {
            return inMemory.remove();
        }
        try {
            DataInputStream from = in != null ? in : rewind();
            byte[][] values = new byte[columns][];
            for (int i = 0; i < columns; i++) {
                int length = from.readInt();
                if (length != NULL) {
                    values[i] = new byte[length];
                    from.readFully(values[i]);
                }
            }
            inFile--;
            return values;
        } catch (IOException e) {
            throw failed(e);
        }
    }

    // Only its owner can read it, and on Linux it has no name from here on, so a crash leaves nothing behind.
    private DataOutputStream openFile() throws IOException {
        file = FileChannel.open(
                Files.createTempFile("snowshard", ".rows"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES));
        return out;
    }

    private DataInputStream rewind() throws IOException {
        requireNonNull(out).flush();
        in = new DataInputStream(new BufferedInputStream(
                Channels.newInputStream(requireNonNull(file).position(0)), BUFFER_BYTES));
        return in;
    }

    private static SQLException failed(IOException e) {
        return new SQLException(
                "A large result from several shards could not be kept in %s: %s. Make room there, point java.io.tmpdir elsewhere, or read the rows in pages."
                        .formatted(System.getProperty("java.io.tmpdir"), e),
                "HY000");
    }

    @Override
    public void close() throws SQLException {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw failed(e);
        }
    }
}
