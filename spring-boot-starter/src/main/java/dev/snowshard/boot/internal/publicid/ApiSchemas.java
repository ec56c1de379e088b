package dev.snowshard.boot.internal.publicid;

import io.swagger.v3.core.converter.AnnotatedType;
import io.swagger.v3.core.converter.ModelConverter;
import io.swagger.v3.core.converter.ModelConverterContext;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.parameters.Parameter;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.customizers.ParameterCustomizer;
import org.springframework.beans.BeanUtils;
import org.springframework.core.MethodParameter;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.introspect.ClassIntrospector;
import tools.jackson.databind.util.NameTransformer;

/** Makes springdoc describe tokens, and ids that go out as decimal text, as strings. */
@SuppressWarnings({"rawtypes", "unchecked"}) // Swagger's API is raw.
final class ApiSchemas implements ModelConverter, ParameterCustomizer {
    private static final IdLocation DECIMAL = new IdLocation.Id("", "");

    private final Supplier<ObjectMapper> mapper;

    ApiSchemas(Supplier<ObjectMapper> mapper) {
        this.mapper = mapper;
    }

    @Override
    public @Nullable Parameter customize(@Nullable Parameter parameter, MethodParameter declared) {
        IdLocation location = PropertyIdLocations.of(declared);
        if (location == null && !ControllerCheck.isHandler(declared.getExecutable())) {
            // springdoc lists a form object's properties by their getters.
            location = PropertyIdLocations.of(declared.getDeclaringClass())
                    .property(PropertyIdLocations.nameOf(declared.getMember()));
        }
        if (parameter != null && location != null && parameter.getSchema() != null) {
            parameter.setSchema(asText(parameter.getSchema(), location));
        }
        return parameter;
    }

    @Override
    public @Nullable Schema resolve(AnnotatedType type, ModelConverterContext context, Iterator<ModelConverter> chain) {
        Schema resolved = chain.hasNext() ? chain.next().resolve(type, context, chain) : null;
        if (resolved == null || type.getType() == null) {
            return resolved;
        }
        Schema model = resolved.get$ref() == null
                ? resolved
                : context.getDefinedModels().get(StringUtils.getFilename(resolved.get$ref()));
        if (model != null && (model.getProperties() != null || model.getAllOf() != null)) {
            correct(model, mapper.get().constructType(type.getType()), NameTransformer.NOP);
        }
        return resolved;
    }

    private void correct(Schema<?> model, JavaType type, NameTransformer names) {
        SerializationConfig config = mapper.get().serializationConfig();
        ClassIntrospector classes = config.classIntrospectorInstance().forOperation(config);
        for (BeanPropertyDefinition property : classes.introspectForSerialization(
                        type, classes.introspectClassAnnotations(type))
                .findProperties()) {
            AnnotatedMember member = property.getPrimaryMember();
            if (member == null) {
                continue;
            }
            NameTransformer unwrapped =
                    config.getAnnotationIntrospector().findUnwrappingNameTransformer(config, member);
            IdLocation location = JsonIdLocations.of(member);
            if (unwrapped != null) {
                correct(model, property.getPrimaryType(), NameTransformer.chainedTransformer(names, unwrapped));
            } else if (location != null || JsonIdLocations.isSnowflake(member)) {
                replace(model, names.transform(property.getName()), location == null ? DECIMAL : location);
            }
        }
    }

    private static void replace(Schema<?> model, String name, IdLocation location) {
        if (model.getProperties() != null) {
            model.getProperties().computeIfPresent(name, (key, schema) -> asText(schema, location));
        }
        if (model.getAllOf() != null) {
            model.getAllOf().forEach(part -> replace(part, name, location));
        }
    }

    /** A copy, because Swagger shares one schema among the properties of one type. */
    private static Schema asText(Schema<?> original, @Nullable IdLocation location) {
        if (location == null) {
            return original;
        }
        Schema<Object> copy = new Schema<>(original.getSpecVersion());
        BeanUtils.copyProperties(original, copy, "example", "default", "const", "enum");
        if (original.getExampleSetFlag()) {
            copy.setExample(original.getExample());
        }
        if (original.getItems() != null) {
            copy.setItems(asText(original.getItems(), location));
        } else if (location instanceof IdLocation.Entries entries) {
            if (original.getAdditionalProperties() instanceof Schema<?> values) {
                copy.setAdditionalProperties(asText(values, entries.value()));
            }
        } else {
            boolean nullable =
                    original.getTypes() != null && original.getTypes().contains("null");
            copy.type("string").format(null);
            copy.setTypes(new LinkedHashSet<>(nullable ? List.of("string", "null") : List.of("string")));
        }
        return copy;
    }
}
