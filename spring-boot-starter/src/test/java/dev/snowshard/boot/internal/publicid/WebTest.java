package dev.snowshard.boot.internal.publicid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.web.servlet.mvc.method.annotation.MvcUriComponentsBuilder.fromMethodName;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.snowshard.boot.internal.publicid.scanned.Site;
import dev.snowshard.id.PublicId;
import dev.snowshard.id.PublicIds;
import dev.snowshard.id.SnowflakeId;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.validation.BindingResult;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A web application with no database at all, over HTTP. */
class WebTest {
    private static final long ID = 1349625084474417153L;
    private static final String SECRET = "0123456789abcdef".repeat(4);
    private static final String OLD_SECRET = "an example, not a secret";
    private static final String POST = PublicIds.keyed(SECRET).codec("post").encode(ID);
    private static final String MEMBER = PublicIds.keyed(SECRET).codec("member").encode(ID);
    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static ConfigurableApplicationContext application;

    record View(
            @PublicId("post") long id,
            long count,
            @JsonProperty("liked_by") List<@PublicId("member") Long> likedBy,
            List<Long> scores,
            Map<String, @PublicId("post") Long> links,
            @SnowflakeId Long plain) {}

    record Filter(@PublicId("member") Long author, Long least) {}

    public static class Form {
        @PublicId("member")
        private Long author;

        public Long getAuthor() {
            return author;
        }

        public void setAuthor(Long author) {
            this.author = author;
        }
    }

    interface Contract {
        @GetMapping("/inherited")
        String inherited(@RequestParam List<@PublicId("post") Long> id);
    }

    @RestController
    public static class Api implements Contract {
        @GetMapping("/posts/{id}")
        public View post(@PathVariable @PublicId("post") long id) {
            return new View(id, 7, List.of(id), List.of(7L), Map.of("self", id), id);
        }

        @PostMapping("/posts")
        String save(@RequestBody View view) {
            return view.id() + " " + view.likedBy() + " " + view.plain();
        }

        @GetMapping("/one")
        String one(@RequestParam @PublicId("post") Long id) {
            return id.toString();
        }

        @GetMapping("/optional")
        String optional(@RequestParam Optional<@PublicId("post") Long> id) {
            return id.toString();
        }

        @GetMapping("/list")
        public String list(@RequestParam List<@PublicId("post") Long> id) {
            return id.toString();
        }

        @GetMapping("/array")
        String array(@RequestParam @PublicId("post") long[] id, @RequestParam(defaultValue = "1") long page) {
            return Arrays.toString(id) + page;
        }

        @Override
        public String inherited(List<Long> id) {
            return id.toString();
        }

        @GetMapping("/filter")
        String filter(@ParameterObject Filter filter) {
            return filter.author() + " " + filter.least();
        }

        @GetMapping("/form")
        String form(Form form, BindingResult result) {
            return result.hasErrors() ? "errors" : form.getAuthor() + " " + result.getFieldValue("author");
        }

        @GetMapping("/links")
        String links() {
            return fromMethodName(Api.class, "post", ID).build().getPath() + " "
                    + fromMethodName(Api.class, "list", List.of(ID, ID)).build().getQuery();
        }
    }

    @BeforeAll
    static void start() {
        application = SpringApplication.run(new Class<?>[] {Site.class, Api.class}, new String[] {
            "--server.address=127.0.0.1",
            "--server.port=0",
            "--spring.main.banner-mode=off",
            "--snowshard.public-id.secret=" + SECRET,
            "--snowshard.public-id.previous-secrets[0]=" + OLD_SECRET
        });
    }

    @AfterAll
    static void stop() {
        application.close();
    }

    @Test
    void whatGoesOutComesBackAsTheSameIds() throws Exception {
        String body = get("/posts/" + POST).body();
        JsonNode view = JsonMapper.shared().readTree(body);
        assertThat(view.get("id").stringValue()).isEqualTo(POST);
        assertThat(view.at("/liked_by/0").stringValue()).isEqualTo(MEMBER);
        assertThat(view.get("plain").stringValue()).isEqualTo("" + ID);
        assertThat(view.get("count").isNumber()).isTrue();
        assertThat(post(body).body()).isEqualTo(ID + " [" + ID + "] " + ID);
    }

    @Test
    void parametersAndFormsTakeTokens() throws Exception {
        String two = List.of(ID, ID).toString();
        assertThat(get("/one?id=" + POST).body()).isEqualTo("" + ID);
        assertThat(get("/optional?id=" + POST).body()).isEqualTo("Optional[" + ID + "]");
        assertThat(get("/optional").body()).isEqualTo("Optional.empty");
        assertThat(get("/list?id=" + POST + "&id=" + POST).body()).isEqualTo(two);
        assertThat(get("/inherited?id=" + POST + "," + POST).body()).isEqualTo(two);
        assertThat(get("/array?page=3&id=" + POST + "," + POST).body()).isEqualTo(two + 3);
        assertThat(get("/filter?least=7&author=" + MEMBER).body()).isEqualTo(ID + " 7");
        assertThat(get("/filter?author=").body()).isEqualTo("null null");
        assertThat(get("/form?author=" + MEMBER).body()).isEqualTo(ID + " " + MEMBER);
    }

    @Test
    void anyOtherTextIsABadRequest() throws Exception {
        String changed = (POST.startsWith("a") ? "b" : "a") + POST.substring(1);
        for (String text : List.of(
                "", "A", "test.txt", "[]", "7", "0x7", "" + ID, MEMBER, POST + "A", POST.substring(1), changed)) {
            String encoded = URLEncoder.encode(text, StandardCharsets.UTF_8);
            for (String route : List.of("/one", "/optional", "/list", "/array", "/inherited")) {
                assertThat(get(route + "?id=" + encoded).statusCode())
                        .as(route + " " + text)
                        .isEqualTo(400);
            }
            assertThat(get("/posts/" + encoded).statusCode()).isEqualTo(text.isEmpty() ? 404 : 400);
            assertThat(post("{\"count\":1,\"id\":\"" + text + "\"}").statusCode())
                    .isEqualTo(400);
        }
        assertThat(get("/posts/" + "a".repeat(4_000)).statusCode()).isEqualTo(400);
        assertThat(post("{\"count\":1,\"id\":\"" + "a".repeat(10_000) + "\"}").statusCode())
                .isEqualTo(400);
        assertThat(get("/list?id=" + POST + "&id=7").statusCode()).isEqualTo(400);
        assertThat(get("/filter?author=7").statusCode()).isEqualTo(400);
        assertThat(get("/form?author=7").body()).isEqualTo("errors");
    }

    @Test
    void anOldLinkOpensAndShowsTheNewToken() throws Exception {
        String old = PublicIds.keyed(OLD_SECRET).codec("post").encode(ID);
        assertThat(get("/posts/" + old).body()).contains(POST).doesNotContain(old);
    }

    @Test
    void linksToControllerMethodsHoldTokens() throws Exception {
        assertThat(get("/links").body()).isEqualTo("/posts/" + POST + " id=" + POST + "," + POST);
    }

    @Test
    void aClientThatAsksForYamlGetsTokensToo() throws Exception {
        assertThat(send(request("/posts/" + POST).header("Accept", "application/yaml"))
                        .body())
                .contains("id: \"" + POST, MEMBER);
    }

    @Test
    void openApiSaysStringForIdsOnly() throws Exception {
        JsonNode api = JsonMapper.shared().readTree(get("/v3/api-docs").body());
        String view = "/components/schemas/View/properties/";
        for (String path : List.of(
                view + "id",
                view + "plain",
                view + "liked_by/items",
                view + "links/additionalProperties",
                "/paths/~1posts~1{id}/get/parameters/0/schema",
                "/paths/~1optional/get/parameters/0/schema",
                "/paths/~1list/get/parameters/0/schema/items",
                "/paths/~1inherited/get/parameters/0/schema/items",
                "/paths/~1array/get/parameters/0/schema/items",
                "/paths/~1filter/get/parameters/0/schema")) {
            assertThat(api.at(path).toString()).as(path).isEqualTo("{\"type\":\"string\"}");
        }
        for (String path : List.of(
                view + "count",
                view + "scores/items",
                "/paths/~1array/get/parameters/1/schema",
                "/paths/~1filter/get/parameters/1/schema")) {
            assertThat(api.at(path + "/type").asString()).as(path).isEqualTo("integer");
        }
    }

    private static HttpResponse<String> get(String path) throws Exception {
        return send(request(path));
    }

    private static HttpResponse<String> post(String body) throws Exception {
        return send(request("/posts")
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    private static HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(
                URI.create("http://127.0.0.1:" + application.getEnvironment().getProperty("local.server.port") + path));
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
