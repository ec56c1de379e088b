package dev.snowshard.boot.internal.publicid;

import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.id.PublicId;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.json.JsonTest;
import org.springframework.context.annotation.Configuration;
import tools.jackson.databind.json.JsonMapper;

@JsonTest(properties = {"snowshard.public-id.secret=an example, not a secret", "spring.main.banner-mode=off"})
class JsonSliceTest {
    @Configuration(proxyBeanMethods = false)
    static class Application {}

    record View(@PublicId("post") long id) {}

    @Test
    void theSliceWritesTokensAsTheApplicationDoes(@Autowired JsonMapper json) {
        assertThat(json.writeValueAsString(new View(1))).isEqualTo("{\"id\":\"_WVpPoe-pztI9s8IvRGBUw\"}");
    }
}
