/* Linked into every program of a sanitized build. A sanitizer's usual status, 1, is also ours for
 * "cannot run", and a pipe or $(...) loses a status altogether. So each report is also a file in
 * SANITIZER_LOGS. The options are compiled in, because tests clear and change the environment. */

#define OPTIONS "exitcode=86:log_exe_name=1:log_path='" SANITIZER_LOGS "/report'"

const char *__asan_default_options(void);
const char *__lsan_default_options(void);
const char *__tsan_default_options(void);
const char *__ubsan_default_options(void);

/* The linker is asked for this name, so that it takes the file out of the library. */
const char pt_sanitizer_options[] = OPTIONS;

const char *__asan_default_options(void)
{
    return OPTIONS ":handle_abort=1";
}

const char *__lsan_default_options(void)
{
    return OPTIONS;
}

const char *__tsan_default_options(void)
{
    return OPTIONS;
}

const char *__ubsan_default_options(void)
{
    return OPTIONS ":print_stacktrace=1";
}
