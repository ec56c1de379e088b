package dev.snowshard.sharding.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A JDBC interface implemented by method name. The interfaces have hundreds of methods, and nearly all are either
 * recorded or passed on alike.
 */
abstract class Facade<T> implements InvocationHandler {
    private static final Object[] NO_ARGUMENTS = {};

    private final T proxy;

    Facade(Class<? extends T> type) {
        proxy = type.cast(Proxy.newProxyInstance(Facade.class.getClassLoader(), new Class<?>[] {type}, this));
    }

    final T proxy() {
        return proxy;
    }

    abstract @Nullable Object call(Method method, Object[] arguments) throws SQLException;

    /** The driver's object, for those who unwrap to a driver's type. */
    java.sql.@Nullable Wrapper wrapped() {
        return null;
    }

    @Override
    public final @Nullable Object invoke(Object self, Method method, Object @Nullable [] given) throws SQLException {
        Object[] arguments = given == null ? NO_ARGUMENTS : given;
        if (method.getDeclaringClass() == Object.class) {
            return switch (method.getName()) {
                case "equals" -> isSelf(arguments[0]);
                case "hashCode" -> System.identityHashCode(self);
                default -> getClass().getSimpleName() + "@" + Integer.toHexString(System.identityHashCode(self));
            };
        }
        if (method.getDeclaringClass() != java.sql.Wrapper.class) {
            return call(method, arguments);
        }
        Class<?> type = (Class<?>) arguments[0];
        boolean unwraps = method.getName().equals("unwrap");
        if (type.isInstance(self)) {
            return unwraps ? self : true;
        }
        java.sql.Wrapper driver = wrapped();
        if (driver == null && unwraps) {
            throw new SQLException("A sharded JDBC object stands for several shards, and is no " + type.getName());
        }
        return driver == null ? false : pass(driver, method, arguments);
    }

    /** Makes the same call on another object. */
    static @Nullable Object pass(Object target, Method method, @Nullable Object... arguments) throws SQLException {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            switch (e.getCause()) {
                case SQLException failure -> throw failure;
                case RuntimeException failure -> throw failure;
                case Error failure -> throw failure;
                case null, default -> throw new SQLException(e.getCause());
            }
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    @SuppressWarnings("ReferenceEquality") // This is the proxy's equals.
    private boolean isSelf(@Nullable Object other) {
        return proxy == other;
    }
}
