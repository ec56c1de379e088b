package dev.snowshard.boot.internal.publicid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIdentityInfo;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.annotation.ObjectIdGenerators;
import dev.snowshard.id.InvalidPublicIdException;
import dev.snowshard.id.PublicId;
import dev.snowshard.id.PublicIds;
import dev.snowshard.id.SnowflakeId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.ser.std.ToStringSerializer;

class JacksonTest {
    private static final long ID = 1349625084474417153L;
    private static final PublicIds IDS = PublicIds.keyed("an example, not a secret");
    private static final JsonMapper JSON = JsonMapper.builder()
            .addModule(new IdModule(new ConfiguredCodecs(IDS, IllegalStateException::new)))
            .build();

    record Post(@PublicId("post") long id, long count) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Containers(
            @PublicId("post") List<Long> outside,
            Set<@PublicId("post") Long> inside,
            @PublicId("post") long[] primitives,
            @PublicId("post") Long[][] grid,
            Optional<@PublicId("post") Long> present,
            @PublicId("post") Optional<Long> absent,
            List<Optional<SortedSet<@PublicId("post") Long>>> nested,
            Iterable<? extends @PublicId("post") Long> wild,
            Map<@PublicId("member") Long, Long> counts,
            Map<@PublicId("member") Long, List<@PublicId("post") Long>> both,
            @PublicId("post") Map<String, Long> byName,
            List<Long> plain) {
        Containers {
            Objects.requireNonNull(absent);
        }
    }

    @Test
    void idsAreTokensAtAnyDepthAndOtherLongsStayNumbers() {
        var value = new Containers(
                List.of(ID),
                Set.of(ID),
                new long[] {ID},
                new Long[][] {{ID, null}},
                Optional.of(ID),
                Optional.empty(),
                List.of(Optional.of(new TreeSet<>(Set.of(ID)))),
                List.of(ID),
                Map.of(ID, 7L),
                Map.of(ID, List.of(ID)),
                Map.of("a", ID),
                List.of(7L));
        assertBothWays(value, """
                {'outside':[P],'inside':[P],'primitives':[P],'grid':[[P,null]],'present':P,'absent':null,\
                'nested':[[P]],'wild':[P],'counts':{M:7},'both':{M:[P]},'byName':{'a':P},'plain':[7]}""");
        assertThat(JSON.readValue("{}", Containers.class).absent()).isEmpty();
    }

    static class Base {
        private List<@PublicId("post") Long> posts;

        public List<Long> getPosts() {
            return posts;
        }

        public void setPosts(List<Long> posts) {
            this.posts = posts;
        }
    }

    static class Bean extends Base {
        @PublicId("member")
        @JsonProperty("user_id")
        private Long member;

        public Optional<Long> getMember() {
            return Optional.ofNullable(member);
        }

        @Override
        public List<Long> getPosts() {
            return super.getPosts();
        }
    }

    interface Identified {
        @PublicId("post")
        long id();
    }

    record Inherits(long id) implements Identified {}

    @Test
    void aMarkOnAFieldOrInASupertypeHoldsForTheAccessors() {
        var bean = new Bean();
        bean.member = ID;
        bean.setPosts(List.of(ID));
        assertBothWays(bean, "{'posts':[P],'user_id':M}");
        assertBothWays(new Inherits(ID), "{'id':P}");
    }

    record Created(@PublicId("post") long id) {
        @JsonCreator
        static Created of(@JsonProperty("id") long value) {
            return new Created(value);
        }
    }

    @JsonDeserialize(builder = Built.Builder.class)
    record Built(@PublicId("post") long id) {
        static class Builder {
            private long id;

            Builder withId(long id) {
                this.id = id;
                return this;
            }

            Built build() {
                return new Built(id);
            }
        }
    }

    record Flat(@JsonUnwrapped(prefix = "post_") Post post) {}

    record Overridden(
            @PublicId("post") @JsonSerialize(using = ToStringSerializer.class)
            long id) {}

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    record Sparse(
            @PublicId("post") Queue<Long> ids,
            @PublicId("post") Optional<Long> id) {}

    @Test
    void jacksonsOwnAnnotationsKeepTheTokens() {
        assertBothWays(new Created(ID), "{'id':P}");
        assertBothWays(new Built(ID), "{'id':P}");
        assertBothWays(new Flat(new Post(ID, 7)), "{'post_id':P,'post_count':7}");
        assertBothWays(new Overridden(ID), "{'id':P}");
        assertThat(JSON.writeValueAsString(JSON.readValue("{\"ids\":[]}", Sparse.class)))
                .isEqualTo("{}");
    }

    @Test
    void anythingButTheTokenIsRefused() {
        for (String id : List.of("" + ID, "'" + ID + "'", "''", "M", "[P]", "{}", "true")) {
            assertThatThrownBy(() -> JSON.readValue(json("{'count':1,'id':" + id + "}"), Post.class))
                    .isInstanceOf(MismatchedInputException.class)
                    .hasCauseInstanceOf(InvalidPublicIdException.class)
                    .hasMessageNotContaining("" + ID);
        }
        for (String body : List.of("{'counts':{'7':1}}", "{'primitives':[null]}", "{'outside':P}", "{'both':[]}")) {
            assertThatThrownBy(() -> JSON.readValue(json(body), Containers.class))
                    .isInstanceOf(MismatchedInputException.class);
        }
    }

    record Broken() {
        public String getName() {
            return Optional.<String>empty().orElseThrow(() -> new IllegalStateException("broken"));
        }
    }

    record ByPost(Map<@PublicId("post") Long, Broken> byPost) {}

    @Test
    void anErrorUnderAMapKeyDoesNotShowTheId() {
        assertThatThrownBy(() -> JSON.writeValueAsString(new ByPost(Map.of(ID, new Broken()))))
                .hasMessageContaining("broken")
                .hasMessageNotContaining("" + ID);
    }

    record Keyed(Map<Post, Integer> byPost) {}

    record Wrapper(@JsonValue @PublicId("post") long id) {}

    record Referring(
            @JsonIdentityInfo(generator = ObjectIdGenerators.PropertyGenerator.class, property = "id")
            List<Post> posts) {}

    @Test
    void whatWouldWriteARawIdFails() {
        var post = new Post(ID, 7);
        assertThatThrownBy(() -> JSON.writeValueAsString(Map.of(post, 1))).hasMessageContaining("map's key");
        Map.of(
                        new Keyed(Map.of(post, 1)),
                        "map's key",
                        new Wrapper(ID),
                        "@JsonValue",
                        new Referring(List.of(post, post)),
                        "@JsonIdentityInfo")
                .forEach((value, cause) -> assertThatThrownBy(() -> JSON.writeValueAsString(value))
                        .hasMessageContaining(cause)
                        .hasMessageNotContaining("" + ID));
    }

    enum Colour {
        RED("red");

        Colour(@JsonProperty("label") @SuppressWarnings("UnusedVariable") String label) {}
    }

    @Test
    void classesWithHiddenConstructorParametersAreLeftAlone() {
        assertThat(JSON.writeValueAsString(Map.of(Colour.RED, Colour.RED))).isEqualTo(json("{'RED':'RED'}"));
    }

    static class Row {
        @SnowflakeId
        private Long id;

        public long count;

        @SnowflakeId
        @PublicId("post")
        public long hidden = ID;

        public Long getId() {
            return id;
        }
    }

    @Test
    void aSnowflakeIdIsADecimalStringAndIsReadFromEitherForm() {
        JsonMapper strict =
                JSON.rebuild().disable(MapperFeature.ALLOW_COERCION_OF_SCALARS).build();
        for (String id : List.of("" + ID, "'" + ID + "'")) {
            Row row = strict.readValue(json("{'count':7,'id':" + id + "}"), Row.class);
            assertBothWays(row, "{'count':7,'hidden':P,'id':'" + ID + "'}");
        }
        for (String id : List.of("1.3496250844744172E18", "'9223372036854775808'", "'x'")) {
            assertThatThrownBy(() -> JSON.readValue(json("{'id':" + id + "}"), Row.class))
                    .hasMessageContaining("An id is a whole number");
        }
    }

    private static void assertBothWays(Object value, String expected) {
        assertThat(JSON.readTree(JSON.writeValueAsString(value))).isEqualTo(JSON.readTree(json(expected)));
        assertThat(JSON.readValue(json(expected), value.getClass()))
                .usingRecursiveComparison()
                .isEqualTo(value);
    }

    /** P and M stand for the id's token as a post and as a member. */
    private static String json(String text) {
        return text.replace('\'', '"')
                .replaceAll("\\bP\\b", "\"%1\\$s\"")
                .replaceAll("\\bM\\b", "\"%2\\$s\"")
                .formatted(IDS.codec("post").encode(ID), IDS.codec("member").encode(ID));
    }
}
