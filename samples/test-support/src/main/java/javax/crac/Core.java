package javax.crac;

public final class Core {
    /** Takes the resources that are registered while it is bound. Others are dropped. */
    public static final ScopedValue<Context> CONTEXT = ScopedValue.newInstance();

    private Core() {}

    public static Context getGlobalContext() {
        return resource -> CONTEXT.orElse(_ -> {}).register(resource);
    }

    @SuppressWarnings("DoNotCallSuggester") // org.crac looks it up by name.
    public static void checkpointRestore() throws CheckpointException {
        throw new CheckpointException();
    }
}
