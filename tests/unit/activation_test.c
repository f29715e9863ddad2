#include "ptpack/activation/activation.h"

#include <stdlib.h>
#include <string.h>

#include "../helpers/unit.h"

static void put(struct pt_env *env, const char *path, const char *text)
{
    pt_env_put_content(env, path, text, strlen(text), 0644);
}

static const char *folders(const struct pt_env *env, const pt_strings *variables)
{
    struct pt_activation_path path;
    struct pt_error err;
    assert_true(pt_activation_path(env, variables, "L", &path, &err));
    return pt_join(env->arena, &path.folders, ":");
}

static void hooks_are_read_as_a_shell_would_run_them(void **state)
{
    static const char *const cases[][2] = {
        { "export L=/a:${L:-}", "/a" },
        { "L=\"$CONDA_PREFIX/lib${L:+:$L}\"; L=$L:~/b:$HOME/c", "/env/lib:/home/b:/home/c" },
        { "d='/a b'\nexport X=1 \"L=${d}/lib\" # L=/no", "/a b/lib" },
        { "L=/a; L+=:/b/../c/", "/a:/c" },
        { "L=${SDK:-/opt/sdk}/lib:$OTHER/lib:$(where):relative", "/opt/sdk/lib" },
        { "L=/a command; (L=/b); echo L=/c; cat <<'END'\nL=/d\nEND\n", "" },
        { "L=/a; unset L", "" },
        { "if [ -z \"$L\" ]; then L=/a; else L=/a:$L; fi", "/a" },
        { "if [ x = y ]; then L=/a; elif [ -d / ]; then L=/b; else L=/c; fi", "/b" },
        { "[ -d /no/such/folder ] && L=/a; [[ -d / ]] && L=$L:/b", "/b" },
        { "case :$L: in *:/a:*) ;; *) L=/a:$L ;; esac\nL=$L:/b", "/a:/b" },
        { "for d in /a /b; do L=$d:$L; done", "/b:/a" },
        { "never() { L=/a; }\nfunction once { L=$L:/b; }\nonce", "/b" },
        { "L=$(dirname \"${BASH_SOURCE[0]}\")/../../../lib", "/env/lib" },
        { "L=/a\nreturn\nL=/b", "/a" },
        { "f() { local L=/a; }; f", "" },
        { "case $(uname) in Darwin) L=/a ;; Linux | GNU) L=/b ;; *) L=/c ;; esac", "/b" },
        { "(( n = 1 << 2 ))\nx=$(y # it's\n)\n: ${D:=/a}; eval 'L=$D'", "/a" },
        { "again() { again; again; }; L=/a; again; fi ) \"", "/a" },
    };
    setenv("HOME", "/home", 1);
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        struct pt_env *env = pt_env_new(*state, "/env");
        put(env, "etc/conda/activate.d/hook.sh", cases[i][0]);
        assert_string_equal(folders(env, &(pt_strings){ 0 }), cases[i][1]);
    }
}

static void hooks_follow_stored_variables_and_our_own_overrule_both(void **state)
{
    struct pt_env *env = pt_env_new(*state, "/env");
    pt_strings variables = { 0 };
    put(env, "etc/conda/env_vars.d/package.json", "{\"l\": \"/package\"}");
    assert_string_equal(folders(env, &variables), "/package");
    put(env, "conda-meta/state", "{\"env_vars\": {\"l\": \"/state\"}}");
    put(env, "etc/conda/activate.d/b.sh", "L=$L:/b");
    put(env, "etc/conda/activate.d/a.sh", "L=$L:/a");
    put(env, "etc/conda/activate.d/c.csh", "L=$L:/c");
    assert_string_equal(folders(env, &variables), "/state:/a:/b");
    pt_push(env->arena, &variables, "L={prefix}/own");
    assert_string_equal(folders(env, &variables), "/env/own");
}

static void a_venvs_added_lines_are_read(void **state)
{
    struct pt_env *env = pt_env_new(*state, "/env");
    env->kind = PT_ENV_VENV;
    put(env, "bin/activate",
        "deactivate () {\n    unset VIRTUAL_ENV L\n}\ndeactivate nondestructive\n"
        "VIRTUAL_ENV=/where/it/was\nexport L=$VIRTUAL_ENV/lib\n");
    assert_string_equal(folders(env, &(pt_strings){ 0 }), "/env/lib");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(hooks_are_read_as_a_shell_would_run_them),
        arena_test(hooks_follow_stored_variables_and_our_own_overrule_both),
        arena_test(a_venvs_added_lines_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
