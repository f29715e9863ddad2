#include "network.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "ptpack/util/file.h"

enum {
    DNS_PORT = 53,
    REQUEST_LIMIT = 1024,
    CALLS_BEFORE_REQUEST = 64,
    /* From glibc's nscd-client.h. The name follows a header of three numbers. */
    NSCD_VERSION = 2,
    NSCD_GETHOSTBYNAME = 4,
    NSCD_GETHOSTBYNAME6 = 5,
    NSCD_GETAI = 14,
};

static const char *const name_services[] = {
    "/var/run/nscd/socket",
    "/run/nscd/socket",
    "/run/systemd/resolve/io.systemd.Resolve",
};

union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
    char bytes[sizeof(struct sockaddr_storage) + 1]; /* so that a path always ends */
};

struct endpoint {
    char host[INET6_ADDRSTRLEN];
    unsigned port;
};

/* False for other families. An IPv4 address in IPv6's form is given as IPv4. */
static bool to_endpoint(const struct sockaddr *address, struct endpoint *endpoint)
{
    int family = address->sa_family;
    const void *host;
    if (family == AF_INET) {
        const struct sockaddr_in *v4 = (const struct sockaddr_in *)address;
        host = &v4->sin_addr;
        endpoint->port = ntohs(v4->sin_port);
    } else if (family == AF_INET6) {
        const struct sockaddr_in6 *v6 = (const struct sockaddr_in6 *)address;
        bool is_v4 = IN6_IS_ADDR_V4MAPPED(&v6->sin6_addr);
        family = is_v4 ? AF_INET : AF_INET6;
        host = &v6->sin6_addr.s6_addr[is_v4 ? 12 : 0];
        endpoint->port = ntohs(v6->sin6_port);
    } else {
        return false;
    }
    return inet_ntop(family, host, endpoint->host, sizeof endpoint->host) != NULL;
}

static bool is_own_address(const char *host)
{
    if (pt_starts_with(host, "127.") || pt_equal(host, "0.0.0.0") || pt_equal(host, "::1") ||
        pt_equal(host, "::"))
        return true;
    struct ifaddrs *all;
    if (getifaddrs(&all) < 0)
        return false;
    bool found = false;
    struct endpoint own;
    for (const struct ifaddrs *each = all; each && !found; each = each->ifa_next)
        found = each->ifa_addr && to_endpoint(each->ifa_addr, &own) && pt_equal(own.host, host);
    freeifaddrs(all);
    return found;
}

static bool is_own_name(const char *name)
{
    char own[HOST_NAME_MAX + 1] = { 0 };
    return strcasecmp(name, "localhost") == 0 || pt_ends_with(name, ".localhost") ||
           (gethostname(own, HOST_NAME_MAX) == 0 && strcasecmp(name, own) == 0);
}

static bool is_in_hosts_file(struct pt_arena *arena, const char *name)
{
    pt_strings lines = pt_split(arena, pt_read_text(arena, AT_FDCWD, "/etc/hosts") ?: "", '\n');
    pt_each(line, &lines) {
        char *rest = pt_memdup(arena, *line, strcspn(*line, "#"));
        for (const char *word; (word = strsep(&rest, " \t\r"));)
            if (strcasecmp(word, name) == 0)
                return true;
    }
    return false;
}

/* Whether the name resolves without asking a server. */
static bool is_known_here(struct pt_arena *arena, const char *name)
{
    return is_own_name(name) || is_in_hosts_file(arena, name);
}

/* `url` is [SCHEME://][USER:PASSWORD@]HOST[:PORT][/] */
static bool leads_to(struct pt_arena *arena, const char *url, const struct endpoint *endpoint,
                     bool is_own)
{
    const char *start = strstr(url, "://") ? strstr(url, "://") + strlen("://") : url;
    if (strchr(start, '@'))
        start = strrchr(start, '@') + 1;
    bool is_v6 = *start == '[';
    const char *host = pt_memdup(arena, start + is_v6, strcspn(start + is_v6, is_v6 ? "]" : ":/"));
    const char *colon = strchr(start + is_v6 + strlen(host), ':');
    /* Without a port, curl takes 1080 and Python the scheme's. */
    bool is_its_port =
        colon ? strtoul(colon + 1, NULL, 10) == endpoint->port
              : endpoint->port == 80 || endpoint->port == 443 || endpoint->port == 1080;
    if (!*host || !is_its_port)
        return false;
    return pt_equal(host, endpoint->host) || (is_own && is_known_here(arena, host));
}

/* By the variables with which the tracee's program was started. */
static bool is_proxy(struct pt_arena *arena, const struct pt_tracee *tracee,
                     const struct endpoint *endpoint, bool is_own)
{
    static const char *const keys[] = { "http_proxy=", "https_proxy=", "ftp_proxy=", "all_proxy=" };
    pt_auto(buffer) struct pt_buffer variables = { 0 };
    struct pt_error ignored;
    if (!pt_read_file(AT_FDCWD, pt_tracee_file(arena, tracee, "environ"), 16 * PT_MIB, &variables,
                      &ignored))
        return false;
    for (size_t at = 0; at < variables.size; at += strlen(variables.bytes + at) + 1)
        for (size_t i = 0; i < PT_COUNT(keys); i++)
            if (strncasecmp(variables.bytes + at, keys[i], strlen(keys[i])) == 0 &&
                leads_to(arena, variables.bytes + at + strlen(keys[i]), endpoint, is_own))
                return true;
    return false;
}

static const char *to_text(struct pt_arena *arena, const struct endpoint *endpoint)
{
    return strchr(endpoint->host, ':') ? pt_format(arena, "[%s]:%u", endpoint->host, endpoint->port)
                                       : pt_format(arena, "%s:%u", endpoint->host, endpoint->port);
}

static void note_endpoint(struct pt_notes *notes, const struct pt_tracee *tracee,
                          const struct endpoint *endpoint)
{
    struct pt_arena *arena = notes->scratch;
    const char *address = to_text(arena, endpoint);
    /* A stream of datagrams is judged once. */
    if (!pt_notes_first(notes, "endpoint", address,
                        pt_format(arena, "%d %u", tracee->id, tracee->programs)))
        return;
    bool is_own = is_own_address(endpoint->host);
    const char *program = pt_tracee_program(arena, tracee);
    if (endpoint->port == DNS_PORT)
        pt_note_contact(notes, PT_CONTACT_LOOKUP, address, program);
    else if (is_proxy(arena, tracee, endpoint, is_own))
        pt_note_contact(notes, PT_CONTACT_PROXY, address, program);
    else if (!is_own)
        pt_note_contact(notes, PT_CONTACT_CONNECTION, address, program);
}

static bool read_address(const struct pt_tracee *tracee, uint64_t address, size_t size,
                         union socket_address *copy)
{
    memset(copy, 0, sizeof *copy);
    return address && pt_tracee_read(tracee, address, copy, PT_MIN(size, sizeof copy->bytes - 1));
}

static void await_request(struct pt_tracee *tracee, int fd, const char *peer, bool is_name_service)
{
    tracee->request = (struct pt_awaited_request){ .is_name_service = is_name_service,
                                                   .fd = fd,
                                                   .calls_left = CALLS_BEFORE_REQUEST };
    snprintf(tracee->request.peer, sizeof tracee->request.peer, "%s", peer);
}

void pt_saw_connect(struct pt_notes *notes, struct pt_tracee *tracee, int fd, uint64_t address,
                    size_t size)
{
    union socket_address peer;
    struct endpoint endpoint;
    if (!read_address(tracee, address, size, &peer))
        return;
    /* getaddrinfo() connects to port 0 to sort addresses, and sends nothing. */
    if (to_endpoint(&peer.any, &endpoint) && endpoint.port) {
        note_endpoint(notes, tracee, &endpoint);
        /* A proxy may be set in the program, or in a file of settings. */
        if (endpoint.port != DNS_PORT && is_own_address(endpoint.host))
            await_request(tracee, fd, to_text(notes->scratch, &endpoint), false);
    }
    /* nscd is asked for users too, and both for localhost, so the request decides. */
    for (size_t i = 0; i < PT_COUNT(name_services) && peer.any.sa_family == AF_UNIX; i++)
        if (pt_equal(peer.local.sun_path, name_services[i]))
            await_request(tracee, fd, name_services[i], true);
}

void pt_saw_datagram(struct pt_notes *notes, const struct pt_tracee *tracee, uint64_t address,
                     size_t size)
{
    union socket_address peer;
    struct endpoint endpoint;
    if (read_address(tracee, address, size, &peer) && to_endpoint(&peer.any, &endpoint))
        note_endpoint(notes, tracee, &endpoint);
}

/* The host that a request to nscd or systemd-resolved asks for, or NULL. */
static const char *requested_host(struct pt_arena *arena, const char *request)
{
    int32_t header[3];
    memcpy(header, request, sizeof header);
    if (header[0] == NSCD_VERSION && (header[1] == NSCD_GETHOSTBYNAME ||
                                      header[1] == NSCD_GETHOSTBYNAME6 || header[1] == NSCD_GETAI))
        return request + sizeof header;
    pt_auto(json) json_t *call = json_loads(request, 0, NULL);
    return pt_json_get_text(arena, json_object_get(call, "parameters"), "name");
}

/* Only a proxy is asked for a tunnel, or for a whole URL. NATS greets with CONNECT and JSON. */
static bool is_for_proxy(const char *request)
{
    size_t method = strspn(request, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return (pt_starts_with(request, "CONNECT ") && !pt_starts_with(request, "CONNECT {")) ||
           (method > 0 && pt_starts_with(request + method, " http://"));
}

void pt_saw_request(struct pt_notes *notes, const struct pt_tracee *tracee, uint64_t address,
                    size_t size)
{
    struct pt_arena *arena = notes->scratch;
    char request[REQUEST_LIMIT + 1] = { 0 };
    if (!pt_tracee_read(tracee, address, request, PT_MIN(size, REQUEST_LIMIT)))
        return;
    const char *peer = tracee->request.peer;
    if (tracee->request.is_name_service) {
        const char *host = requested_host(arena, request);
        if (host && !is_known_here(arena, host))
            pt_note_contact(notes, PT_CONTACT_LOOKUP, peer, pt_tracee_program(arena, tracee));
    } else if (is_for_proxy(request)) {
        pt_note_contact(notes, PT_CONTACT_PROXY, peer, pt_tracee_program(arena, tracee));
    }
}
