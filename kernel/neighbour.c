// SPDX-License-Identifier: GPL-2.0
/*
 * Losing nothing while the kernel waits for a neighbour's address.
 *
 * Those packets have reached no qdisc. They wait in the neighbour's own queue,
 * which drops its oldest beyond unres_qlen_bytes, some 90 frames. A pause is no
 * cure, since one dead host would stop the priority for all. So once a packet
 * that may be lossless waits there, we lend the neighbour a copy of its
 * parameters that has our limit. The packets stay where they are, and leave as
 * ever, but with a mark by which their buffer knows that no pause could stop them.
 */

#include <linux/hash.h>
#include <net/neighbour.h>
#include <net/netevent.h>
#include <trace/events/neigh.h>

#include "neighbour.h"
#include "origin.h"
#include "pool.h"

/* The kernel sends or drops a neighbour's whole queue in one softirq. */
#define MAX_PACKETS	65536

/* A neighbour has at most one, which is removed before the neighbour is freed. */
struct parking {
	struct hlist_node node;
	struct neighbour *neigh;
	struct neigh_parms *own;	/* the neighbour keeps its reference */
	struct neigh_parms lent;	/* its limit is under the neighbour's lock */
	struct lossless_pool *pool;	/* a reference */
	u64 memory;			/* of its queue, when we last looked */
	struct rcu_head rcu;
};

/* It guards the table and the counts of memory, and nests inside a neighbour's lock. */
static DEFINE_SPINLOCK(parkings_lock);
static DEFINE_HASHTABLE(parkings, 8);

static struct hlist_head *bucket_of(const struct neighbour *neigh)
{
	return &parkings[hash_ptr(neigh, HASH_BITS(parkings))];
}

static struct parking *find(const struct neighbour *neigh)
{
	struct parking *p;

	hlist_for_each_entry(p, bucket_of(neigh), node)
		if (p->neigh == neigh)
			break;
	return p;
}

static struct parking *add(struct neighbour *neigh, struct lossless_port *port)
{
	struct lossless_pool *pool = lossless_ingress_pool_get(port->ingress);
	struct parking *p = pool ? kzalloc(sizeof(*p), GFP_ATOMIC) : NULL;

	if (!p) {
		lossless_pool_put(pool);
		return NULL;
	}
	p->neigh = neigh;
	p->pool = pool;
	p->own = neigh->parms;
	p->lent = *p->own;
	/* Not all of its readers take the neighbour's lock. */
	smp_store_release(&neigh->parms, &p->lent);
	hlist_add_head(&p->node, bucket_of(neigh));
	return p;
}

static void set_memory(struct parking *p, u64 memory)
{
	*p->pool->parked += memory - p->memory;
	p->memory = memory;
}

/* The kernel reads a neighbour's parameters under RCU, or with softirqs off. */
static void remove(struct parking *p)
{
	WRITE_ONCE(p->neigh->parms, p->own);
	/* Whoever then finds the bucket empty, in neighbour_changed(), may free the neighbour. */
	smp_wmb();
	hlist_del(&p->node);
	set_memory(p, 0);
	lossless_pool_put(p->pool);
	kfree_rcu(p, rcu);
}

/* A port to which @skb may be lossless. With no stamp it has no priority yet, and
 * which port it will take, below a bridge or a tunnel, is not known.
 */
static struct lossless_port *keeper_of(struct sk_buff *skb, const struct net *net)
{
	struct lossless_port *port = NULL;

	lossless_origin_restore(skb);
	if (skb->tc_index & LOSSLESS_STAMP_FLAG)
		port = lossless_stamp_port(skb->tc_index, net);
	if (port)
		return READ_ONCE(port->ingress->prios) & BIT(skb->tc_index % LOSSLESS_N) ?
		       port : NULL;

	lossless_for_each_port_near(port, net)
		if (net_eq(port->net, net) && READ_ONCE(port->attached) &&
		    READ_ONCE(port->ingress->prios))
			break;
	return port;
}

/* Those that have no mark yet are among the newest @memory. */
static void mark_arrivals(struct neighbour *neigh, s64 memory)
{
	struct sk_buff *skb;

	skb_queue_reverse_walk(&neigh->arp_queue, skb) {
		if (lossless_has_waited(skb))
			break;
		if (!lossless_is_local(skb))
			lossless_mark_waited(skb);
		memory -= skb->truesize;
		if (memory <= 0)
			break;
	}
}

/* The limit never falls below what the queue holds, nor below the kernel's own. */
static void recount(struct parking *p)
{
	u64 limit = p->neigh->arp_queue_len_bytes;

	set_memory(p, limit);
	if (skb_queue_len(&p->neigh->arp_queue) < MAX_PACKETS)
		limit += lossless_pool_parking_room(p->pool, p->memory);
	limit = max_t(u64, limit, NEIGH_VAR(p->own, QUEUE_LEN_BYTES));
	NEIGH_VAR_INIT(&p->lent, QUEUE_LEN_BYTES, min_t(u64, limit, INT_MAX));
}

/* Lossy packets that come after a lossless one are parked too, or the kernel
 * would drop the oldest to make room for them.
 */
static void park(struct neighbour *neigh)
{
	struct sk_buff *newest = skb_peek_tail(&neigh->arp_queue);
	struct lossless_port *port;
	struct parking *p;

	if (neigh->nud_state != NUD_INCOMPLETE || neigh->dead || !newest)
		return;
	port = keeper_of(newest, dev_net(neigh->dev));
	if (!port && hlist_empty(bucket_of(neigh)))
		return;

	spin_lock(&parkings_lock);
	p = find(neigh);
	if (!p && port)
		p = add(neigh, port);
	if (p) {
		mark_arrivals(neigh, neigh->arp_queue_len_bytes - p->memory);
		recount(p);
	}
	spin_unlock(&parkings_lock);
}

static void packet_sent(void *data, struct neighbour *neigh, int queued)
{
	if (!queued)
		return;
	lossless_probe_begin();
	rcu_read_lock();
	write_lock_bh(&neigh->lock);
	park(neigh);
	write_unlock_bh(&neigh->lock);
	rcu_read_unlock();
	lossless_probe_end();
}

/* This comes whenever the queue has been sent or dropped, and before @ptr is freed. */
static int neighbour_changed(struct notifier_block *nb, unsigned long event, void *ptr)
{
	struct neighbour *neigh = ptr;
	struct parking *p;

	if (event != NETEVENT_NEIGH_UPDATE)
		return NOTIFY_DONE;
	if (hlist_empty(bucket_of(neigh))) {
		smp_rmb();	/* pairs with remove() */
		return NOTIFY_DONE;
	}

	write_lock_bh(&neigh->lock);
	spin_lock(&parkings_lock);
	p = find(neigh);
	/* A queue can outlast any change of the neighbour's state or flags. */
	if (p && (neigh->dead || skb_queue_empty(&neigh->arp_queue)))
		remove(p);
	spin_unlock(&parkings_lock);
	write_unlock_bh(&neigh->lock);
	return NOTIFY_DONE;
}

static struct notifier_block notifier = {
	.notifier_call = neighbour_changed,
};

int __init lossless_neighbours_init(void)
{
	int err = register_netevent_notifier(&notifier);

	if (err)
		return err;
	err = register_trace_neigh_event_send_done(packet_sent, NULL);
	if (err)
		unregister_netevent_notifier(&notifier);
	return err;
}

/* The notifier goes last: while it waits for parkings_lock, its neighbour is not freed. */
void lossless_neighbours_exit(void)
{
	struct hlist_node *next;
	struct parking *p;
	int bucket;

	unregister_trace_neigh_event_send_done(packet_sent, NULL);
	tracepoint_synchronize_unregister();

	spin_lock_bh(&parkings_lock);
	hash_for_each_safe(parkings, bucket, next, p, node)
		remove(p);
	spin_unlock_bh(&parkings_lock);
	unregister_netevent_notifier(&notifier);
}
