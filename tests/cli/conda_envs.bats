# Conda envs as people have them.
load ../helpers/common
load ../helpers/envs
stub_unpacker

# padded FILE PREFIX: a binary in which conda has put PREFIX for a placeholder of 255 bytes.
padded() {
    mkdir -p "${1%/*}"
    { printf '\0%s/etc' "$2" && head -c $((256 - ${#2})) /dev/zero; } >"$1"
}

string_in() {
    tr -d '\0' <"$1"
}

# edit_record NAME FILTER: changes a record of ./home/env with jq.
edit_record() {
    local record
    record=$(echo home/env/conda-meta/"$1"-*.json)
    jq "$2" "$record" >record.json
    mv record.json "$record"
}

@test "a base env travels without its package cache, envs and builds" {
    put home/env/pkgs/hello-1.0/file
    put home/env/conda-bld/work/file
    small_env home/env/envs/other
    put home/env/share/envs/kept
    pack home/env
    arrive
    [[ $(echo new/*) == "new/bin new/conda-meta "*"new/share" ]]
    [[ ! -e new/pkgs && ! -e new/envs && ! -e new/conda-bld && -e new/share/envs/kept ]]
    [[ $(new/bin/hello) == "$HERE/new" ]]
}

@test "channel passwords and tokens stay at home" {
    url=https://me:hunter2@repo.example/t/tk-hunter2/private
    edit_record hello ". + {channel: \"$url\", url: \"$url/hello.conda\", auth: \"me:hunter2\"}"
    put home/env/conda-meta/history "+$url/linux-64::hello-1.0-0"
    put home/env/.condarc "channels: [$url]"
    put home/env/share/settings "index-url = $url"
    ln -s share/settings home/env/pip.conf
    pack home/env
    arrive
    run -1 grep -r hunter2 new
    [[ $(jq -r .channel new/conda-meta/hello-*) == https://repo.example/private ]]
    [[ $(cat new/.condarc) == "channels: [https://repo.example/private]" ]]
}

@test "a damaged record is named" {
    put home/env/conda-meta/cut-1-0.json '{"name": "cut", "vers'
    run -4 pack home/env
    [[ $output == *"conda-meta/cut-1-0.json: not valid JSON"* ]]
}

@test "of a file's two owners, either may have its hash" {
    for name in first second; do
        padded "home/env/lib/$name" /other
    done
    conda_record home/env aaa 1 lib/second
    conda_record home/env zzz 1 lib/first
    for name in first second; do
        padded "home/env/lib/$name" "$HERE/home/env"
    done
    conda_record home/env mmm 1 lib/first:placeholder lib/second:placeholder
    pack home/env
    arrive
    [[ $(string_in new/lib/first) == "$HERE/new/etc" ]]
    [[ $(string_in new/lib/second) == "$HERE/new/etc" ]]
}

@test "records may name files through links, as they lie in a noarch package, or without hashes" {
    for name in linked noarch unhashed; do
        padded "home/env/$SITE/$name" "$HERE/home/env"
    done
    ln -s python3.12 home/env/lib/python3.1
    conda_record home/env linked 1 lib/python3.1/site-packages/linked:placeholder
    conda_record home/env noarch 1 "$SITE/noarch:placeholder"
    edit_record noarch '.noarch = "python" | .paths_data.paths[0]._path = "site-packages/noarch"'
    conda_record home/env unhashed 1 "$SITE/unhashed:placeholder"
    edit_record unhashed 'del(.paths_data)'
    pack home/env
    arrive
    for name in linked noarch unhashed; do
        [[ $(owner_of "$SITE/$name") == "$name" ]]
    done
    [[ $(string_in "new/$SITE/linked") == "$HERE/new/etc" ]]
    [[ $(string_in "new/$SITE/noarch") == "$HERE/new/etc" ]]
    cmp "away/env/$SITE/unhashed" "new/$SITE/unhashed"
}

@test "a conda package's dist-info is a second package only once pip has overwritten it" {
    for name in kept replaced; do
        dist "home/env/$SITE" "$name"
        put "home/env/$SITE/$name-1.0.dist-info/INSTALLER" pip
        put "home/env/$SITE/$name.py" "conda's"
        conda_record home/env "$name" 1.0 "$SITE/$name"{.py,-1.0.dist-info/{METADATA,RECORD}}
    done
    put "home/env/$SITE/replaced.py" pip
    echo replaced.py,,4 >>"home/env/$SITE/replaced-1.0.dist-info/RECORD"
    pack home/env
    arrive
    [[ $(jq -r '.packages[] | select(.kind == "pip").name' new/.ptpack/manifest.json) == replaced ]]
}

@test "links to the caches of conda and uv are followed" {
    put home/cache/share/soft.txt "from conda"
    put home/cache/module.py "from uv"
    mkdir -p "home/env/$SITE"
    ln -s "$HERE/home/cache/share/soft.txt" home/env/share/
    ln -s "$HERE/home/cache/module.py" "home/env/$SITE/"
    conda_record home/env soft 1 share/soft.txt
    pack home/env
    arrive
    [[ $(cat new/share/soft.txt "new/$SITE/module.py" | xargs) == "from conda from uv" ]]
}

@test "an env made through a symlinked home is relocated under both names" {
    ln -s home linked
    put home/env/both "$HERE/linked/env/a $HERE/home/env/b"
    HOME=$HERE/linked pack home/env
    arrive
    [[ $(cat new/both) == "$HERE/new/a $HERE/new/b" ]]
}

@test "an env that was copied is relocated under its first name, but not under another env's" {
    put home/env/bin/python
    put home/env/bin/tool "#!$HERE/home/env/bin/python"
    put home/env/bin/mine "#!/opt/other/bin/python"
    padded home/env/lib/library "$HERE/home/env"
    conda_record home/env tool 1 bin/tool:placeholder lib/library:placeholder
    cp -a home/env home/copy
    pack home/copy
    arrive
    [[ $(new/bin/hello) == "$HERE/new" ]]
    [[ $(string_in new/lib/library) == "$HERE/new/etc" ]]
    [[ $(cat new/bin/mine) == "#!/opt/other/bin/python" ]]
}

@test "a soft-linked install that pip has changed runs on glibc 2.17, and is still an env" {
    need_node
    need cc
    create_env "$HERE/home/soft" --always-softlink python=3.12 pip wheel
    make_wheel wheel 99
    make_wheel extra 1
    home/soft/bin/pip install --quiet wheel-99-*.whl
    rm home/soft/bin/idle3*
    before=$(find -L home/soft -type f -printf '%p %s %T@\n' | sha256sum)
    pack home/soft
    [[ $(find -L home/soft -type f -printf '%p %s %T@\n' | sha256sum) == "$before" ]]
    [[ $(whole_on_node) == whole ]]
    cc -shared -fPIC -I node/env/include/python3.12 "$FIXTURES/envs/answer.c" -o "node/env/$SITE/answer.so"
    [[ $(on_node 2.17 -- env/bin/python -c 'import answer; print(answer.value)') == 42 ]]
    cp extra-1-*.whl node/
    run -0 on_node 2.17 -- sh -ec 'env/bin/wheel
        env/bin/pip install --quiet --no-index extra-1-*.whl
        env/bin/extra
        env/bin/pip uninstall --quiet --yes extra wheel'
    [[ $output == "wheel 99"*"extra 1"* ]]
    [[ ! -e node/env/bin/extra && ! -e node/env/$SITE/wheel ]]
}
