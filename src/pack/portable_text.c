#include "portable_text.h"

#include <string.h>

#include "ptpack/util/path.h"

#define TOP "${_ptpack_top}"
/* What follows is a comment to Python, Perl, R, Ruby and Tcl, and a command to the shell. */
#define FOR_THE_SHELL "\f#/ 2>/dev/null || "

struct subject {
    const struct pt_env *env;
    struct pt_arena *arena;
    const struct pt_file *file;
    const char *text;
    pt_respellings *respellings;
};

static const char *for_each_component(struct pt_arena *arena, const char *path, const char *piece)
{
    pt_strings components = pt_split(arena, path, '/');
    pt_each(component, &components)
        *component = piece;
    return pt_join(arena, &components, "");
}

const char *pt_shell_finding_top(struct pt_arena *arena, const char *path)
{
    /* A job's PATH may hold the env alone. */
    return pt_format(arena,
                     "_ptpack_top=$(PATH=/usr/bin:/bin:$PATH readlink -f -- \"${BASH_SOURCE:-$0}\")"
                     " || exit 127; _ptpack_top=${_ptpack_top%%%s}",
                     for_each_component(arena, path, "/*"));
}

static const char *python_top(const struct subject *subject)
{
    return pt_format(subject->arena, "__import__('os').path.abspath(__file__ + '%s')",
                     for_each_component(subject->arena, subject->file->entry.path, "/.."));
}

/* Adds a record that is packed as `packed`, and relocated to the `size` bytes now at `offset`. */
static void replace(const struct subject *subject, size_t offset, size_t size, const char *packed)
{
    if (pt_records_overlap(&subject->file->entry.records, offset, offset + size))
        return;
    struct pt_record record = { .kind = PT_RECORD_TEXT,
                                .offset = offset,
                                .packed = pt_memdup(subject->arena, subject->text + offset, size) };
    pt_push(subject->arena, &record.parts, record.packed);
    pt_push(subject->arena, subject->respellings, (struct pt_respelling){ record, packed });
}

/* The quotation mark that is open at `offset`, going by that line alone; or NUL. */
static char open_quote(const char *text, size_t offset)
{
    const char *newline = memrchr(text, '\n', offset);
    char quote = '\0';
    for (const char *at = newline ? newline + 1 : text; at < text + offset; at++) {
        if (*at == '\\')
            at++;
        else if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
    }
    return quote;
}

/* Whether it is the prefix as planning found it, not something that an earlier export added. */
static bool is_plain_path(const struct pt_record *record)
{
    return record->kind == PT_RECORD_TEXT && *record->packed == '/';
}

static bool is_shell(const char *name)
{
    return pt_equal(name, "sh") || pt_equal(name, "bash") || pt_equal(name, "dash") ||
           pt_equal(name, "ksh") || pt_equal(name, "zsh");
}

static bool is_python(const char *name)
{
    return pt_starts_with(name, "python") || pt_starts_with(name, "pypy");
}

/* Returns whether there was any path. */
static bool respell_for_shell(const struct subject *subject)
{
    bool has_any = false;
    pt_each(each, subject->respellings) {
        if (!is_plain_path(&each->record))
            continue;
        bool is_literal = open_quote(subject->text, each->record.offset) == '\'';
        each->packed =
            pt_join(subject->arena, &each->record.parts, is_literal ? "'\"" TOP "\"'" : TOP);
        has_any = true;
    }
    return has_any;
}

/*
 * The start of a script that has the interpreter at `place` run it; NULL if its language has no
 * room for one. `line` is the rest of the shebang after the interpreter, and any coding line.
 */
static const char *trampoline(const struct subject *subject, const char *place, const char *line)
{
    struct pt_arena *arena = subject->arena;
    const char *name = pt_path_name(place), *newline = strchrnul(line, '\n');
    const char *argument = pt_trim(arena, pt_memdup(arena, line, (size_t)(newline - line)));
    const char *quoted = *argument ? pt_format(arena, " %s", pt_shell_quote(arena, argument)) : "";
    const char *start =
        pt_format(arena, "#!/bin/sh\n%s" FOR_THE_SHELL "%s; ", *newline ? newline + 1 : "",
                  pt_shell_finding_top(arena, subject->file->entry.path));
    const char *program = pt_format(arena, "\"" TOP "\"/%s", pt_shell_quote(arena, place));
    if (is_python(name) || pt_equal(name, "Rscript") || pt_starts_with(name, "tclsh") ||
        pt_starts_with(name, "wish"))
        return pt_format(arena, "%sexec %s%s \"$0\" \"$@\"\n", start, program, quoted);
    /* These two would hand the script back to the shell that its first line names. */
    if (pt_starts_with(name, "perl") || pt_starts_with(name, "ruby"))
        return pt_format(arena, "%sexec %s -x \"$0\" \"$@\"\n#!%s %s\n", start, program, name,
                         argument);
    if (is_shell(name))
        return pt_format(arena,
                         "%s[ \"${_PTPACK_STARTED-}\" = $$ ] || _PTPACK_STARTED=$$ exec %s%s "
                         "\"$0\" \"$@\"; unset _PTPACK_STARTED\n",
                         start, program, quoted);
    if (pt_equal(name, "node") && !newline[*newline == '\n'])
        return pt_format(arena, "#!/bin/sh\n':' //; %s; exec %s%s \"$0\" \"$@\"\n",
                         pt_shell_finding_top(arena, subject->file->entry.path), program, quoted);
    return NULL;
}

static void respell_shebang(const struct subject *subject)
{
    struct pt_arena *arena = subject->arena;
    struct pt_respelling *first = subject->respellings->items;
    const pt_strings *parts = &first->record.parts;
    if (strchr(parts->items[0], '\n')) {
        /* An installer's own trampoline, in which the interpreter is a word for the shell. */
        const char *top = pt_format(arena, "\"$(%s; printf %%s \"" TOP "\")\"",
                                    pt_shell_finding_top(arena, subject->file->entry.path));
        first->packed = pt_join(arena, parts, top);
        return;
    }
    const char *path = parts->items[1];
    if (parts->count > 2 || *path != '/')
        return;
    size_t size = strcspn(path, " \t\n");
    const char *place = pt_memdup(arena, path + 1, size - 1);
    first->packed = trampoline(subject, place, path + size);
    if (first->packed && is_shell(pt_path_name(place)))
        respell_for_shell(subject);
}

static bool is_coding_line(struct pt_arena *arena, const char *line)
{
    const char *alone = pt_memdup(arena, line, strcspn(line, "\n"));
    return *alone == '#' && line[strlen(alone)] && pt_glob_match("*coding[:=]*", alone);
}

/* A script whose interpreter is the system's, or the first in PATH. */
static void respell_script(const struct subject *subject)
{
    struct pt_arena *arena = subject->arena;
    const char *text = subject->text;
    size_t size = strcspn(text, "\n");
    if (!text[size])
        return;
    const char *command =
        pt_trim(arena, pt_memdup(arena, text + strlen("#!"), size - strlen("#!")));
    bool searches = pt_starts_with(command, "/usr/bin/env ");
    if (searches)
        command = pt_trim(arena, command + strlen("/usr/bin/env "));
    const char *program = pt_memdup(arena, command, strcspn(command, " \t"));
    if (is_shell(pt_path_name(program))) {
        if (respell_for_shell(subject))
            replace(subject, size, 1,
                    pt_format(arena, "\n" FOR_THE_SHELL "%s\n",
                              pt_shell_finding_top(arena, subject->file->entry.path)));
        return;
    }
    /* Nothing puts the env in PATH, so this would be the host's. */
    const char *place = pt_path_join(arena, "bin", program);
    if (!searches || !strstr(subject->file->entry.path, "bin/") ||
        !pt_env_resolve(subject->env, arena, place, NULL))
        return;
    size_t end = size + 1;
    if (is_coding_line(arena, text + end))
        end += strcspn(text + end, "\n") + 1;
    const char *start = trampoline(
        subject, place,
        pt_format(arena, "%s%.*s", command + strlen(program), (int)(end - size), text + size));
    if (start)
        replace(subject, 0, end, start);
}

/* Without `home`, Python follows bin/python to its base. With a wrong one, it tries the host's. */
static void hide_home(const struct subject *subject)
{
    for (const char *line = subject->text; *line; line += *line == '\n') {
        const char *key = line + strspn(line, " \t");
        if (strncasecmp(key, "home", strlen("home")) == 0 &&
            key[strlen("home") + strspn(key + strlen("home"), " \t")] == '=')
            replace(subject, (size_t)(key - subject->text), strlen("home"), "packed-home");
        line = strchrnul(line, '\n');
    }
}

/* site.py takes a line for a path from the file's own folder. */
static void respell_path_file(const struct subject *subject)
{
    const char *folder = pt_path_parent(subject->arena, subject->file->entry.path);
    const char *top = for_each_component(subject->arena, folder, "/..") + 1;
    pt_each(each, subject->respellings)
        if (is_plain_path(&each->record) &&
            (!each->record.offset || subject->text[each->record.offset - 1] == '\n'))
            each->packed = pt_join(subject->arena, &each->record.parts, top);
}

static void respell_python_strings(const struct subject *subject)
{
    pt_each(each, subject->respellings) {
        char quote = open_quote(subject->text, each->record.offset);
        if (is_plain_path(&each->record) && quote)
            each->packed = pt_join(
                subject->arena, &each->record.parts,
                pt_format(subject->arena, "%c + %s + %c", quote, python_top(subject), quote));
    }
}

/* For a library that has the place of its data built in: has a module name it in a variable. */
static void name_data(const struct subject *subject, const char *condition, const char *variable,
                      const char *below_root)
{
    const char *place = pt_path_join(subject->arena, subject->file->root->place, below_root);
    size_t size = strlen(subject->text);
    if (pt_ends_with(subject->text, "\n") &&
        pt_env_resolve(subject->env, subject->arena, place, NULL))
        replace(subject, size - 1, 1,
                pt_format(subject->arena,
                          "\n# Added by ptpack, until the env is relocated.\n"
                          "%s__import__('os').environ.setdefault('%s', %s + '/%s')\n",
                          condition, variable, python_top(subject), place));
}

static void name_certificates(const struct subject *subject)
{
    name_data(subject, "get_default_verify_paths().cafile or ", "SSL_CERT_FILE", "ssl/cacert.pem");
}

/* Tcl also looks beside the program, which in a venv is the wrong place. */
static void name_tcl_scripts(const struct subject *subject)
{
    if (subject->file->root->kind != PT_ROOT_BASE_PYTHON)
        return;
    bool is_new = pt_env_find(
        subject->env, pt_path_join(subject->arena, subject->file->root->place, "lib/tcl9.0"));
    name_data(subject, "", "TCL_LIBRARY", is_new ? "lib/tcl9.0" : "lib/tcl8.6");
}

static const struct known_file {
    const char *glob;
    void (*respell)(const struct subject *subject);
} known_files[] = {
    { "pyvenv.cfg", hide_home },
    { "*-packages/*.pth", respell_path_file },
    { "*-packages/_*editable*.py", respell_python_strings },
    { "*/_sysconfigdata*.py", respell_python_strings },
    { "*lib/python3.[0-9]/ssl.py", name_certificates },
    { "*lib/python3.[0-9][0-9t]/ssl.py", name_certificates },
    { "*lib/python3.[0-9][0-9]t/ssl.py", name_certificates },
    { "*lib/python3*/tkinter/__init__.py", name_tcl_scripts },
};

static const struct known_file *known_file(const struct pt_file *file)
{
    for (size_t i = 0; i < PT_COUNT(known_files); i++)
        if (pt_glob_match(known_files[i].glob, file->entry.path))
            return &known_files[i];
    return NULL;
}

static bool has_shebang_record(const struct pt_file *file)
{
    return file->entry.records.count && file->entry.records.items[0].kind == PT_RECORD_SHEBANG;
}

bool pt_may_be_portable(const struct pt_file *file)
{
    const struct pt_entry *entry = &file->entry;
    /* Hooks are sourced, and cannot tell where they are. */
    if (!file->root || file->elf_on_disk || pt_path_below(entry->path, "etc/conda"))
        return false;
    bool may_be_script =
        (entry->mode & 0100) && (entry->records.count || strstr(entry->path, "bin/"));
    return may_be_script || has_shebang_record(file) || known_file(file);
}

void pt_respell_portably(const struct pt_env *env, const struct pt_file *file, const char *text,
                         pt_respellings *respellings)
{
    const struct subject subject = { env, env->arena, file, text, respellings };
    const struct known_file *known = known_file(file);
    if (known)
        known->respell(&subject);
    else if (has_shebang_record(file))
        respell_shebang(&subject);
    else if (pt_starts_with(text, "#!"))
        respell_script(&subject);
}
