/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LOSSLESS_LINK_H
#define _LOSSLESS_LINK_H

#include <linux/netdevice.h>

#include "model/config.h"

struct lossless_port;

int lossless_links_init(void);
void lossless_links_exit(void);
void lossless_link_follow(const struct lossless_port *port);

void lossless_link_read(struct net_device *dev, struct lossless_link *link);

#endif /* _LOSSLESS_LINK_H */
