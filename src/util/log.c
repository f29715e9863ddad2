#include "ptpack/util/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "ptpack/util/text.h"

enum {
    WARNINGS_SHOWN = 24,
};

static const char erase_line[] = "\r\033[K";

static const char *program_name = "ptpack";
static bool be_quiet;

static struct {
    pthread_mutex_t lock;
    atomic_bool shown;
    const char *label;
    uint64_t total;
    uint64_t done;
    double started;
    double drawn;
} bar = { .lock = PTHREAD_MUTEX_INITIALIZER };

void pt_log_setup(const char *program, bool quiet)
{
    program_name = program;
    be_quiet = quiet;
}

const char *pt_program(void)
{
    return program_name;
}

bool pt_is_quiet(void)
{
    return be_quiet;
}

bool pt_wants_colour(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    /* pt_inherited_reset() leaves these two without a descriptor of their own. */
    int fd = stream == stdout ? STDOUT_FILENO : stream == stderr ? STDERR_FILENO : fileno(stream);
    return isatty(fd) && !pt_equal(getenv("TERM"), "dumb") && !(no_colour && *no_colour);
}

double pt_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A NULL label leaves out the program's name too. */
static void print_line(const char *label, const char *text)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    fprintf(stderr, "%s%s%s\n", bar.shown ? erase_line : "",
            label ? pt_format(arena, "%s: %s", program_name, label) : "",
            pt_printable(arena, text));
}

__attribute__((format(printf, 2, 0))) static void print_formatted(const char *label,
                                                                  const char *format, va_list args)
{
    char text[8192];
    vsnprintf(text, sizeof text, format, args);
    print_line(label, text);
}

void pt_say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!be_quiet)
        print_formatted(NULL, format, args);
    va_end(args);
}

void pt_note(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!be_quiet)
        print_formatted("note: ", format, args);
    va_end(args);
}

void pt_warn(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_formatted("warning: ", format, args);
    va_end(args);
}

void pt_warn_of_each(const char *what, const pt_strings *names)
{
    for (size_t i = 0; i < PT_MIN(names->count, WARNINGS_SHOWN); i++)
        pt_warn("%s: %s", what, names->items[i]);
    if (names->count > WARNINGS_SHOWN)
        pt_warn("%s: %zu more", what, names->count - WARNINGS_SHOWN);
}

void pt_log_error(const struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    print_line("", err->message);
    if (*err->hint)
        print_line(NULL, pt_format(arena, "  %s", err->hint));
}

static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

static void draw_bar(double now)
{
    static const char full[] = "########################";
    const int width = sizeof full - 1;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    uint64_t done = PT_MIN(bar.done, bar.total);
    double share = bar.total ? (double)done / (double)bar.total : 1;
    double rate = (double)done / PT_MAX(now - bar.started, 0.001);
    unsigned left = done ? (unsigned)PT_MIN((double)(bar.total - done) / rate + 0.5, 359999) : 0;
    const char *line =
        pt_format(arena, "%s [%-*.*s] %3.0f%% of %s  %s/s  %u:%02u left", bar.label, width,
                  (int)(share * width), full, share * 100, pt_human_size(arena, bar.total),
                  pt_human_size(arena, (uint64_t)rate), left / 60, left % 60);
    fprintf(stderr, "%s%.*s", erase_line, terminal_columns() - 1, line);
    bar.drawn = now;
}

void pt_progress_begin(const char *label, uint64_t total_bytes)
{
    bar.label = label;
    bar.total = total_bytes;
    bar.done = 0;
    bar.started = pt_seconds();
    bar.drawn = 0;
    bar.shown = !be_quiet && isatty(STDERR_FILENO);
}

void pt_progress_add(uint64_t bytes)
{
    if (!bar.shown)
        return;
    pthread_mutex_lock(&bar.lock);
    bar.done += bytes;
    double now = pt_seconds();
    if (bar.shown && now - bar.drawn >= 0.1)
        draw_bar(now);
    pthread_mutex_unlock(&bar.lock);
}

void pt_progress_end(void)
{
    pthread_mutex_lock(&bar.lock);
    if (atomic_exchange(&bar.shown, false))
        fputs(erase_line, stderr);
    pthread_mutex_unlock(&bar.lock);
}
