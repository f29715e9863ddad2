#include "ptpack/activation/quoting.h"

#include <string.h>

#include "ptpack/util/text.h"

enum {
    DEEPEST_NESTING = 64,
};

#define WORD_ENDS " \t\n;&|()<>"

struct here_document {
    const char *last_line;
    bool is_verbatim;
    bool strips_tabs;
};

typedef PT_VEC(struct here_document) here_documents;

struct scanner {
    struct pt_arena *arena;
    const char *script;
    const char *at;
    enum pt_quoting *quoting;
    here_documents pending; /* their text starts on the next line */
    unsigned depth;
};

static void scan_commands(struct scanner *scanner, char close);

/* Stops at the script's end. */
static void take(struct scanner *scanner, size_t size, enum pt_quoting quoting)
{
    for (; size && *scanner->at; size--)
        scanner->quoting[scanner->at++ - scanner->script] = quoting;
}

/* A byte, an escape or a substitution, at a place where variables expand. */
static void scan_piece(struct scanner *scanner, enum pt_quoting quoting)
{
    const char *at = scanner->at;
    if (*at == '\\' && (quoting == PT_UNQUOTED || strchr("$`\"\\\n", at[1]))) {
        take(scanner, 1, PT_QUOTE_MARK);
        take(scanner, 1, at[1] == '\n' ? PT_QUOTE_MARK : PT_VERBATIM);
    } else if ((*at == '`' || pt_starts_with(at, "$(")) && scanner->depth < DEEPEST_NESTING) {
        take(scanner, *at == '$' ? 2 : 1, quoting);
        scanner->depth++;
        scan_commands(scanner, *at == '`' ? '`' : ')');
        scanner->depth--;
        take(scanner, 1, quoting);
    } else {
        take(scanner, 1, quoting);
    }
}

/* Returns false if no quotation starts here. */
static bool scan_quotation(struct scanner *scanner)
{
    bool has_escapes = pt_starts_with(scanner->at, "$'");
    char quote = scanner->at[has_escapes];
    if (quote != '"' && quote != '\'')
        return false;
    take(scanner, has_escapes ? 2 : 1, PT_QUOTE_MARK);
    while (*scanner->at && *scanner->at != quote) {
        if (quote == '"')
            scan_piece(scanner, PT_DOUBLE_QUOTED);
        else if (has_escapes)
            take(scanner, *scanner->at == '\\' ? 2 : 1, PT_VERBATIM);
        else
            take(scanner, 1, PT_SINGLE_QUOTED);
    }
    take(scanner, 1, PT_QUOTE_MARK);
    return true;
}

static void scan_here_operator(struct scanner *scanner)
{
    struct here_document document = { .strips_tabs = scanner->at[2] == '-' };
    take(scanner, document.strips_tabs ? 3 : 2, PT_UNQUOTED);
    take(scanner, strspn(scanner->at, " \t"), PT_UNQUOTED);
    const char *start = scanner->at;
    while (!strchr(WORD_ENDS, *scanner->at))
        if (!scan_quotation(scanner))
            take(scanner, 1, *scanner->at == '\\' ? PT_QUOTE_MARK : PT_UNQUOTED);
    char *word = pt_alloc(scanner->arena, (size_t)(scanner->at - start) + 1);
    document.last_line = word;
    for (const char *at = start; at < scanner->at; at++) {
        if (scanner->quoting[at - scanner->script] == PT_QUOTE_MARK)
            document.is_verbatim = true;
        else
            *word++ = *at;
    }
    pt_push(scanner->arena, &scanner->pending, document);
}

static void scan_here_document(struct scanner *scanner, const struct here_document *document)
{
    while (*scanner->at) {
        const char *line = scanner->at + (document->strips_tabs ? strspn(scanner->at, "\t") : 0);
        const char *end = strchrnul(line, '\n');
        bool is_last = (size_t)(end - line) == strlen(document->last_line) &&
                       pt_starts_with(line, document->last_line);
        if (is_last || document->is_verbatim)
            take(scanner, (size_t)(end - scanner->at) + 1, PT_VERBATIM);
        if (is_last)
            return;
        while (*scanner->at && scanner->at <= end)
            scan_piece(scanner, PT_HERE_DOCUMENT);
    }
}

static void scan_newline(struct scanner *scanner)
{
    here_documents documents = scanner->pending;
    scanner->pending = (here_documents){ 0 };
    take(scanner, 1, PT_UNQUOTED);
    pt_each(document, &documents)
        scan_here_document(scanner, document);
}

static bool starts_word(const struct scanner *scanner)
{
    const char *at = scanner->at;
    return at == scanner->script || at[-1] == '\n' || at[-1] == '(' ||
           (strchr(" \t;&|", at[-1]) && scanner->quoting[at - 1 - scanner->script] == PT_UNQUOTED);
}

static bool is_at_word(const struct scanner *scanner, const char *word)
{
    return pt_starts_with(scanner->at, word) && strchr(WORD_ENDS, scanner->at[strlen(word)]) &&
           starts_word(scanner);
}

/* Up to `close`. The parentheses of a case's patterns do not count, as they need not be paired. */
static void scan_commands(struct scanner *scanner, char close)
{
    size_t parentheses = 0, cases = 0;
    bool is_arithmetic = close == ')' && *scanner->at == '(';
    while (*scanner->at) {
        const char *at = scanner->at;
        if (*at == close && (close == '`' || (!parentheses && !cases)))
            return;
        if (is_at_word(scanner, "case"))
            cases++;
        else if (cases && is_at_word(scanner, "esac"))
            cases--;
        else if (!cases && *at == '(')
            parentheses++;
        else if (!cases && *at == ')' && parentheses)
            parentheses--;
        if (pt_starts_with(at, "((") || pt_starts_with(at, "))"))
            is_arithmetic = *at == '(';

        if (*at == '\n')
            scan_newline(scanner);
        else if (*at == '#' && starts_word(scanner))
            take(scanner, strcspn(at, close == '`' ? "\n`" : "\n"), PT_COMMENT);
        else if (pt_starts_with(at, "<<<"))
            take(scanner, strlen("<<<"), PT_UNQUOTED);
        else if (pt_starts_with(at, "<<") && !is_arithmetic)
            scan_here_operator(scanner);
        else if (!scan_quotation(scanner))
            scan_piece(scanner, PT_UNQUOTED);
    }
}

const enum pt_quoting *pt_shell_quoting(struct pt_arena *arena, const char *script)
{
    enum pt_quoting *quoting = pt_alloc(arena, (strlen(script) + 1) * sizeof *quoting);
    scan_commands(&(struct scanner){ arena, script, script, .quoting = quoting }, '\0');
    return quoting;
}
