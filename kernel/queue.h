/* SPDX-License-Identifier: GPL-2.0 */
/* The eight egress queues. All of this needs the qdisc lock. */
#ifndef _LOSSLESS_QUEUE_H
#define _LOSSLESS_QUEUE_H

#include "pool.h"
#include "port.h"
#include "sender.h"

int lossless_enqueue(struct sk_buff *skb, struct Qdisc *sch,
		     struct sk_buff **to_free);
struct sk_buff *lossless_dequeue(struct Qdisc *sch);
void lossless_dequeue_init(struct lossless_port *port);

void lossless_queues_init(struct lossless_port *port);
void lossless_queues_configure(struct lossless_port *port);
void lossless_queues_purge(struct lossless_port *port, u32 prios,
			   enum lossless_verdict why);
void lossless_queues_discard(struct lossless_port *port);
enum skb_drop_reason lossless_count_drop(struct lossless_port *port,
					 struct sk_buff *skb, u8 prio,
					 enum lossless_verdict why);

/* @fifo is that of @q, or of a flow in it. */
static __always_inline void
lossless_queue_link(struct lossless_port *port, struct lossless_queue *q,
		    struct lossless_fifo *fifo, struct sk_buff *skb)
{
	const struct lossless_skb_cb *cb = lossless_cb(skb);
	u32 len = qdisc_pkt_len(skb);

	fifo->used += cb->charge.bytes;
	fifo->memory += cb->charge.memory;
	q->qlen++;
	q->backlog += len;
	if (unlikely(q->backlog > q->peak))
		q->peak = q->backlog;
	port->queues.backlogged |= q->bit;
	port->queues.backlog += len;
	__skb_queue_tail(&fifo->skbs, skb);
}

static __always_inline void
lossless_queue_unlink(struct lossless_port *port, struct lossless_queue *q,
		      struct lossless_fifo *fifo, struct sk_buff *skb)
{
	const struct lossless_skb_cb *cb = lossless_cb(skb);
	u32 len = qdisc_pkt_len(skb);

	__skb_unlink(skb, &fifo->skbs);
	fifo->used -= cb->charge.bytes;
	fifo->memory -= cb->charge.memory;
	q->backlog -= len;
	if (!--q->qlen) {
		port->queues.backlogged &= ~q->bit;
		lossless_sched_idle(&port->sched, q->bit);
	}
	port->queues.backlog -= len;
}

static __always_inline void
lossless_queue_count_sent(struct lossless_port *port, struct lossless_queue *q, u32 len)
{
	q->packets++;
	q->bytes += len;
	_bstats_update(&port->sch->bstats, len, 1);
}

/* Give back what @skb was charged. */
static __always_inline void
lossless_queue_release(struct lossless_port *port, struct sk_buff *skb)
{
	const struct lossless_skb_cb *cb = lossless_cb(skb);
	struct lossless_charge charge = cb->charge;

	if (cb->ingress) {
		lossless_buffer_release(cb);
		return;
	}

	port->queues.own_memory -= charge.memory;
	if (!cb->lossless) {
		port->queues.own_bytes -= charge.bytes;
		lossless_pool_sub(port->ingress->pool, charge.bytes, charge.memory);
		return;
	}
	lossless_pool_sub(port->ingress->pool, 0, charge.memory);
	if (unlikely(cb->holds_socket))
		lossless_sender_release(skb);
}

#endif /* _LOSSLESS_QUEUE_H */
