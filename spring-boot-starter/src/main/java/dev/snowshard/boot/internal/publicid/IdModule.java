package dev.snowshard.boot.internal.publicid;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.Version;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedMethod;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;
import tools.jackson.databind.introspect.ObjectIdInfo;
import tools.jackson.databind.ser.ValueSerializerModifier;
import tools.jackson.databind.ser.std.ToStringSerializer;
import tools.jackson.databind.type.MapType;

/** Gives Jackson tokens for {@code @PublicId}, and decimal strings for a {@code @SnowflakeId} without it. */
final class IdModule extends JacksonModule {
    private final ConfiguredCodecs tokens;

    IdModule(ConfiguredCodecs tokens) {
        this.tokens = tokens;
    }

    @Override
    public String getModuleName() {
        return "snowshard-ids";
    }

    @Override
    public Version version() {
        return Version.unknownVersion();
    }

    @Override
    public void setupModule(SetupContext context) {
        // Tokens outrank the application's own @JsonSerialize, which would be handed the raw id. Decimals yield to it.
        context.insertAnnotationIntrospector(new PublicIdMembers());
        context.appendAnnotationIntrospector(new SnowflakeIdMembers());
        context.addSerializerModifier(new Refusals());
    }

    /** The type of the value that goes through a field, getter, setter or parameter. */
    private static JavaType valueType(Annotated member) {
        return member instanceof AnnotatedMethod setter && setter.getParameterCount() > 0
                ? setter.getParameterType(setter.getParameterCount() - 1)
                : member.getType();
    }

    private final class PublicIdMembers extends NopAnnotationIntrospector {
        private static final long serialVersionUID = 1;

        @Override
        public @Nullable Object findSerializer(MapperConfig<?> config, Annotated member) {
            IdLocation location = JsonIdLocations.of(member);
            return location == null ? null : new TokenWriter(location, tokens);
        }

        @Override
        public @Nullable Object findDeserializer(MapperConfig<?> config, Annotated member) {
            IdLocation location = JsonIdLocations.of(member);
            return location == null ? null : new TokenReader(location, valueType(member), tokens);
        }

        @Override
        public @Nullable ObjectIdInfo findObjectReferenceInfo(
                MapperConfig<?> config, Annotated annotated, @Nullable ObjectIdInfo identity) {
            if (identity != null) {
                JavaType type = valueType(annotated);
                while (type.getContentType() != null) {
                    type = type.getContentType();
                }
                JsonIdLocations.refuseIdentity(type.getRawClass(), identity.getGeneratorType());
            }
            return identity;
        }
    }

    private static final class SnowflakeIdMembers extends NopAnnotationIntrospector {
        private static final long serialVersionUID = 1;

        @Override
        public @Nullable Object findSerializer(MapperConfig<?> config, Annotated member) {
            return isSnowflake(member) ? ToStringSerializer.instance : null;
        }

        @Override
        public @Nullable Object findDeserializer(MapperConfig<?> config, Annotated member) {
            return isSnowflake(member) ? new DecimalReader(valueType(member).isPrimitive()) : null;
        }

        private static boolean isSnowflake(Annotated member) {
            return JsonIdLocations.isSnowflake(member)
                    && (valueType(member).hasRawClass(long.class)
                            || valueType(member).hasRawClass(Long.class));
        }
    }

    /** For the classes that the start did not find, and for what shows only in use. */
    private static final class Refusals extends ValueSerializerModifier {
        private static final long serialVersionUID = 1;

        @Override
        public ValueSerializer<?> modifySerializer(
                SerializationConfig config, BeanDescription.Supplier bean, ValueSerializer<?> serializer) {
            JsonIdLocations.refuseRawIds(bean.getBeanClass());
            return serializer;
        }

        // Sooner than the next method where the key's type is declared: Jackson adds the key to that one's error.
        @Override
        public ValueSerializer<?> modifyMapSerializer(
                SerializationConfig config,
                MapType type,
                BeanDescription.Supplier bean,
                ValueSerializer<?> serializer) {
            JsonIdLocations.refuseAsKey(type.getKeyType().getRawClass());
            return serializer;
        }

        @Override
        public ValueSerializer<?> modifyKeySerializer(
                SerializationConfig config,
                JavaType type,
                BeanDescription.Supplier bean,
                ValueSerializer<?> serializer) {
            JsonIdLocations.refuseAsKey(type.getRawClass());
            return serializer;
        }
    }
}
