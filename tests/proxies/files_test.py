"""Checks of the files in deploy/. Each is also shown a mistake, which it must find."""

import re
import signal
import subprocess
import urllib.request

import pytest
import yaml
from hosting import SERVER_PORT, edit, shipped
from services import BINARIES, ROOT, call, until

CHECKS = [
    ("haproxy.cfg", "/usr/sbin/haproxy -c -f", "abortonclose"),
    ("rps.service", "systemd-analyze verify --recursive-errors=no", "ProtectHome"),
    ("kubernetes.yaml", "kubernetes-validate --strict", "readinessProbe"),
]


@pytest.mark.parametrize(("name", "command", "keyword"), CHECKS)
def test_a_file_is_valid_and_a_misspelled_one_is_not(tmp_path, name, command, keyword):
    def check(text):
        file = tmp_path / name
        file.write_text(text.replace("/usr/local/bin", str(BINARIES)))
        return subprocess.run([*command.split(), file], capture_output=True, text=True)

    result = check(shipped(name))
    assert result.returncode == 0, result.stdout + result.stderr

    result = check(edit(shipped(name), keyword, "misspelled"))
    assert result.returncode != 0
    assert "misspelled" in result.stdout + result.stderr


@pytest.mark.parametrize("name", ["rps.service", "kubernetes.yaml"])
def test_the_server_knows_every_variable_that_a_file_sets(name):
    known = set((ROOT / "server/tests/flags.txt").read_text().split())
    variables = set(re.findall(r"RPS_\w+", shipped(name)))
    assert variables
    assert variables <= known


def test_the_units_server_survives_a_reload_and_logs_no_call(site):
    server = site.serve_as_the_unit_does()
    assert call(SERVER_PORT, "ListBots", {})["bots"]

    server.send_signal(signal.SIGHUP)

    until(lambda: "reload" in site.log.read_text())
    assert "ListBots" not in site.log.read_text()
    assert call(SERVER_PORT, "ListBots", {})["bots"]


def test_the_server_answers_the_probes_of_kubernetes(site):
    deployment, _service = yaml.safe_load_all(shipped("kubernetes.yaml"))
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    (port,) = container["ports"]
    site.serve(**{v["name"]: v["value"] for v in container["env"] if "value" in v})

    for probe in ["startupProbe", "readinessProbe", "livenessProbe"]:
        request = container[probe]["httpGet"]
        assert request["port"] == port["name"]
        url = f"http://127.0.0.1:{port['containerPort']}{request['path']}"
        with urllib.request.urlopen(url, timeout=30) as response:
            assert response.read() == b"serving\n"
