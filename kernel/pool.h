/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LOSSLESS_POOL_H
#define _LOSSLESS_POOL_H

#include <linux/atomic.h>
#include <net/net_namespace.h>

#include "model/account.h"
#include "model/shaper.h"
#include "quota.h"

/* The shared memory of the ports in one namespace that have the same id. Its
 * size, cell and rate are part of each of those ports' configuration.
 *
 * No lock: a packet reads the counts and then adds to them, so they can pass
 * their limits by one packet for each CPU.
 */
struct lossless_pool {
	atomic64_t used;	/* shared bytes */
	atomic64_t peak;
	atomic64_t own_memory;

	/* Its rate towards other pools' VOQ classes, as in struct lossless_shaper. */
	atomic64_t byte_time;
	atomic64_t next_ns;

	/* Fixed. The truesize of the packets, with reserved and headroom, counts
	 * towards the quota if there is one, and else towards @own_memory.
	 */
	atomic64_t *memory;
	const unsigned long *memory_cap;
	struct lossless_quota *quota;	/* a reference, or NULL */

	/* The same for packets that wait for a neighbour, under parkings_lock. */
	u64 *parked;
	u64 own_parked;

	refcount_t refs;	/* falls to 0 under pools_lock */
	struct list_head node;	/* under pools_lock */
	struct list_head ports;	/* under RTNL */
	const struct net *net;	/* only ever compared */
	u32 id;
};

void lossless_pools_init(void);
struct lossless_pool *lossless_pool_get(const struct net *net, u32 id,
					struct netlink_ext_ack *extack);
void lossless_pool_put(struct lossless_pool *pool);

static inline void lossless_pool_hold(struct lossless_pool *pool)
{
	refcount_inc(&pool->refs);
}

/* Of memory; see struct lossless_room. */
static inline bool lossless_pool_is_out(const struct lossless_pool *pool)
{
	return (u64)atomic64_read(pool->memory) >= READ_ONCE(*pool->memory_cap);
}

static inline bool lossless_pool_is_low(const struct lossless_pool *pool)
{
	return (u64)atomic64_read(pool->memory) >= READ_ONCE(*pool->memory_cap) / 2;
}

/* How much more one neighbour's packets may pin than their @memory. As much as
 * they pin stays free, so that a dead host leaves room for the others.
 */
static inline u64 lossless_pool_parking_room(const struct lossless_pool *pool, u64 memory)
{
	return lossless_excess(READ_ONCE(*pool->memory_cap) / 4, *pool->parked + memory) / 2;
}

static inline struct lossless_room
lossless_pool_room(const struct lossless_pool *pool,
		   const struct lossless_config *live)
{
	unsigned long cap = READ_ONCE(*pool->memory_cap);
	u64 memory = atomic64_read(pool->memory);

	return (struct lossless_room) {
		.free = lossless_excess(live->pool_size,
					atomic64_read(&pool->used)),
		.memory_low = memory >= cap / 2,
		.memory_out = memory >= cap,
	};
}

static inline void lossless_pool_add(struct lossless_pool *pool, u64 shared,
				     u64 memory)
{
	s64 used, peak;

	atomic64_add(memory, pool->memory);
	if (!shared)
		return;

	used = atomic64_add_return(shared, &pool->used);
	peak = atomic64_read(&pool->peak);
	while (used > peak && !atomic64_try_cmpxchg(&pool->peak, &peak, used))
		;
}

static inline void lossless_pool_sub(struct lossless_pool *pool, u64 shared,
				     u64 memory)
{
	atomic64_sub(memory, pool->memory);
	if (shared)
		atomic64_sub(shared, &pool->used);
}

/* A wait that was worked out at another rate says nothing now. */
static inline void lossless_pool_set_rate(struct lossless_pool *pool, u64 rate)
{
	s64 byte_time = lossless_byte_time(rate);

	if (atomic64_xchg(&pool->byte_time, byte_time) != byte_time)
		atomic64_set(&pool->next_ns, 0);
}

/* Take @ns of the pool's time, from @earliest_ns on. Return: when that begins. */
static inline u64 lossless_pool_book(struct lossless_pool *pool, u64 earliest_ns, u64 ns)
{
	s64 next_ns = atomic64_read(&pool->next_ns);
	u64 begin_ns;

	do
		begin_ns = max_t(u64, next_ns, earliest_ns);
	while (!atomic64_try_cmpxchg(&pool->next_ns, &next_ns, begin_ns + ns));
	return begin_ns;
}

static inline void lossless_pool_move(struct lossless_pool *from,
				      struct lossless_pool *to,
				      u64 shared, u64 memory)
{
	lossless_pool_sub(from, shared, memory);
	lossless_pool_add(to, shared, memory);
}

#endif /* _LOSSLESS_POOL_H */
