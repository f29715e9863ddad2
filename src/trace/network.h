/* Which connections, datagrams and name lookups reach beyond this machine. */
#pragma once

#include "notes.h"
#include "tracee.h"

/* `address` and `size` give a struct sockaddr in the tracee's memory. */
void pt_saw_connect(struct pt_notes *notes, struct pt_tracee *tracee, int fd, uint64_t address,
                    size_t size);
void pt_saw_datagram(struct pt_notes *notes, const struct pt_tracee *tracee, uint64_t address,
                     size_t size);
/* The first bytes that the tracee sends to tracee->request.peer. */
void pt_saw_request(struct pt_notes *notes, const struct pt_tracee *tracee, uint64_t address,
                    size_t size);
