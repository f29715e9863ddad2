#include "ptpack/target/probe_root.h"

#include "probe_parts.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "questions.h"

struct pt_target *pt_probe_root(const struct pt_system *system, const char *folder,
                                const struct pt_needs *needs)
{
    struct pt_arena *arena = system->arena;
    const char *name = pt_path_name(pt_absolute_path(arena, folder));
    struct pt_target *target = pt_new(arena, struct pt_target);
    *target = (struct pt_target){
        .label = *name ? name : "this machine's system",
        .arch = system->arch,
        .glibc = system->glibc,
        .is_musl = system->is_musl,
        .lenient_loader = pt_system_has_lenient_loader(system),
        .probed = !system->is_sysroot,
    };
    const pt_strings names = needs ? pt_needs_questions(arena, needs).libraries : (pt_strings){ 0 };
    pt_probe_libraries(system, needs ? &names : NULL, target);
    if (system->is_sysroot)
        pt_push(arena, &target->assumptions,
                "A sysroot holds glibc alone, so the target's other libraries and its programs are "
                "not known.");
    else
        pt_probe_usual_programs(system, target);
    return target;
}
