package dev.snowshard.boot.internal.publicid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonIdentityInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.annotation.ObjectIdGenerators;
import dev.snowshard.boot.PublicIdAutoConfiguration;
import dev.snowshard.boot.internal.publicid.scanned.Site;
import dev.snowshard.id.PublicId;
import dev.snowshard.id.PublicIds;
import jakarta.xml.bind.annotation.XmlRootElement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.data.domain.Page;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.xml.Jaxb2RootElementHttpMessageConverter;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.support.ConfigurableWebBindingInitializer;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

@SuppressWarnings("SameNameButDifferent") // Each small controller has its own View.
class StartTest {
    private static final String SECRET = "an example, not a secret";
    private static final String PREFIX = "snowshard.public-id.";

    private final WebApplicationContextRunner bare =
            new WebApplicationContextRunner().withConfiguration(AutoConfigurations.of(PublicIdAutoConfiguration.class));
    private final WebApplicationContextRunner keyed = bare.withPropertyValues(PREFIX + "secret=" + SECRET);

    @XmlRootElement
    static class Inner {
        @PublicId("post")
        public long id;
    }

    record Outer(Map<String, Inner[]> inner) {}

    @Controller
    static class InResult {
        @GetMapping
        ResponseEntity<List<Outer>> get() {
            return ResponseEntity.ok(List.of());
        }
    }

    @Controller
    static class InParameter {
        @GetMapping
        void get(@RequestParam @PublicId("post") long id) {}
    }

    @Test
    void anyUseWithoutASecretIsRefused() {
        String cause = " has @PublicId, but snowshard.public-id.secret is not set";
        assertRefused(bare.withBean(InResult.class), "Inner.id" + cause);
        assertRefused(
                bare.withBean(InParameter.class).withPropertyValues(PREFIX + "secret= "), "InParameter.get" + cause);
        assertRefused(
                bare.withInitializer(context -> AutoConfigurationPackages.register(
                        (BeanDefinitionRegistry) context.getBeanFactory(), Site.class.getPackageName())),
                "Site$Event.posts" + cause);
    }

    @Test
    void noUseNeedsNoSecretAndNoLibraries() {
        bare.withClassLoader(
                        new FilteredClassLoader("tools.jackson", "org.springdoc", "org.springframework.web.servlet"))
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean("snowshardIdModule"));
    }

    @Test
    void theApplicationsOwnBeanNeedsNoSetting() {
        PublicIds own = PublicIds.keyed(SECRET);
        bare.withBean(PublicIds.class, () -> own)
                .withBean(InParameter.class)
                .run(context -> assertThat(context.getBean(PublicIds.class)).isSameAs(own));
    }

    @Test
    void settingsWorkAsPeopleTypeThem() {
        bare.withPropertyValues(PREFIX + "codec=HashIds", PREFIX + "minLength=16", PREFIX + "salts.Post=forum salt")
                .withBean(InParameter.class)
                .run(context -> assertThat(
                                context.getBean(PublicIds.class).codec("post").encode(42))
                        .isEqualTo("ZojAR4meXnMOd2qB"));
        String old = "the secret before that";
        var variables = new SystemEnvironmentPropertySource(
                "test-systemEnvironment",
                Map.of(
                        "SNOWSHARD_PUBLICID_SECRET",
                        SECRET + "\n",
                        "SNOWSHARD_PUBLICID_PREVIOUSSECRETS",
                        old + "1, " + old));
        bare.withInitializer(
                        context -> context.getEnvironment().getPropertySources().addFirst(variables))
                .run(context -> {
                    var posts = context.getBean(PublicIds.class).codec("post");
                    assertThat(posts.encode(1)).isEqualTo("_WVpPoe-pztI9s8IvRGBUw");
                    assertThat(posts.decode(PublicIds.keyed(old).codec("post").encode(7)))
                            .isEqualTo(7);
                });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            secret=hunter2 | fewer than 16 characters
            secret=${A_VARIABLE_THAT_IS_NOT_SET} | placeholder that has no value
            secert=hunter2 | There is no setting snowshard.public-id.secert
            codec=hashid | none of [keyed, hashids]
            min-length=8 | only the hashids codec has it
            salts.post=hunter2 | only the hashids codec has it
            codec=hashids;previous-secrets=hunter2 | only the keyed codec has it
            codec=hashids;min-length=-1 | from 0 to 255
            """)
    void aBadSettingIsNamed(String settings, String cause) {
        assertRefused(
                keyed.withPropertyValues(
                        Stream.of(settings.split(";", -1)).map(PREFIX::concat).toArray(String[]::new)),
                cause);
    }

    @Controller
    static class OnText {
        record View(@PublicId("post") String id) {}

        void use(View view) {}
    }

    @Controller
    static class InPage {
        record View(Page<@PublicId("post") Long> ids) {}

        void use(View view) {}
    }

    @Controller
    static class OnMap {
        record View(@PublicId("post") Map<Long, Long> scores) {}

        void use(View view) {}
    }

    @Controller
    static class OnSupertype {
        @SuppressWarnings("serial")
        static class Ids extends ArrayList<@PublicId("post") Long> {}

        void use(Ids ids) {}
    }

    @Controller
    static class OnJsonValue {
        record Id(@JsonValue @PublicId("post") long value) {}

        void use(Id id) {}
    }

    @Controller
    static class OnIdentity {
        @JsonIdentityInfo(generator = ObjectIdGenerators.PropertyGenerator.class, property = "id")
        record View(@PublicId("post") long id) {}

        void use(View view) {}
    }

    @Controller
    static class OnResult {
        @GetMapping
        List<@PublicId("post") Long> get() {
            return List.of();
        }
    }

    @Controller
    static class OnBody {
        @GetMapping
        void get(@RequestBody List<@PublicId("post") Long> ids) {}
    }

    @Controller
    static class OnParameterMap {
        @GetMapping
        void get(@RequestParam Map<String, @PublicId("post") Long> ids) {}
    }

    @Controller
    static class InFormList {
        record Form(@PublicId("post") List<Long> ids) {}

        @GetMapping
        void get(Form form) {}
    }

    @Controller
    static class BadName {
        @GetMapping
        void get(@RequestParam @PublicId("") long id) {}
    }

    static Stream<Arguments> misplaced() {
        return Stream.of(
                arguments(OnText.class, "View.id has @PublicId on or in java.lang.String"),
                arguments(InPage.class, "View.ids has @PublicId on or in org.springframework.data.domain.Page"),
                arguments(OnMap.class, "which side holds the ids"),
                arguments(OnSupertype.class, "in its class declaration"),
                arguments(OnJsonValue.class, "both @PublicId and @JsonValue"),
                arguments(OnIdentity.class, "@JsonIdentityInfo"),
                arguments(OnResult.class, "OnResult.get has @PublicId on a whole body"),
                arguments(OnBody.class, "OnBody.get has @PublicId on a whole body"),
                arguments(OnParameterMap.class, "Spring MVC cannot fill"),
                arguments(InFormList.class, "Form.ids has @PublicId and is bound from a form"),
                arguments(BadName.class, "'' cannot name a type"));
    }

    @ParameterizedTest
    @MethodSource("misplaced")
    void anAnnotationThatWouldBeIgnoredIsRefused(Class<?> controller, String cause) {
        assertRefused(keyed.withBean(controller), cause);
    }

    @Test
    void aConverterThatWouldWriteRawIdsIsRefused() {
        var adapter = new RequestMappingHandlerAdapter();
        adapter.setWebBindingInitializer(new ConfigurableWebBindingInitializer());
        adapter.setMessageConverters(List.of(new Jaxb2RootElementHttpMessageConverter()));
        assertRefused(
                keyed.withBean(InResult.class).withBean(RequestMappingHandlerAdapter.class, () -> adapter),
                "accepts application/xml would get its raw ids from Jaxb2RootElementHttpMessageConverter");
    }

    @Test
    void aParameterIsRefusedInWebFluxAndABodyIsNot() {
        ControllerCheck.checkReactive(InResult.class);
        assertThatThrownBy(() -> ControllerCheck.checkReactive(InParameter.class))
                .hasMessageContaining("only Spring MVC decodes");
    }

    private static void assertRefused(WebApplicationContextRunner runner, String cause) {
        runner.run(context -> {
            assertThat(context).hasFailed();
            assertThat(NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure()))
                    .hasMessageContaining(cause)
                    .hasMessageNotContaining("hunter2")
                    .hasMessageNotContaining(SECRET);
        });
    }
}
