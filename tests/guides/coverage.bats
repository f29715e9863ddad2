#!/usr/bin/env bats
load ../helpers/common
load lines

@test "each block of code in the guide is taken by a test" {
    sed -En "s/.*\b(block|follow) '([^']+)'.*/\2/p" "$BATS_TEST_DIRNAME"/*.bats >keys
    all_blocks >blocks
    [[ -s blocks ]]
    untaken=$(grep -zvFf keys blocks | tr '\0' '\n')
    echo "$untaken"
    [[ -z $untaken ]]
}
