package javax.crac;

public final class RestoreException extends Exception {
    private static final long serialVersionUID = 1;
}
