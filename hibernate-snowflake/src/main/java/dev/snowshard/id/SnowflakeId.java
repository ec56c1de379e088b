package dev.snowshard.id;

import dev.snowshard.id.internal.hibernate.SnowflakeIdGenerator;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.hibernate.annotations.IdGeneratorType;

/**
 * Fills a {@code long} or {@code Long} identifier with a time-ordered id before the insert, so that inserts can be
 * batched. Use it in place of {@code @GeneratedValue}:
 *
 * <pre>{@code @Id @SnowflakeId Long id;}</pre>
 */
@Documented
@IdGeneratorType(SnowflakeIdGenerator.class)
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD})
public @interface SnowflakeId {
    /**
     * Whether a new entity may bring its own id, as in an import. By default that is refused. Once allowed, Hibernate
     * cannot tell a new entity from a deleted one, so merging a deleted entity inserts it again.
     */
    boolean allowAssigned() default false;
}
