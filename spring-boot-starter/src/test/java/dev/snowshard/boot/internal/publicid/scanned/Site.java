package dev.snowshard.boot.internal.publicid.scanned;

import dev.snowshard.id.PublicId;
import java.util.List;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;

/** An application's root, in a package apart from the annotations that other tests misplace on purpose. */
@EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
public class Site {
    /** No controller leads here. */
    record Event(List<@PublicId("post") Long> posts) {}
}
