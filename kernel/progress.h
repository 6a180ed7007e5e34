/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LOSSLESS_PROGRESS_H
#define _LOSSLESS_PROGRESS_H

#include <linux/hrtimer.h>

#include "model/config.h"

struct lossless_port;

struct lossless_progress_prio {
	u64 heard_ns;		/* when the peer last reported */
	u64 moved_ns;		/* when packets last moved, by its reports */
	u16 received;		/* the quanta of its last frame */
	u16 report;		/* the quanta of our next one, or 0 */
	bool odd;		/* the alternating bit of our last report */
};

/* Under the qdisc lock. */
struct lossless_progress {
	struct hrtimer timer;
	u64 sent;		/* packets, when another port last looked */
	u64 sending_ns;		/* when one last saw the driver take them */
	struct lossless_progress_prio prio[LOSSLESS_N];
};

void lossless_progress_init(struct lossless_port *port);
void lossless_progress_destroy(struct lossless_port *port);

/* These need the qdisc lock. */
void lossless_progress_watch(struct lossless_port *port);
u16 lossless_progress_send(struct lossless_port *port, unsigned int prio);
u16 lossless_progress_receive(struct lossless_port *port, unsigned int prio, u16 quanta,
			      u64 now);

#endif /* _LOSSLESS_PROGRESS_H */
