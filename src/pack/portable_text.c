#include "portable_text.h"

#include <string.h>

#include "ptpack/activation/quoting.h"
#include "ptpack/relocate/shebang.h"
#include "ptpack/util/path.h"

#define TOP "${_ptpack_top}"
/* A job's PATH may hold the env alone. */
#define REAL_PATH "PATH=/usr/bin:/bin:$PATH readlink -f --"
/* What the script starts by name is then the env's, as after activation. */
#define EXTEND_PATH                                                                                \
    "case :$PATH: in *:\"" TOP "\"/bin:*) ;; *) export PATH=\"" TOP "/bin:$PATH\" ;; esac"

struct subject {
    const struct pt_env *env;
    struct pt_arena *arena;
    const struct pt_file *file;
    const char *text;
    pt_respellings *respellings;
    struct pt_unportable *unportable;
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
    return pt_format(
        arena, "_ptpack_top=$(" REAL_PATH " \"$0\") || exit 127; _ptpack_top=${_ptpack_top%%%s}",
        for_each_component(arena, path, "/*"));
}

/*
 * The same for a shell script, which may be sourced. dash then does not tell which file it reads,
 * but has it open. The top stays as it was if the script is not found.
 */
static const char *sourced_finding_top(const struct subject *subject)
{
    const char *path = pt_shell_quote(subject->arena, subject->file->entry.path);
    return pt_format(
        subject->arena,
        "for _ptpack_file in \"${BASH_SOURCE:-$0}\" /proc/$$/fd/10 /proc/$$/fd/11 "
        "/proc/$$/fd/12 \"${PTPACK_ACTIVE-}\"/%s; do [ -f \"$_ptpack_file\" ] || continue; "
        "_ptpack_file=$(" REAL_PATH " \"$_ptpack_file\"); case $_ptpack_file in */%s) "
        "_ptpack_top=${_ptpack_file%%/%s}; " EXTEND_PATH "; break ;; esac; done",
        path, path, path);
}

#define NEED_TOP ": \"${_ptpack_top:?the env is not found; run its bin/conda-unpack}\""

static const char *python_top(const struct subject *subject)
{
    return pt_format(subject->arena, "__import__('os').path.abspath(__file__ + '%s')",
                     for_each_component(subject->arena, subject->file->entry.path, "/.."));
}

/* Adds a record that is packed as `packed`, and relocated to the `size` bytes now at `offset`. */
static bool replace(const struct subject *subject, size_t offset, size_t size, const char *packed)
{
    if (pt_records_overlap(&subject->file->entry.records, offset, offset + size))
        return false;
    struct pt_record record = { .kind = PT_RECORD_TEXT,
                                .offset = offset,
                                .packed = pt_memdup(subject->arena, subject->text + offset, size) };
    pt_push(subject->arena, &record.parts, record.packed);
    pt_push(subject->arena, subject->respellings, (struct pt_respelling){ record, packed });
    return true;
}

/* In Python, the quotation mark that is open at `offset`, going by that line alone; or NUL. */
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

static void name_as_bound(const struct subject *subject)
{
    pt_strings_add(subject->arena, &subject->unportable->bound, subject->file->entry.path);
}

/* Of the paths in the first `size` bytes; the rest are named. Returns whether there was any. */
static bool respell_for_shell(const struct subject *subject, size_t size)
{
    static const char *const tops[] = {
        [PT_UNQUOTED] = "\"" TOP "\"",        [PT_DOUBLE_QUOTED] = TOP, [PT_HERE_DOCUMENT] = TOP,
        [PT_SINGLE_QUOTED] = "'\"" TOP "\"'", [PT_COMMENT] = NULL,
    };
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const enum pt_quoting *quoting = pt_shell_quoting(arena, subject->text);
    bool has_any = false;
    pt_each(each, subject->respellings) {
        if (!is_plain_path(&each->record))
            continue;
        enum pt_quoting here =
            each->record.offset < size ? quoting[each->record.offset] : PT_VERBATIM;
        if (tops[here]) {
            each->packed = pt_join(subject->arena, &each->record.parts, tops[here]);
            has_any = true;
        } else if (here != PT_COMMENT) {
            name_as_bound(subject);
        }
    }
    return has_any;
}

/* What a script's first line asks for. */
struct interpreter {
    const char *place;
    pt_strings arguments;
    const char *setup;  /* shell commands, each followed by "; " */
    const char *coding; /* Python's coding line, or "" */
};

/* The start of a script that has the interpreter run it; NULL if its language has no room for one.
 */
static const char *trampoline(const struct subject *subject, const struct interpreter *interpreter)
{
    struct pt_arena *arena = subject->arena;
    const char *path = subject->file->entry.path, *name = pt_path_name(interpreter->place);
    const char *program =
        pt_format(arena, "\"" TOP "\"/%s", pt_shell_quote(arena, interpreter->place));
    const char *command = program;
    pt_each(argument, &interpreter->arguments)
        command = pt_format(arena, "%s %s", command, pt_shell_quote(arena, *argument));
    const char *head = pt_format(arena, "#!/bin/sh\n%s" PT_FOR_THE_SHELL, interpreter->coding);
    const char *setup =
        pt_format(arena, "%s; %s", pt_shell_finding_top(arena, path), interpreter->setup);
    if (pt_is_python(name) || pt_equal(name, "Rscript") || pt_starts_with(name, "tclsh") ||
        pt_starts_with(name, "wish"))
        return pt_format(arena, "%s%sexec %s \"$0\" \"$@\"\n", head, setup, command);
    /* These two would hand the script back to the shell that its first line names. */
    if (pt_starts_with(name, "perl") || pt_starts_with(name, "ruby"))
        return pt_format(arena, "%s%sexec %s -x \"$0\" \"$@\"\n#!%s %s\n", head, setup, program,
                         name, pt_join(arena, &interpreter->arguments, " "));
    /* A script that is sourced stays in its caller's shell. */
    if (is_shell(name))
        return pt_format(
            arena,
            "%s%s; " NEED_TOP "; [ \"${_PTPACK_STARTED-}\" = $$ ] || [ ! \"$0\" -ef \"" TOP
            "\"/%s ] || _PTPACK_STARTED=$$ exec %s \"$0\" \"$@\"; unset _PTPACK_STARTED\n",
            head, sourced_finding_top(subject), pt_shell_quote(arena, path), command);
    if (pt_equal(name, "node") && !*interpreter->coding)
        return pt_format(arena, "#!/bin/sh\n':' //; %sexec %s \"$0\" \"$@\"\n", setup, command);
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
    const char *end = strchrnul(path, '\n');
    struct interpreter interpreter = { pt_memdup(arena, path + 1, size - 1), .setup = "",
                                       .coding = *end ? end + 1 : "" };
    /* The kernel passes all that follows as one argument. */
    const char *argument =
        pt_trim(arena, pt_memdup(arena, path + size, (size_t)(end - path) - size));
    if (*argument)
        pt_push(arena, &interpreter.arguments, argument);
    first->packed = trampoline(subject, &interpreter);
    if (first->packed && is_shell(pt_path_name(interpreter.place)))
        respell_for_shell(subject, strlen(subject->text));
}

static pt_strings words_of(struct pt_arena *arena, const char *line)
{
    pt_strings words = { 0 };
    while (*(line += strspn(line, " \t"))) {
        size_t size = strcspn(line, " \t");
        pt_push(arena, &words, pt_memdup(arena, line, size));
        line += size;
    }
    return words;
}

/* Reads `env [-S] [NAME=VALUE]... PROGRAM [ARGUMENT]...`. Returns false if there is more to it. */
static bool read_env_command(struct pt_arena *arena, const pt_strings *words,
                             struct interpreter *interpreter)
{
    bool is_plain = true;
    *interpreter = (struct interpreter){ .setup = EXTEND_PATH "; " };
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (i == 1 && pt_starts_with(word, "-S"))
            word += strlen("-S");
        else if (i == 1 && pt_starts_with(word, "--split-string="))
            word += strlen("--split-string=");
        is_plain &= !strpbrk(word, "\"'\\$#");
        if (!*word)
            continue;
        if (interpreter->place)
            pt_push(arena, &interpreter->arguments, word);
        else if (*word == '-')
            is_plain = false;
        else if (strchr(word, '='))
            interpreter->setup =
                pt_format(arena, "%sexport %s; ", interpreter->setup, pt_shell_quote(arena, word));
        else if (is_plain || pt_is_python(word))
            interpreter->place = pt_path_join(arena, "bin", word);
    }
    return is_plain;
}

/* Whether a script without paths gains from the env in PATH, and can bear another line. */
static bool may_start_programs(const struct subject *subject, const char *body)
{
    bool has_payload = strlen(subject->text) < subject->file->entry.size;
    bool is_also_javascript =
        pt_starts_with(body, "':'") || pt_starts_with(body, "\":\"") || pt_starts_with(body, "//");
    return !has_payload && !is_also_javascript &&
           (pt_path_below(subject->file->entry.path, "bin") || strstr(body, "python"));
}

/* The end of the first line in which the script gives its own file to a command; else NULL. */
static const char *line_passing_self_to(struct pt_arena *arena, const char *body,
                                        const char *command)
{
    for (const char *start = body; *start; start += *start == '\n') {
        const char *line = pt_memdup(arena, start, strcspn(start, "\n"));
        start += strlen(line);
        /* With these it wants its name or its folder, and not its text. */
        if (strstr(line, "dirname") || strstr(line, "basename") || strstr(line, "readlink") ||
            strstr(line, "realpath") || strstr(line, "echo ") || strstr(line, "exec -a"))
            continue;
        const char *arguments = strstr(line, command);
        if (arguments && (strstr(arguments, " \"$0\"") || strstr(arguments, " $0")))
            return start;
    }
    return NULL;
}

/* It finds a payload by the number of its line, so no line may be added. */
static bool counts_own_lines(const char *body)
{
    static const char *const readers[] = { "tail ", "head ", "sed ", "awk " };
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    for (size_t i = 0; i < PT_COUNT(readers); i++)
        if (line_passing_self_to(arena, body, readers[i]))
            return true;
    return false;
}

/* A script whose interpreter is the system's, or the first in PATH. */
static void respell_script(const struct subject *subject)
{
    struct pt_arena *arena = subject->arena;
    const char *text = subject->text, *body = strchr(text, '\n');
    if (!body)
        return;
    pt_strings words = words_of(
        arena, pt_memdup(arena, text + strlen("#!"), (size_t)(body - text) - strlen("#!")));
    if (!words.count)
        return;
    body++;
    const char *coding = pt_take_coding_line(arena, &body);
    size_t head_size = (size_t)(body - text);
    struct interpreter interpreter = { .place = words.items[0] };
    bool searches = pt_equal(pt_path_name(words.items[0]), "env");
    bool is_plain = !searches || read_env_command(arena, &words, &interpreter);
    if (!interpreter.place)
        return;
    if (is_shell(pt_path_name(interpreter.place))) {
        if (counts_own_lines(body)) {
            respell_for_shell(subject, 0);
            return;
        }
        /* What follows `exec perl -x "$0"` is not for the shell. */
        const char *end = line_passing_self_to(arena, body, "exec");
        bool has_paths = respell_for_shell(subject, end ? (size_t)(end - text) : strlen(text));
        if (has_paths || may_start_programs(subject, body))
            replace(subject, head_size - 1, 1,
                    pt_format(arena, "\n" PT_FOR_THE_SHELL "%s%s\n", sourced_finding_top(subject),
                              has_paths ? "; " NEED_TOP : ""));
        return;
    }
    /* Nothing puts the env in PATH, so this would be the host's. */
    if (!searches || !pt_env_resolve(subject->env, arena, interpreter.place, NULL))
        return;
    interpreter.coding = coding;
    const char *start = is_plain ? trampoline(subject, &interpreter) : NULL;
    if (!start || !replace(subject, 0, head_size, start))
        pt_push(arena, &subject->unportable->searching, subject->file->entry.path);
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

/* Has a string take the top from the expression `top`. Returns false if the path is in none. */
static bool respell_python_string(const struct subject *subject, struct pt_respelling *path,
                                  const char *top)
{
    char quote = open_quote(subject->text, path->record.offset);
    if (quote)
        path->packed = pt_join(subject->arena, &path->record.parts,
                               pt_format(subject->arena, "%c + %s + %c", quote, top, quote));
    return quote != '\0';
}

static void respell_python_strings(const struct subject *subject)
{
    pt_each(each, subject->respellings)
        if (is_plain_path(&each->record))
            respell_python_string(subject, each, python_top(subject));
}

/* site.py takes a line for a path from the file's own folder, or runs it with that as `sitedir`. */
static void respell_path_file(const struct subject *subject)
{
    struct pt_arena *arena = subject->arena;
    const char *up =
        for_each_component(arena, pt_path_parent(arena, subject->file->entry.path), "/..");
    const char *top = pt_format(
        arena,
        "__import__('os').path.abspath(__import__('sys')._getframe(1).f_locals['sitedir'] + '%s')",
        up);
    pt_each(each, subject->respellings) {
        if (!is_plain_path(&each->record))
            continue;
        const char *newline = memrchr(subject->text, '\n', each->record.offset);
        const char *start = newline ? newline + 1 : subject->text;
        const char *line = pt_memdup(arena, start, strcspn(start, "\n"));
        bool is_simple_code = pt_starts_with(line, "import") && !strstr(line, "exec(") &&
                              !strstr(line, "lambda") && !strstr(line, " for ") &&
                              !strchr(line, '%');
        if (start == subject->text + each->record.offset)
            each->packed = pt_join(arena, &each->record.parts, up + 1);
        else if (*line != '#' && !(is_simple_code && respell_python_string(subject, each, top)))
            name_as_bound(subject);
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
    /* Python's own modules are imported, and would lose their bytecode. */
    bool is_module =
        pt_glob_match("*lib/python3*/*.py", entry->path) && !strstr(entry->path, "-packages/");
    bool may_be_script = (entry->mode & 0100) && (entry->records.count || !is_module);
    return may_be_script || has_shebang_record(file) || known_file(file);
}

void pt_respell_portably(const struct pt_env *env, const struct pt_file *file, const char *text,
                         pt_respellings *respellings, struct pt_unportable *unportable)
{
    const struct subject subject = { env, env->arena, file, text, respellings, unportable };
    const struct known_file *known = known_file(file);
    if (known)
        known->respell(&subject);
    else if (has_shebang_record(file))
        respell_shebang(&subject);
    else if (pt_starts_with(text, "#!"))
        respell_script(&subject);
}
