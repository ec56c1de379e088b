/**
 * Leases a node number from a database or from lock files, and issues ids within the leased time. A store is a few
 * conditional writes, and the protocol above them is in {@code Lease}. It knows nothing of Hibernate.
 */
@NullMarked
package dev.snowshard.id.internal.lease;

import org.jspecify.annotations.NullMarked;
