package dev.snowshard.boot.internal.publicid;

import dev.snowshard.sharding.refusal.StartRefusedException;
import java.util.List;
import java.util.Set;
import org.springframework.context.ApplicationContext;
import org.springframework.http.MediaType;
import org.springframework.http.converter.AbstractJacksonHttpMessageConverter;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.util.ClassUtils;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;
import tools.jackson.databind.ObjectMapper;

/**
 * A client picks the converter with its Accept header, and Spring adds one for each format on the class path: springdoc
 * alone brings YAML. So every one of them must know public ids.
 */
final class MessageConverters {
    private static final boolean JACKSON =
            ClassUtils.isPresent("tools.jackson.databind.ObjectMapper", MessageConverters.class.getClassLoader());

    private MessageConverters() {}

    static void cover(ApplicationContext context, Set<Class<?>> owners, ConfiguredCodecs tokens) {
        for (var adapter :
                context.getBeansOfType(RequestMappingHandlerAdapter.class).values()) {
            List<HttpMessageConverter<?>> converters = adapter.getMessageConverters();
            for (HttpMessageConverter<?> converter : converters) {
                if (JACKSON && converter instanceof AbstractJacksonHttpMessageConverter<?> jackson) {
                    Jackson.addModule(jackson, tokens);
                } else if (converter.getClass().getName().startsWith("org.springframework.")) {
                    owners.forEach(owner -> refuseIfChosen(converter, owner, converters));
                }
            }
        }
    }

    private static void refuseIfChosen(
            HttpMessageConverter<?> converter, Class<?> owner, List<HttpMessageConverter<?>> all) {
        List<HttpMessageConverter<?>> earlier = all.subList(0, all.indexOf(converter));
        for (MediaType type : converter.getSupportedMediaTypes(owner)) {
            if (converter.canWrite(owner, type) && earlier.stream().noneMatch(other -> other.canWrite(owner, type))) {
                throw new StartRefusedException(
                        "%s has @PublicId, but a client that accepts %s would get its raw ids from %s."
                                .formatted(
                                        owner.getName(),
                                        type,
                                        converter.getClass().getSimpleName()),
                        "Write that format with Jackson 3, or remove that converter.");
            }
        }
    }

    private static final class Jackson {
        static <M extends ObjectMapper> void addModule(
                AbstractJacksonHttpMessageConverter<M> converter, ConfiguredCodecs tokens) {
            if (converter.getMapper().registeredModules().stream().anyMatch(IdModule.class::isInstance)) {
                return;
            }
            @SuppressWarnings("unchecked") // A mapper's builder builds its own kind.
            M mapper = (M) converter
                    .getMapper()
                    .rebuild()
                    .addModule(new IdModule(tokens))
                    .build();
            converter.registerMappersForType(
                    Object.class,
                    mappers -> converter.getSupportedMediaTypes().forEach(type -> mappers.put(type, mapper)));
        }
    }
}
