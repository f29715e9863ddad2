#include "condarc.h"

#include <string.h>
#include <yaml.h>

#include "ptpack/locate/expand.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

static const char *text_of(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

static void add_path(struct pt_arena *arena, const yaml_node_t *node, pt_strings *paths)
{
    const char *text = text_of(node);
    if (text && *text)
        pt_strings_add(arena, paths, pt_expand_path(arena, text));
}

static void add_paths(struct pt_arena *arena, yaml_document_t *document, const yaml_node_t *node,
                      pt_strings *paths)
{
    if (node->type != YAML_SEQUENCE_NODE) {
        add_path(arena, node, paths);
        return;
    }
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++)
        add_path(arena, yaml_document_get_node(document, *item), paths);
}

static void read_document(struct pt_arena *arena, yaml_document_t *document,
                          struct pt_condarc *settings)
{
    const yaml_node_t *top = yaml_document_get_root_node(document);
    if (!top || top->type != YAML_MAPPING_NODE)
        return;
    for (const yaml_node_pair_t *pair = top->data.mapping.pairs.start;
         pair < top->data.mapping.pairs.top; pair++) {
        const char *key = text_of(yaml_document_get_node(document, pair->key));
        const yaml_node_t *value = yaml_document_get_node(document, pair->value);
        if (pt_equal(key, "envs_dirs") || pt_equal(key, "envs_path"))
            add_paths(arena, document, value, &settings->envs_dirs);
        else if (pt_equal(key, "root_prefix") || pt_equal(key, "root_dir"))
            add_path(arena, value, &settings->root_prefixes);
    }
}

/* NULL, or what is wrong with the text. */
static const char *parse(struct pt_arena *arena, const char *text, struct pt_condarc *settings)
{
    yaml_parser_t parser;
    yaml_document_t document;
    if (!yaml_parser_initialize(&parser))
        return "out of memory";
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    const char *problem = NULL;
    if (yaml_parser_load(&parser, &document)) {
        read_document(arena, &document, settings);
        yaml_document_delete(&document);
    } else {
        problem = pt_format(arena, "line %zu: %s", parser.problem_mark.line + 1,
                            parser.problem ? parser.problem : "out of memory");
    }
    yaml_parser_delete(&parser);
    return problem;
}

static void read_file(struct pt_arena *arena, const char *path, struct pt_condarc *settings)
{
    const char *real = pt_real_path(arena, path);
    if (!real || !pt_is_file(real) || pt_strings_contain(&settings->files_read, real))
        return;
    pt_push(arena, &settings->files_read, real);
    const char *text = pt_read_text(arena, AT_FDCWD, real);
    const char *problem = text ? parse(arena, text, settings) : "it cannot be read";
    /* mamba expands variables before it parses, so [${HOME}/envs] is a list to it. */
    if (problem && (!text || parse(arena, pt_expand_variables(arena, text), settings)))
        pt_warn("ignoring %s: %s", path, problem);
}

/* A file, or a folder of them in which a later name comes before an earlier one. */
static void read_source(struct pt_arena *arena, const char *path, struct pt_condarc *settings)
{
    read_file(arena, path, settings);
    pt_strings names = pt_list_folder(arena, AT_FDCWD, path);
    for (size_t i = names.count; i-- > 0;) {
        const char *name = names.items[i];
        if (pt_ends_with(name, ".yml") || pt_ends_with(name, ".yaml") ||
            pt_ends_with(name, "condarc") || pt_ends_with(name, "mambarc"))
            read_file(arena, pt_path_join(arena, path, name), settings);
    }
}

static void read_folder(struct pt_arena *arena, const char *folder, struct pt_condarc *settings)
{
    static const char *const names[] = { "mambarc.d", "mambarc", ".mambarc",
                                         "condarc.d", "condarc", ".condarc" };
    for (size_t i = 0; i < PT_COUNT(names); i++)
        read_source(arena, pt_path_join(arena, folder, names[i]), settings);
}

void pt_condarc_read_user(struct pt_arena *arena, struct pt_condarc *settings)
{
    static const struct {
        const char *path;
        bool holds_rc_files;
    } places[] = {
        { "$MAMBARC", false },
        { "~/.mambarc", false },
        { "~/.mamba", true },
        { "$XDG_CONFIG_HOME/mamba", true },
        { "~/.config/mamba", true },
        { "$CONDARC", false },
        { "$CONDA_PREFIX", true },
        { "~/.condarc", false },
        { "~/.conda", true },
        { "~/.config/conda", true },
        { "$XDG_CONFIG_HOME/conda", true },
    };
    for (size_t i = 0; i < PT_COUNT(places); i++) {
        const char *path = pt_expand_path(arena, places[i].path);
        if (*path == '$')
            continue;
        if (places[i].holds_rc_files)
            read_folder(arena, path, settings);
        else
            read_source(arena, path, settings);
    }
}

void pt_condarc_read_base(struct pt_arena *arena, const char *base, struct pt_condarc *settings)
{
    read_folder(arena, base, settings);
}

void pt_condarc_read_system(struct pt_arena *arena, struct pt_condarc *settings)
{
    read_folder(arena, "/var/lib/conda", settings);
    read_folder(arena, "/etc/conda", settings);
}
