/**
 * Stands in for a CRaC JDK: {@code org.crac} looks for these classes, and hands them every resource that is registered.
 * No process is saved. Tests call the resources through {@code Checkpoint}.
 */
@NullMarked
package javax.crac;

import org.jspecify.annotations.NullMarked;
