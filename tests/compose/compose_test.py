"""What the compose files hand to the server. This starts no container."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
SERVERS = [
    ("docker-compose.yml", "rps"),
    ("docker-compose.cluster.yml", "rps1"),
    ("docker-compose.cluster.yml", "rps2"),
    ("docker-compose.cluster.yml", "rps3"),
]
# The published port and the health checks depend on these.
NEVER_PASSED = {"RPS_LISTEN", "RPS_METRICS_LISTEN"}
# The cluster's proxy and database depend on these.
FIXED_BY_THE_CLUSTER = {"RPS_DATABASE", "RPS_TRUSTED_PROXY"}


def services_of(file, variables):
    compose = (
        ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    )
    config = subprocess.run(
        [*compose, "-f", ROOT / file, "config"],
        env={"PATH": os.environ["PATH"], **variables},
        check=True,
        stdout=subprocess.PIPE,
    )
    return yaml.safe_load(config.stdout)["services"]


def environment_of(file, service, variables):
    return services_of(file, variables)[service]["environment"]


@pytest.mark.parametrize(("file", "service"), SERVERS)
def test_no_setting_is_dropped_on_the_way_to_the_server(file, service):
    words = (ROOT / "server/tests/flags.txt").read_text().split()
    names = {word for word in words if word.startswith("RPS_")} - NEVER_PASSED
    if "cluster" in file:
        names -= FIXED_BY_THE_CLUSTER
    assert "RPS_SHARED_KEY" in names

    passed = environment_of(file, service, dict.fromkeys(names, "from-the-shell"))

    dropped = {name for name in names if passed.get(name) != "from-the-shell"}
    assert dropped == set()


def test_a_replica_serves_until_the_proxy_has_noticed_that_it_is_leaving():
    passed = environment_of("docker-compose.cluster.yml", "rps1", {})
    assert passed.get("RPS_SHUTDOWN_DELAY") == "3s"


@pytest.mark.parametrize("file", ["docker-compose.yml", "docker-compose.cluster.yml"])
def test_no_log_can_fill_the_disk(file):
    for name, service in services_of(file, {}).items():
        assert "max-size" in service.get("logging", {}).get("options", {}), name
