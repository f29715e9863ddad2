#!/usr/bin/env bats
load cluster

# The site has Spark's jars and scripts, and none of the Python that conda put around them.
spark=$(spark_env)/lib/python3.12/site-packages/pyspark
for folder in bin jars python; do
    SITE_MOUNTS+=(--ro-bind "$spark/$folder" "/opt/site/spark/$folder")
done

setup_file() {
    make_cluster "$(python_env)"
    cp -a /etc/java* "$CLUSTER/etc"
    install -d -o "$USER_ID" "$CLUSTER"/site/spark/{conf,work}
    touch "$CLUSTER/site/spark/RELEASE"
    cat >"$CLUSTER/site/spark/conf/spark-defaults.conf" <<END
spark.master local-cluster[2,1,1024]
spark.ui.enabled false
spark.task.maxFailures 1
END
    cat >"$CLUSTER/site/bin/spark-submit" <<'END'
#!/bin/sh
export SPARK_HOME=/opt/site/spark SPARK_SCALA_VERSION=2.13 SPARK_LOCAL_IP=127.0.0.1
export JAVA_TOOL_OPTIONS='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC'
exec $SPARK_HOME/bin/spark-submit "$@"
END
    chmod +x "$CLUSTER/site/bin/spark-submit"
    cp "$FIXTURES/jobs/spark_job.py" job.py
}

teardown() {
    rm -rf environment myenv.tar.gz myenv.zip venv && nothing_crashed
}

# tasks_ran_in BASE: each in its executor's copy of the export, with the base Python there.
tasks_ran_in() {
    local copy='/opt/site/spark/work/[^ ]*/environment'
    [[ $(grep -cE "^task ($copy) \1$1\$" <<<"$output") == 2 ]]
}

@test "executors run a conda env's export" {
    run -0 follow 'spark-submit --archives'
    tasks_ran_in ''
}

@test "executors run a venv's export, and its base Python" {
    "$(python_env)/bin/python" -m venv venv
    on_laptop "$(span 'ptpack ./venv')"
    rm -r venv
    run -0 on_login "$(block 'spark-submit --archives' | typed_at login)"
    tasks_ran_in '/.ptpack/roots/.*'
}

@test "executors run a venv's zip, which Hadoop's code opens" {
    "$(python_env)/bin/python" -m venv venv
    on_laptop "$(span 'ptpack ./venv' | sed s/tar.gz/zip/)"
    rm -r venv
    run -0 on_login "$(block 'spark-submit --archives' | typed_at login |
        sed 's/tar.gz/zip/; s/tar -xf/unzip -q/; s/ -C / -d /')"
    tasks_ran_in '/.ptpack/roots/.*'
}
