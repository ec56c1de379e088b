package dev.snowshard.id;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.mysql.cj.jdbc.MysqlDataSource;
import dev.snowshard.testing.ChildJvm;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.crac.Resource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class VirtualThreadsTest {

    /** Runs in a JVM of its own, where no other test can pin, and prints what its flight recorder saw. */
    static final class Recorder {
        public static void main(String[] arguments) throws Exception {
            Path folder = Path.of(arguments[0]);
            IdLayout narrow = IdLayout.parse("41/10/2", null);
            // Once on this thread, because waiting for another to load a class pins too.
            try (IdGenerator first = IdGenerator.leasedFrom(folder.resolve("first"), narrow)) {
                first.next(4_100);
                first.nextInSlot(1, 2);
            }
            try (IdGenerator ids = IdGenerator.leasedFrom(folder.resolve("second"), narrow)) {
                Callable<Long> work = () -> ids.next() + ids.next(50)[0] + ids.nextInSlot(1, 2);
                System.out.println("control " + (pins(folder, Pinning::new, 1) > 0));
                System.out.println("pinned " + pins(folder, work, 100));
                System.out.println("waited " + (ids.status().waits() > 0));
            }
        }

        private static long pins(Path folder, Callable<?> work, int threads) throws Exception {
            try (var virtual = Executors.newVirtualThreadPerTaskExecutor();
                    var recording = new Recording()) {
                recording.enable("jdk.VirtualThreadPinned").withThreshold(Duration.ZERO);
                recording.start();
                for (Future<?> result : virtual.invokeAll(Collections.nCopies(threads, work))) {
                    result.get();
                }
                recording.stop();
                recording.dump(folder.resolve("pins.jfr"));
            }
            return RecordingFile.readAllEvents(folder.resolve("pins.jfr")).stream()
                    .filter(event -> event.getEventType().getName().equals("jdk.VirtualThreadPinned"))
                    .count();
        }
    }

    /** Parks in a class initializer, which pins. */
    static final class Pinning {
        static {
            LockSupport.parkNanos(5_000_000);
        }
    }

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void waitingForALeaseOrForTheClockPinsNoVirtualThread(@TempDir Path folder) throws Exception {
        String classPath =
                ChildJvm.classPathOf(Recorder.class, IdGenerator.class, Resource.class, MysqlDataSource.class);
        var command = ChildJvm.command(classPath, Recorder.class, List.of(folder.toString()));
        try (var child = new ChildJvm(command.redirectErrorStream(true))) {
            assertThat(child.process().inputReader(UTF_8).lines()).contains("control true", "pinned 0", "waited true");
        }
    }
}
