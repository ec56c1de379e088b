package dev.snowshard.boot.internal.publicid;

import dev.snowshard.id.PublicIdCodec;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.convert.ConversionService;
import org.springframework.util.ObjectUtils;
import org.springframework.web.method.support.CompositeUriComponentsContributor;
import org.springframework.web.util.UriComponentsBuilder;

/** Makes {@code MvcUriComponentsBuilder} put tokens into the links that it builds from controller methods. */
final class TokenLinks extends CompositeUriComponentsContributor {
    private final CompositeUriComponentsContributor standard;
    private final ConfiguredCodecs tokens;

    TokenLinks(CompositeUriComponentsContributor standard, ConfiguredCodecs tokens) {
        super(standard);
        this.standard = standard;
        this.tokens = tokens;
    }

    @Override
    public void contributeMethodArgument(
            MethodParameter parameter,
            Object value,
            UriComponentsBuilder builder,
            Map<String, Object> variables,
            ConversionService conversion) {
        standard.contributeMethodArgument(parameter, shown(parameter, value), builder, variables, conversion);
    }

    @Override
    public void contributeMethodArgument(
            MethodParameter parameter, Object value, UriComponentsBuilder builder, Map<String, Object> variables) {
        standard.contributeMethodArgument(parameter, shown(parameter, value), builder, variables);
    }

    @SuppressWarnings("NullAway") // Spring passes and takes null for an argument that is left out.
    private Object shown(MethodParameter parameter, @Nullable Object argument) {
        if (!(PropertyIdLocations.of(parameter) instanceof IdLocation.Id location)) {
            return argument;
        }
        PublicIdCodec codec = tokens.codec(location);
        String text = ids(ObjectUtils.unwrapOptional(argument))
                .map(id -> codec.encode(((Number) id).longValue()))
                .collect(Collectors.joining(","));
        return text.isEmpty() ? null : text;
    }

    private static Stream<?> ids(@Nullable Object value) {
        if (value instanceof Collection<?> several) {
            return several.stream();
        }
        return ObjectUtils.isArray(value) ? Stream.of(ObjectUtils.toObjectArray(value)) : Stream.ofNullable(value);
    }
}
