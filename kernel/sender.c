// SPDX-License-Identifier: GPL-2.0
/*
 * Bounding the lossless packets that have no ingress port to pause.
 *
 * A local sender is held back by its socket's send buffer, but nothing limits
 * the sum of all sockets. So when memory gets short, each packet is made to
 * fill what is left of its socket's buffer, and no socket can then have more
 * packets queued than it has now. That leaves ever new sockets, and senders
 * that have none. Those meet a hard limit, and are told of it.
 */

#include <net/sock.h>

#include "sender.h"

/* sk_wmem_alloc saturates at INT_MAX, and other threads still add to it. */
#define MAX_HELD	(INT_MAX / 2)

/* One port stays below the half at which a pool pauses its peers and drops lossy
 * packets. So do all that another machine sends, whom nothing holds back. Our
 * own leave some room for what a paused peer still sends.
 */
static bool is_at_limit(const struct lossless_port *port, bool remote)
{
	const struct lossless_pool *pool = port->ingress->pool;
	u64 eighth = READ_ONCE(*pool->memory_cap) / 8;

	return port->queues.own_memory >= 3 * eighth ||
	       (u64)atomic64_read(pool->memory) >= (remote ? 3 : 7) * eighth;
}

/* The socket whose send buffer holds @skb. TCP and SCTP have limits of their
 * own, and would take an error for the end of their connection.
 */
static struct sock *owner(const struct sk_buff *skb)
{
	struct sock *sk = skb->destructor == sock_wfree ? skb->sk : NULL;

	return sk && sk->sk_type != SOCK_STREAM && sk->sk_type != SOCK_SEQPACKET ? sk : NULL;
}

static void hold_socket(struct sk_buff *skb, struct sock *sk)
{
	int room = min(READ_ONCE(sk->sk_sndbuf), MAX_HELD) - sk_wmem_alloc_get(sk);

	if (room <= 0)
		return;
	refcount_add(room, &sk->sk_wmem_alloc);
	skb->truesize += room;
	lossless_cb(skb)->holds_socket = true;
}

/* @skb leaves its queue. Its destructor will wake the socket. */
void lossless_sender_release(struct sk_buff *skb)
{
	unsigned int room = skb->truesize - lossless_cb(skb)->charge.memory;

	skb->truesize -= room;
	WARN_ON_ONCE(refcount_sub_and_test(room, &skb->sk->sk_wmem_alloc));
}

/* Any other caller gets the drop as an error, but UDP and raw IP hide it. Their
 * next call fails instead.
 */
static void tell(struct sock *sk)
{
	if (sk->sk_kern_sock || (sk->sk_family != AF_INET && sk->sk_family != AF_INET6))
		return;
	WRITE_ONCE(sk->sk_err, ENOBUFS);
	sk_error_report(sk);
}

/* For a packet that finds memory short, or that the class has refused with
 * @verdict. Return: the verdict that stands.
 */
enum lossless_verdict lossless_sender_restrain(struct lossless_port *port, struct sk_buff *skb,
					       enum lossless_verdict verdict)
{
	struct sock *sk = owner(skb);

	if (!verdict && is_at_limit(port, skb->skb_iif && !sk))
		verdict = LOSSLESS_DROP_LIMIT;

	if (sk && !verdict)
		hold_socket(skb, sk);
	else if (sk && verdict == LOSSLESS_DROP_LIMIT)
		tell(sk);
	return verdict;
}
