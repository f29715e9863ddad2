#include "lacking.h"

#include "ptpack/util/log.h"

void pt_lacking_add(struct pt_lacking *lacking, const struct pt_error *cause)
{
    pthread_mutex_lock(&lacking->lock);
    pt_push(lacking->arena, &lacking->messages, pt_strdup(lacking->arena, cause->message));
    pthread_mutex_unlock(&lacking->lock);
}

bool pt_lacking_check(struct pt_lacking *lacking, const struct pt_tree *base, struct pt_error *err)
{
    if (!lacking->messages.count)
        return true;
    pt_progress_end();
    pt_strings_sort(&lacking->messages);
    size_t count = 0;
    const char *last = NULL;
    pt_each(message, &lacking->messages) {
        /* Several files may be made from one. */
        if (pt_equal(*message, last))
            continue;
        last = *message;
        count++;
        pt_error_set(err, PT_DAMAGED, "%s", *message);
        pt_log_error(err);
    }
    pt_error_set(err, PT_DAMAGED,
                 "the base %s is not as it was unpacked: the delta needs the %zu file%s above",
                 base->path, count, pt_plural(count));
    return pt_hint(err, "Bring a full bundle: on the laptop, add --full to the update's command.");
}
