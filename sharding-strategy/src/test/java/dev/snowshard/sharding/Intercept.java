package dev.snowshard.sharding;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.SQLException;

/** Changes what one method of a real object answers, for faults that a server cannot be made to have. */
public final class Intercept {
    private Intercept() {}

    /** Gives the answer in place of the object. */
    @FunctionalInterface
    public interface Answer {
        Object to(Object[] arguments) throws SQLException;
    }

    public static <T> T method(Class<T> type, T real, String name, Answer answer) {
        return type.cast(Proxy.newProxyInstance(
                Intercept.class.getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> {
                    try {
                        return method.getName().equals(name) ? answer.to(arguments) : method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
