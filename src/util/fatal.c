#include "ptpack/util/fatal.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/util/error.h"

enum {
    MAX_FOLDERS = 8,
    /* Other threads go on making files until their folders are gone. */
    REMOVAL_ATTEMPTS = 100,
};

/* A thread that ends the program never unlocks it, so no other can spare a half-removed folder. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *folders[MAX_FOLDERS];
static const char *kept_folder;
static int exit_status = PT_FAILED;

static bool remove_tree(int dir, const char *name);

static void empty_folder(int folder)
{
    alignas(struct dirent64) char names[1024];
    for (ssize_t size; (size = getdents64(folder, names, sizeof names)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(names + at);
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                remove_tree(folder, entry->d_name);
            at += entry->d_reclen;
        }
    }
}

/* As pt_remove_tree(), without allocating. A mount point gives EBUSY, and so is not entered. */
static bool remove_tree(int dir, const char *name)
{
    if (unlinkat(dir, name, 0) == 0 || unlinkat(dir, name, AT_REMOVEDIR) == 0 || errno == ENOENT)
        return true;
    if (errno != ENOTEMPTY && errno != EEXIST)
        return false;
    fchmodat(dir, name, 0700, 0);
    int folder = openat(dir, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return false;
    empty_folder(folder);
    close(folder);
    return unlinkat(dir, name, AT_REMOVEDIR) == 0;
}

static void remove_folders(void)
{
    for (size_t i = 0; i < MAX_FOLDERS; i++)
        for (int attempt = 0; folders[i] && attempt < REMOVAL_ATTEMPTS; attempt++)
            if (remove_tree(AT_FDCWD, folders[i]))
                break;
}

/* Escaping for the terminal would allocate, so control characters become question marks. */
static void name_kept_folder(void)
{
    if (!kept_folder)
        return;
    fputs("  What was added to the replaced env or edited in it is kept in ", stderr);
    for (const char *at = kept_folder; *at; at++)
        fputc(iscntrl((unsigned char)*at) ? '?' : *at, stderr);
    fputc('\n', stderr);
}

/* libarchive aborts when it cannot copy a name. */
static void clean_up_and_abort(int number)
{
    if (errno == ENOMEM)
        pt_out_of_memory();
    pthread_mutex_lock(&lock);
    name_kept_folder();
    remove_folders();
    raise(number);
}

bool pt_fatal_mkdtemp(char *path)
{
    const struct sigaction once = { .sa_handler = clean_up_and_abort,
                                    .sa_flags = (int)SA_RESETHAND };
    sigaction(SIGABRT, &once, NULL);
    /* Under the lock, or a worker could end the program between making it and noting it. */
    pthread_mutex_lock(&lock);
    bool is_made = mkdtemp(path) != NULL;
    for (size_t i = 0; is_made && i < MAX_FOLDERS; i++) {
        if (!folders[i]) {
            folders[i] = path;
            break;
        }
    }
    pthread_mutex_unlock(&lock);
    return is_made;
}

void pt_fatal_spare(const char *folder)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MAX_FOLDERS; i++)
        if (folders[i] && strcmp(folders[i], folder) == 0)
            folders[i] = NULL;
    pthread_mutex_unlock(&lock);
}

void pt_fatal_set_kept(const char *folder)
{
    pthread_mutex_lock(&lock);
    kept_folder = folder;
    pthread_mutex_unlock(&lock);
}

void pt_out_of_memory(void)
{
    pthread_mutex_lock(&lock);
    fprintf(stderr, "%s: out of memory\n  A lower -j takes less. See also ulimit -v.\n",
            program_invocation_short_name);
    name_kept_folder();
    remove_folders();
    _exit(exit_status);
}

void pt_fatal_set_status(int status)
{
    exit_status = status;
}
