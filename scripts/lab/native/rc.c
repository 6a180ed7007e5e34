// SPDX-License-Identifier: GPL-2.0

#include <err.h>
#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>

#include "rc.h"

#define PORT		1
#define MAX_RETRIES	7
#define HOP_LIMIT	64

/* Verbs fail in two ways: with NULL and errno, or by returning the error. */
static void *made(void *object, const struct rc_host *host, const char *what)
{
	if (!object)
		err(1, "%s: cannot %s", host->name, what);
	return object;
}

static void done(int error, const struct rc_host *host, const char *what)
{
	if (error)
		errx(1, "%s: cannot %s: %s", host->name, what,
		     strerror(error > 0 ? error : errno));
}

static struct ibv_context *open_device(const struct rc_host *host)
{
	/* Listing them asks the kernel about each one. */
	static struct ibv_device **list;

	if (!list)
		list = made(ibv_get_device_list(NULL), host, "list the RDMA devices");
	for (int i = 0; list[i]; i++)
		if (!strcmp(ibv_get_device_name(list[i]), host->name))
			return made(ibv_open_device(list[i]), host, "open it");
	errx(1, "no RDMA device %s; see \"rdma link\"", host->name);
}

static void find_address(struct rc_host *host)
{
	struct ibv_port_attr port;
	struct in6_addr address;

	done(ibv_query_port(host->context, PORT, &port), host, "query its port");
	host->mtu = port.active_mtu;

	for (int i = 0; i < port.gid_tbl_len; i++) {
		if (ibv_query_gid_ex(host->context, PORT, i, &host->gid, 0))
			continue;
		memcpy(&address, &host->gid.gid, sizeof(address));
		if (host->gid.gid_type == IBV_GID_TYPE_ROCE_V2 &&
		    IN6_IS_ADDR_V4MAPPED(&address))
			return;
	}
	errx(1, "%s has no IPv4 address for RoCEv2", host->name);
}

static void arm(struct rc_host *host)
{
	done(ibv_req_notify_cq(host->cq, 0), host, "ask for completion events");
}

void rc_open(struct rc_host *host, int completions)
{
	host->context = open_device(host);
	find_address(host);

	host->pd = made(ibv_alloc_pd(host->context), host,
			"allocate a protection domain");
	host->channel = made(ibv_create_comp_channel(host->context), host,
			     "create a completion channel");
	host->cq = made(ibv_create_cq(host->context, completions, NULL,
				      host->channel, 0),
			host, "create a completion queue");
	arm(host);
}

struct ibv_mr *rc_memory(struct rc_host *host, size_t bytes)
{
	void *memory = made(calloc(1, bytes), host, "allocate memory");

	return made(ibv_reg_mr(host->pd, memory, bytes,
			       IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE),
		    host, "register memory");
}

static struct ibv_qp *create_qp(struct rc_host *host, unsigned int depth)
{
	struct ibv_qp_init_attr init = {
		.qp_type = IBV_QPT_RC,
		.send_cq = host->cq,
		.recv_cq = host->cq,
		.cap = { .max_send_wr = depth, .max_send_sge = 1 },
		.sq_sig_all = 1,
	};
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = PORT,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
	};
	struct ibv_qp *qp;

	qp = made(ibv_create_qp(host->pd, &init), host, "create a queue pair");
	done(ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX |
			   IBV_QP_PORT | IBV_QP_ACCESS_FLAGS),
	     host, "initialise a queue pair");
	return qp;
}

static enum ibv_mtu path_mtu(const struct rc_host *a, const struct rc_host *b)
{
	return a->mtu < b->mtu ? a->mtu : b->mtu;
}

static void start_qp(const struct rc_host *host, struct ibv_qp *qp,
		     const struct rc_host *peer, const struct ibv_qp *peer_qp,
		     const struct rc_options *options)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_RTR,
		.path_mtu = path_mtu(host, peer),
		.dest_qp_num = peer_qp->qp_num,
		.timeout = options->timeout,
		.retry_cnt = MAX_RETRIES,
		.ah_attr = {
			.port_num = PORT,
			.is_global = 1,
			.grh.dgid = peer->gid.gid,
			.grh.sgid_index = host->gid.gid_index,
			.grh.hop_limit = HOP_LIMIT,
			.grh.traffic_class = options->tclass,
		},
	};

	done(ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV |
			   IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
			   IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER),
	     host, "reach its peer");

	attr.qp_state = IBV_QPS_RTS;
	done(ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_TIMEOUT |
			   IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
			   IBV_QP_MAX_QP_RD_ATOMIC),
	     host, "start a queue pair");
}

void rc_connect(struct rc_connection *conn, const struct rc_options *options)
{
	struct ibv_qp *responder = create_qp(conn->to, 1);

	conn->qp = create_qp(conn->from, options->depth);
	conn->mtu_bytes = 256 << (path_mtu(conn->from, conn->to) - IBV_MTU_256);
	start_qp(conn->to, responder, conn->from, conn->qp, options);
	start_qp(conn->from, conn->qp, conn->to, responder, options);
}

/* Start an RDMA WRITE. The sender's rc_completed() gives @id when it is over. */
void rc_write(struct rc_connection *conn, size_t from_offset, size_t to_offset,
	      uint32_t bytes, uint64_t id)
{
	struct ibv_sge sge = {
		.addr = (uintptr_t)conn->source->addr + from_offset,
		.length = bytes,
		.lkey = conn->source->lkey,
	};
	struct ibv_send_wr *bad, wr = {
		.wr_id = id,
		.opcode = IBV_WR_RDMA_WRITE,
		.sg_list = &sge,
		.num_sge = 1,
		.wr.rdma.remote_addr = (uintptr_t)conn->target->addr + to_offset,
		.wr.rdma.rkey = conn->target->rkey,
	};

	done(ibv_post_send(conn->qp, &wr, &bad), conn->from, "post a write");
}

/* Send nothing more, not even what has been posted. */
void rc_abort(struct rc_connection *conn)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_ERR };

	done(ibv_modify_qp(conn->qp, &attr, IBV_QP_STATE), conn->from,
	     "stop a queue pair");
}

void rc_rearm(struct rc_host *host)
{
	struct ibv_cq *cq;
	void *unused;

	done(ibv_get_cq_event(host->channel, &cq, &unused), host,
	     "read a completion event");
	ibv_ack_cq_events(cq, 1);
	arm(host);
}

bool rc_completed(struct rc_host *host, struct ibv_wc *wc)
{
	int n = ibv_poll_cq(host->cq, 1, wc);

	if (n < 0)
		errx(1, "%s: cannot poll for completions", host->name);
	return n;
}
