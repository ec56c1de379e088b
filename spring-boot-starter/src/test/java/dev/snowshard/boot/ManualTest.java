package dev.snowshard.boot;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.snowshard.boot.forum.Board;
import dev.snowshard.boot.forum.Category;
import dev.snowshard.boot.forum.Comment;
import dev.snowshard.boot.forum.Member;
import dev.snowshard.boot.forum.Post;
import dev.snowshard.boot.internal.settings.Settings;
import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.Running;
import dev.snowshard.testing.Engine;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.mock.env.MockEnvironment;

/** The code, the settings and the links in the README and the manual. */
class ManualTest {
    private static final String IMPORTS = Stream.of(
                    "java.util",
                    "java.time",
                    "java.nio.charset",
                    "jakarta.persistence",
                    "dev.snowshard.id",
                    "dev.snowshard.sharding",
                    "dev.snowshard.boot.forum",
                    "dev.snowshard.boot.latest",
                    "org.springframework.web.bind.annotation")
            .map(name -> "import " + name + ".*;")
            .collect(joining("\n"));

    /** What the examples take to be at hand. */
    private static final String CONTEXT = """
            interface Posts { List<Post> findByIdBetween(long first, long last); }
            javax.sql.DataSource dataSource; EntityManager entities; org.springframework.jdbc.core.JdbcTemplate jdbc;
            Shards shards; Resharding resharding; LatestRows latest; Posts posts; org.slf4j.Logger log;
            long id, memberId, newBoardId; Instant now; String secret;
            """;

    private static Stream<Path> pages() throws IOException {
        try (Stream<Path> manual = Files.list(Path.of("../docs"))) {
            return Stream.concat(
                    Stream.of(Path.of("../README.md")),
                    manual.filter(page -> page.toString().endsWith(".md")).sorted().toList().stream());
        }
    }

    private static List<String> blocks(String language) throws IOException {
        List<String> blocks = new ArrayList<>();
        for (Path page : pages().toList()) {
            Pattern.compile("(?s)```" + language + "\n(.*?)```")
                    .matcher(Files.readString(page))
                    .results()
                    .forEach(block -> blocks.add(block.group(1)));
        }
        return blocks;
    }

    @Test
    void everyJavaExampleCompiles(@TempDir Path folder) throws IOException {
        List<String> arguments = new ArrayList<>(
                List.of("-proc:none", "-d", folder.toString(), "-cp", System.getProperty("java.class.path")));
        List<String> examples = blocks("java");
        for (int i = 0; i < examples.size(); i++) {
            Map<Boolean, String> lines = examples.get(i)
                    .lines()
                    .collect(Collectors.partitioningBy(line -> line.startsWith("import "), joining("\n")));
            String code = lines.get(false).replace("{ ... }", "{ return null; }");
            boolean declares =
                    Pattern.compile("(?m)^(@|class |record )").matcher(code).find();
            String source = "%s%n%s%nclass Example%d {%n%s%n%s%n}"
                    .formatted(lines.get(true), IMPORTS, i, CONTEXT, declares ? code : "void run() {\n" + code + "\n}");
            arguments.add(Files.writeString(folder.resolve("Example" + i + ".java"), source)
                    .toString());
        }
        var errors = new ByteArrayOutputStream();

        int result = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments.toArray(String[]::new));

        assertThat(result).as(errors.toString(StandardCharsets.UTF_8)).isZero();
        assertThat(examples).hasSizeGreaterThan(8);
    }

    @Test
    void everyYamlExampleBinds() throws IOException {
        List<String> examples = blocks("yaml").stream()
                .filter(yaml -> yaml.contains("snowshard"))
                .toList();
        for (String yaml : examples) {
            var environment = new MockEnvironment();
            environment.getPropertySources().addLast(load(yaml));
            SnowshardProperties properties = Settings.read(environment);

            assertThat(Settings.rules(properties).size()
                            + (properties.publicId().secret() == null ? 0 : 1))
                    .as(yaml)
                    .isPositive();
        }
        assertThat(examples).hasSizeGreaterThan(3);
    }

    @Test
    void theReadmesYamlStartsWithOneSummaryAndNoWarning() throws IOException {
        App app = App.sharded(Engine.MYSQL, 2)
                .entities(Member.class, Board.class, Post.class, Comment.class, Category.class)
                .set("snowshard.cross-shard-foreign-keys", "omit");
        String yaml = blocks("yaml")
                .get(0)
                .replace("username: forum", "username: " + app.shard("s0").username());
        for (int i = 0; i < 2; i++) {
            yaml = yaml.replace(
                    "jdbc:mysql://db" + i + "/forum", app.shard("s" + i).url());
        }
        app.unset("snowshard.shards")
                .set("DB_PASSWORD", app.shard("s0").password())
                .environment()
                .getPropertySources()
                .addLast(load(yaml));
        var log = new ListAppender<ILoggingEvent>();
        log.start();
        var root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
        var own = (Logger) LoggerFactory.getLogger("dev.snowshard");
        app.set("logging.level.dev.snowshard", "info")
                .set("spring.jpa.open-in-view", "false")
                .with(Listening.class);
        Listening.attach = () -> root.addAppender(log);

        try (Running running = app.start()) {
            assertThat(running.shards().reachedBy(() -> running.save(new Post(1L, "First"))))
                    .hasSize(1);
        } finally {
            root.detachAppender(log);
            own.setLevel(null);
        }

        assertThat(log.list)
                .filteredOn(event -> event.getLevel().isGreaterOrEqual(Level.WARN))
                .isEmpty();
        assertThat(log.list)
                .extracting(ILoggingEvent::getFormattedMessage)
                .hasSize(2)
                .anyMatch(line -> line.startsWith("Snowshard is open: slots by shard [s0=120, s1=120]"));
    }

    /** Boot may reset the logging when it starts, so the appender is added after that. */
    static class Listening implements org.springframework.beans.factory.config.BeanFactoryPostProcessor {
        static Runnable attach;

        @Override
        public void postProcessBeanFactory(
                org.springframework.beans.factory.config.ConfigurableListableBeanFactory beans) {
            attach.run();
        }
    }

    @Test
    void everyLinkLeadsToAPageAndAHeading() throws IOException {
        for (Path page : pages().toList()) {
            Matcher link =
                    Pattern.compile("]\\((?!https?:)([^)#]*)#?([^)]*)\\)").matcher(Files.readString(page));
            while (link.find()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as(page.toString()).exists();
                if (!link.group(2).isEmpty()) {
                    assertThat(Files.readAllLines(target).stream()
                                    .filter(line -> line.startsWith("#"))
                                    .map(line -> line.toLowerCase(Locale.ROOT)
                                            .replaceAll("[^\\w -]", "")
                                            .strip()
                                            .replace(' ', '-')))
                            .as(page + " to " + target)
                            .contains(link.group(2));
                }
            }
        }
    }

    private static PropertySource<?> load(String yaml) throws IOException {
        return new YamlPropertySourceLoader()
                .load("example", new ByteArrayResource(yaml.getBytes(StandardCharsets.UTF_8)))
                .get(0);
    }
}
