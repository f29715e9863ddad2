/*
 * OpenSSL can load modules and open sockets, and so refers to functions that work in a static
 * program only beside the glibc that it was built with. ptunpack needs neither, so the linker's
 * --wrap sends those references here, where they fail.
 */
#include <dlfcn.h>
#include <netdb.h>
#include <stddef.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-non-const-parameter): --wrap sets these
__typeof__(dlopen) __wrap_dlopen;
__typeof__(freeaddrinfo) __wrap_freeaddrinfo;
__typeof__(getaddrinfo) __wrap_getaddrinfo;
__typeof__(gethostbyname) __wrap_gethostbyname;
__typeof__(getnameinfo) __wrap_getnameinfo;

void *__wrap_dlopen(const char *path, int flags)
{
    (void)path, (void)flags;
    return NULL;
}

int __wrap_getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                       struct addrinfo **addresses)
{
    (void)host, (void)service, (void)hints, (void)addresses;
    return EAI_FAIL;
}

void __wrap_freeaddrinfo(struct addrinfo *addresses)
{
    (void)addresses;
}

struct hostent *__wrap_gethostbyname(const char *host)
{
    (void)host;
    h_errno = NO_RECOVERY;
    return NULL;
}

int __wrap_getnameinfo(const struct sockaddr *address, socklen_t address_size, char *host,
                       socklen_t host_size, char *service, socklen_t service_size, int flags)
{
    (void)address, (void)address_size, (void)host, (void)host_size;
    (void)service, (void)service_size, (void)flags;
    return EAI_FAIL;
}
// NOLINTEND(bugprone-reserved-identifier,readability-non-const-parameter)
