package dev.snowshard.boot.internal.publicid;

import dev.snowshard.id.PublicId;
import dev.snowshard.id.PublicIdCodec;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.util.ConcurrentReferenceHashMap;
import org.springframework.util.ObjectUtils;

/**
 * Decodes tokens before Spring MVC converts a request's text. A Converter or Formatter would not do: when one fails,
 * Spring falls back on its own parser of longs, and so lets a raw id in.
 */
final class TokenConversion implements ConversionService {
    private final ConversionService standard;
    private final ConfiguredCodecs tokens;
    private final Map<MethodParameter, Optional<IdLocation>> parameters = new ConcurrentReferenceHashMap<>();

    TokenConversion(ConversionService standard, ConfiguredCodecs tokens) {
        this.standard = standard;
        this.tokens = tokens;
    }

    @Override
    public boolean canConvert(@Nullable Class<?> from, Class<?> to) {
        return standard.canConvert(from, to);
    }

    @Override
    public boolean canConvert(@Nullable TypeDescriptor from, TypeDescriptor to) {
        return standard.canConvert(from, to);
    }

    @Override
    public <T> @Nullable T convert(@Nullable Object value, Class<T> to) {
        return standard.convert(value, to);
    }

    @Override
    public @Nullable Object convert(@Nullable Object value, @Nullable TypeDescriptor from, TypeDescriptor to) {
        // A form that is shown again.
        if (value instanceof Long id && from != null && to.getType() == String.class) {
            if (markOf(from) instanceof IdLocation.Id location) {
                return tokens.codec(location).encode(id);
            }
        } else if ((value instanceof String || value instanceof String[] || value instanceof Iterable)
                && markOf(to) instanceof IdLocation.Id location) {
            Object ids = decode(value, to, tokens.codec(location));
            return standard.convert(ids, TypeDescriptor.forObject(ids), to);
        }
        return standard.convert(value, from, to);
    }

    private @Nullable Object decode(Object value, TypeDescriptor to, PublicIdCodec codec) {
        Object[] texts = value instanceof String text ? new Object[] {text} : standard.convert(value, Object[].class);
        if ("".equals(value) && to.getType() == Long.class && isOfForm(to)) {
            return null; // A browser sends the fields that were left empty too.
        }
        boolean several = holdsSeveral(to);
        Long[] ids = Stream.of(ObjectUtils.toObjectArray(texts))
                .map(Object::toString)
                .flatMap(text -> several ? Stream.of(text.split(",", -1)) : Stream.of(text))
                .map(codec::decode)
                .toArray(Long[]::new);
        return several || ids.length != 1 ? ids : ids[0];
    }

    private static boolean holdsSeveral(TypeDescriptor type) {
        Class<?> inner = type.getType() == Optional.class
                ? type.getResolvableType().getGeneric(0).toClass()
                : type.getType();
        return inner != long.class && inner != Long.class;
    }

    private static boolean isOfForm(TypeDescriptor type) {
        return !(type.getSource() instanceof MethodParameter parameter)
                || !ControllerCheck.isHandler(parameter.getExecutable());
    }

    private @Nullable IdLocation markOf(TypeDescriptor type) {
        IdLocation location = null;
        if (type.getSource() instanceof MethodParameter parameter) {
            location = parameters
                    .computeIfAbsent(parameter, key -> Optional.ofNullable(markOf(key)))
                    .orElse(null);
        } else if (type.getSource() instanceof Field field) {
            location = PropertyIdLocations.of(field.getDeclaringClass()).property(field.getName());
        }
        PublicId declared = type.getAnnotation(PublicId.class);
        return location == null && declared != null ? new IdLocation.Id(declared.value(), type.toString()) : location;
    }

    private static @Nullable IdLocation markOf(MethodParameter parameter) {
        if (parameter.getExecutable() instanceof Constructor<?>) {
            return PropertyIdLocations.of(parameter.getContainingClass())
                    .property(parameter.getParameter().getName());
        }
        Method method = (Method) parameter.getExecutable();
        return ControllerCheck.isHandler(method)
                ? PropertyIdLocations.of(parameter)
                : PropertyIdLocations.of(parameter.getContainingClass()).property(PropertyIdLocations.nameOf(method));
    }
}
