/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LOSSLESS_EXPRESS_H
#define _LOSSLESS_EXPRESS_H

#include <linux/skbuff.h>

struct lossless_port;

/* From ARP in VXLAN to a tagged neighbour solicitation in VXLAN over IPv6. */
#define LOSSLESS_EXPRESS_IPV4_MIN	92
#define LOSSLESS_EXPRESS_LEN		168

/* A quick test that nearly all data fails. */
static inline bool lossless_may_be_express(const struct sk_buff *skb)
{
	return skb->len <= LOSSLESS_EXPRESS_LEN &&
	       (skb->len >= LOSSLESS_EXPRESS_IPV4_MIN || skb->protocol != htons(ETH_P_IP));
}

/* These need the qdisc lock. */
void lossless_express_configure(struct lossless_port *port);
bool lossless_express_enqueue(struct lossless_port *port, struct sk_buff *skb);

#endif /* _LOSSLESS_EXPRESS_H */
