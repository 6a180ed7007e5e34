/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LOSSLESS_ORIGIN_H
#define _LOSSLESS_ORIGIN_H

#include "port.h"

/* A stamp in skb->tc_index: this flag, then the port's number, then three bits
 * of priority.
 */
#define LOSSLESS_STAMP_FLAG	0x8000
#define LOSSLESS_MAX_PORTS	(LOSSLESS_STAMP_FLAG / LOSSLESS_N)

extern struct lossless_port __rcu *lossless_ports[LOSSLESS_MAX_PORTS];

static inline unsigned int lossless_stamp_number(u16 stamp)
{
	return (stamp & ~LOSSLESS_STAMP_FLAG) / LOSSLESS_N;
}

/* The port that @stamp names, if it is at work in @net. Needs BHs off. */
static inline struct lossless_port *lossless_stamp_port(u16 stamp, const struct net *net)
{
	struct lossless_port *port;

	port = rcu_dereference_bh(lossless_ports[lossless_stamp_number(stamp)]);
	return likely(port && READ_ONCE(port->attached) && net_eq(port->net, net)) ? port : NULL;
}

/* The spare stamp is the low half of shinfo->tskey, if this is the high half. */
#define LOSSLESS_SPARE_TAG	0x8808

static inline bool lossless_has_spare_stamp(const struct sk_buff *skb)
{
	return skb_shinfo(skb)->tskey >> 16 == LOSSLESS_SPARE_TAG;
}

/* Over veth, a packet may share its tskey with a sender that waits for a timestamp. */
static inline bool lossless_tskey_is_free(const struct sk_buff *skb)
{
	const struct skb_shared_info *shinfo = skb_shinfo(skb);

	return !shinfo->tx_flags && (!shinfo->tskey || lossless_has_spare_stamp(skb));
}

static inline void lossless_origin_stamp(const struct lossless_port *port,
					 struct sk_buff *skb, u8 prio)
{
	u16 stamp = port->stamp | prio;

	skb->tc_index = stamp;
	if (likely(lossless_tskey_is_free(skb)))
		skb_shinfo(skb)->tskey = (u32)LOSSLESS_SPARE_TAG << 16 | stamp;
}

/* If a filter has overwritten the stamp, put the spare in its place. A packet
 * that a socket owns has the spare of a clone that was sent earlier.
 */
static inline void lossless_origin_restore(struct sk_buff *skb)
{
	if (!(skb->tc_index & LOSSLESS_STAMP_FLAG) && unlikely(lossless_has_spare_stamp(skb)) &&
	    !skb->sk)
		skb->tc_index = skb_shinfo(skb)->tskey;
}

static inline bool lossless_is_local(const struct sk_buff *skb)
{
	return !skb->skb_iif && !(skb->tc_index & LOSSLESS_STAMP_FLAG);
}

int lossless_origin_add(struct lossless_port *port, struct netlink_ext_ack *extack);
void lossless_origin_del(struct lossless_port *port);
bool lossless_origin_is_credible(struct lossless_port *port, const struct sk_buff *skb);
struct lossless_port *lossless_origin_by_ifindex(struct lossless_port *egress,
						 const struct sk_buff *skb, u8 *prio);

/**
 * lossless_origin_take - find a packet's ingress port, and clear its stamp
 * @egress: the port that is about to queue it
 * @skb: the packet
 * @prio: set to the priority that the ingress port gives it
 *
 * Return: the port, which RCU keeps alive until enqueue returns, or NULL.
 */
static inline struct lossless_port *
lossless_origin_take(struct lossless_port *egress, struct sk_buff *skb, u8 *prio)
{
	struct lossless_port *port;
	u16 stamp = skb->tc_index;

	if (stamp & LOSSLESS_STAMP_FLAG) {
		skb->tc_index = 0;
		port = lossless_stamp_port(stamp, egress->net);
		if (likely(port) &&
		    (likely(skb->skb_iif == lossless_dev(port)->ifindex) ||
		     lossless_origin_is_credible(port, skb))) {
			*prio = stamp % LOSSLESS_N;
			return port;
		}
	}
	return lossless_origin_by_ifindex(egress, skb, prio);
}

#endif /* _LOSSLESS_ORIGIN_H */
