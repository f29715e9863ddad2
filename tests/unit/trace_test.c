#include <string.h>

#include "../helpers/unit.h"
#include "ptpack/format/trace.h"

static const char *as_text(struct pt_arena *arena, const struct pt_trace *trace)
{
    pt_auto(buffer) struct pt_buffer text = { 0 };
    pt_trace_format(trace, &text);
    return pt_strdup(arena, text.bytes);
}

static const char *sample(struct pt_arena *arena)
{
    struct pt_trace trace = { .env = "/env", .folder = "/work", .status = 3, .used_gpu = true };
    pt_push(arena, &trace.read, (struct pt_traced_path){ "/link", "/caf\xe9\n" });
    pt_push(arena, &trace.listed, (struct pt_traced_path){ "/data", "/data" });
    pt_push(arena, &trace.written, "/out");
    pt_push(arena, &trace.unseen, "/bin/old");
    pt_push(arena, &trace.libraries,
            (struct pt_traced_library){ "/libz.so", "/libz.so.1", "/bin/a", true });
    pt_push(arena, &trace.programs, (struct pt_traced_program){ "/bin/a", "/bin/a", false });
    pt_push(arena, &trace.contacts,
            (struct pt_traced_contact){ PT_CONTACT_PROXY, "[::1]:3128", "/bin/a" });
    return as_text(arena, &trace);
}

static const char *replaced(struct pt_arena *arena, const char *text, const char *old,
                            const char *new)
{
    const char *at = strstr(text, old);
    assert_non_null(at);
    return pt_format(arena, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

static void a_trace_reads_back_however_it_was_saved(void **state)
{
    const char *text = sample(*state);
    pt_strings lines = pt_split(*state, text, '\n');
    const char *forms[] = {
        text,
        pt_format(*state, "\xef\xbb\xbf%s", text),
        pt_join(*state, &lines, "\r\n"),
        pt_join(*state, &lines, "\t"),
        replaced(*state, text, "\"cut_short\": false,\n  \"used_gpu\": true",
                 "\"used_gpu\": true, \"cut_short\": false"),
        replaced(*state, text, "/work", "\\/w\\u006frk"),
    };
    for (size_t i = 0; i < PT_COUNT(forms); i++) {
        struct pt_error err;
        const struct pt_trace *trace = pt_trace_parse(*state, forms[i], strlen(forms[i]), &err);
        assert_non_null(trace);
        assert_string_equal(trace->read.items[0].real, "/caf\xe9\n");
        assert_string_equal(as_text(*state, trace), text);
    }
}

static void an_edit_is_refused_with_its_cause(void **state)
{
    static const char *const edits[][3] = {
        { "\"trace_format\": 1", "\"trace_format\": 2", "needs a newer ptpack" },
        { "\"trace_format\"", "\"format\"", "not a trace" },
        { "\"status\": 3,", "\"status\": 3", "not valid JSON: line 7" },
        { "\"status\": 3", "\"status\": 300", "\"status\" must be a number" },
        { "\"used_gpu\": true", "\"used_gpu\": \"yes\"", "\"used_gpu\" must be true or false" },
        { "\"libraries\"", "\"libs\"", "\"libraries\" must be a list" },
        { "\"/link\"", "\"link\"", "item 1 of \"read\": \"path\" must be an absolute path" },
        { "\"/out\"", "7", "item 1 of \"written\"" },
        { "\"proxy\"", "\"vpn\"", "\"kind\" must be" },
        { "\"sha256\"", "\"sum\"", "\"sha256\" must be" },
        { "/libz.so", "/liby.so", "it was edited or damaged" },
    };
    for (size_t i = 0; i < PT_COUNT(edits); i++) {
        const char *text = replaced(*state, sample(*state), edits[i][0], edits[i][1]);
        struct pt_error err;
        assert_null(pt_trace_parse(*state, text, strlen(text), &err));
        assert_int_equal(err.status, PT_USAGE);
        if (!strstr(err.message, edits[i][2]))
            fail_msg("'%s' lacks '%s'", err.message, edits[i][2]);
    }
}

static void no_part_of_a_trace_passes_for_the_whole(void **state)
{
    const char *text = sample(*state);
    struct pt_error err;
    for (size_t size = 0; size < strlen(text) - 1; size++)
        assert_null(pt_trace_parse(*state, text, size, &err));
    assert_null(pt_trace_read(*state, "/dev/null", &err));
    assert_string_equal(err.message, "trace /dev/null: it is empty");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(a_trace_reads_back_however_it_was_saved),
        arena_test(an_edit_is_refused_with_its_cause),
        arena_test(no_part_of_a_trace_passes_for_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
