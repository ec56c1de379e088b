package dev.snowshard.id;

import org.jspecify.annotations.Nullable;

/** Ids cannot be issued until somebody changes a setting, a mapping or the database. */
public final class IdSetupException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String problem;
    private final String fix;

    /** An {@link IdSource} may throw it too. Both texts are whole sentences. */
    public IdSetupException(String problem, String fix) {
        this(problem, fix, null);
    }

    /** The same, with the failure that showed the problem. */
    public IdSetupException(String problem, String fix, @Nullable Throwable cause) {
        super(problem + " " + fix, cause);
        this.problem = problem;
        this.fix = fix;
    }

    /** What is wrong, in whole sentences. */
    public String problem() {
        return problem;
    }

    /** What to do about it, in whole sentences. */
    public String fix() {
        return fix;
    }
}
