#include "../helpers/unit.h"

#include <sys/mman.h>
#include <zstd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/pool.h"
#include "src/bundle/decoder.h"

enum {
    FRAMES = 100,
};

/* Frame n holds the byte n. */
static void write_frames(struct pt_bundle *bundle)
{
    for (size_t n = 0; n < FRAMES; n++) {
        char compressed[64];
        size_t size = ZSTD_compress(compressed, sizeof compressed, &(char){ (char)n }, 1, 1);
        struct pt_error err;
        assert_true(pt_write(bundle->fd, compressed, size, &err));
        const struct pt_frame frame = { size, 1, pt_sha256(compressed, size) };
        if (n < FRAMES - 1) {
            pt_push(bundle->arena, &bundle->manifest.frames, frame);
        } else {
            bundle->trailer.last_frame_size = size;
            bundle->trailer.last_frame_sha256 = frame.sha256;
        }
    }
}

static size_t count_threads(struct pt_arena *arena)
{
    return pt_list_folder(arena, AT_FDCWD, "/proc/self/task").count;
}

static void frames_stay_in_order_while_workers_are_added(void **state)
{
    pt_auto(fd) int fd = memfd_create("frames", MFD_CLOEXEC);
    struct pt_bundle bundle = { .arena = *state, .fd = fd };
    write_frames(&bundle);
    pt_auto(decoder) struct pt_decoder *decoder = pt_decoder_new(&bundle, NULL);
    struct pt_error err;
    size_t threads_at_first = 0;
    for (size_t n = 0; n < FRAMES; n++) {
        pt_set_threads(n < 80 ? 1 + n / 4 : 1);
        const struct pt_buffer *plain;
        assert_true(pt_decoder_next(decoder, &plain, &err));
        assert_int_equal(plain->size, 1);
        assert_int_equal(plain->bytes[0], n);
        if (n == 0)
            threads_at_first = count_threads(*state);
        if (n == 12)
            assert_int_equal(count_threads(*state), threads_at_first + 3);
    }
    assert_true(pt_decoder_finish(decoder, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(frames_stay_in_order_while_workers_are_added),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
