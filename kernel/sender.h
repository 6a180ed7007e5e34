/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LOSSLESS_SENDER_H
#define _LOSSLESS_SENDER_H

#include "pool.h"
#include "port.h"

/* Have packets pinned so much that no socket may add to them? */
static inline bool lossless_senders_must_wait(const struct lossless_pool *pool)
{
	u64 memory = atomic64_read(pool->memory);

	/* A port's queues hold no more than LOSSLESS_SIZE_MAX, whatever the cap. */
	return memory >= READ_ONCE(*pool->memory_cap) / 4 || memory >= LOSSLESS_SIZE_MAX / 2;
}

/* These need the qdisc lock. */
enum lossless_verdict lossless_sender_restrain(struct lossless_port *port, struct sk_buff *skb,
					       enum lossless_verdict verdict);
void lossless_sender_release(struct sk_buff *skb);

#endif /* _LOSSLESS_SENDER_H */
