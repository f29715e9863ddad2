#include "ptpack/util/descriptors.h"

#include <ctype.h>

#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

pt_strings pt_descriptor_folders(struct pt_arena *arena)
{
    pt_strings names = pt_list_folder(arena, AT_FDCWD, "/proc"), folders = { 0 };
    pt_each(name, &names)
        if (isdigit((unsigned char)**name))
            pt_push(arena, &folders, pt_format(arena, "/proc/%s/fd", *name));
    return folders;
}

pt_descriptors pt_writing_descriptors(struct pt_arena *arena, const char *folder)
{
    pt_descriptors writing = { 0 };
    pt_strings numbers = pt_list_folder(arena, AT_FDCWD, folder);
    pt_each(number, &numbers) {
        /* The link's own mode tells how the file was opened. */
        const char *path = pt_path_join(arena, folder, *number);
        struct stat link, file;
        if (lstat(path, &link) == 0 && (link.st_mode & S_IWUSR) && stat(path, &file) == 0)
            pt_push(arena, &writing,
                    (struct pt_descriptor){ *number, (link.st_mode & S_IRUSR) != 0, file });
    }
    return writing;
}
