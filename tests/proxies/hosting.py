"""The server and its proxies on one public name, set up from the files in deploy/.

They take fixed ports, so they need the network that `run` makes.
"""

import glob
import http.client
import json
import os
import re
import ssl
import subprocess

from services import BINARIES, ROOT, Conversation, is_listening, until

NAME = "rps.example.com"
URL = f"https://{NAME}"
SERVER_PORT = 50051
HTTPS_PORT = 443
# The tests bring their own certificate, so Caddy is to ask no authority for anything.
CADDY_OPTIONS = """{
    admin off
    auto_https disable_certs
    ocsp_stapling off
    skip_install_trust
}
"""


def shipped(name):
    return (ROOT / "deploy" / name).read_text()


def edit(text, pattern, replacement):
    """Replaces what a reader would, and fails if the file no longer has it."""
    edited, count = re.subn(pattern, replacement, text, flags=re.DOTALL)
    assert count > 0, f"no {pattern!r} in: {text}"
    return edited


def nginx_under_a_path():
    pattern = r"location / \{.*?\}.*?instead\.\n(.*)"
    return edit(shipped("nginx.conf"), pattern, uncomment)


def caddy_under_a_path():
    pattern = r"\n\treverse_proxy .*?instead\.(\n.*)"
    return edit(shipped("Caddyfile"), pattern, uncomment)


def uncomment(match):
    return match[1].replace("# ", "")


def bare_nginx(directive):
    """A site with TLS, and nothing else but the directive."""
    site = f"location / {{ {directive}; }} }} }}"
    return edit(shipped("nginx.conf"), r"limit_conn rps_callers.*", site)


def bare_caddy():
    return edit(shipped("Caddyfile"), "h2c://", "")


class Site:
    """One test's server and proxy, and the ways to call them."""

    def __init__(self, processes, folder):
        self.processes = processes
        self.folder = folder
        self.database = folder / "rps.db"
        self.log = folder / "server.log"
        self.certificate = folder / "fullchain.pem"
        self.key = folder / "privkey.pem"
        self.proxy = None
        subprocess.run(
            f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
            f" -subj /CN={NAME} -addext subjectAltName=DNS:{NAME}"
            f" -keyout {self.key} -out {self.certificate}".split(),
            check=True,
            capture_output=True,
        )
        self.tls = ssl.create_default_context(cafile=self.certificate)

    def serve(self, **variables):
        variables["RPS_DATABASE"] = self.database
        with self.log.open("w") as log:
            server = self.processes.start(
                BINARIES / "rps-server",
                env=variables,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        assert server.stdout.readline().startswith("listening"), self.log.read_text()
        return server

    def serve_as_the_unit_does(self, **variables):
        settings = re.findall(r"^Environment=(\w+)=(.*)", shipped("rps.service"), re.M)
        return self.serve(**dict(settings) | variables)

    def start_proxy(self, program, config=None, speed=1):
        """Starts a proxy from its file, or from `config`, with its clock at `speed`."""
        command_for = {
            "nginx": self.nginx_command,
            "caddy": self.caddy_command,
            "haproxy": self.haproxy_command,
        }
        environment = {"HOME": self.folder}
        if speed != 1:
            library = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0]
            environment |= {"LD_PRELOAD": library, "FAKETIME": f"+0 x{speed}"}
        command = command_for[program](config)
        self.proxy = self.processes.start(*command, env=environment)
        until(lambda: is_listening(HTTPS_PORT) or self.proxy.poll() is not None)
        assert self.proxy.poll() is None

    def nginx_command(self, config):
        config = config or shipped("nginx.conf")
        config = edit(config, f"/etc/letsencrypt/live/{NAME}", str(self.folder))
        # The limits must be enough on a machine with one core.
        config = edit(config, "worker_processes auto", "worker_processes 1")
        in_the_foreground = f"daemon off; pid {self.folder}/nginx.pid;"
        return ["/usr/sbin/nginx", "-g", in_the_foreground, "-c", self.save(config)]

    def caddy_command(self, config):
        config = config or shipped("Caddyfile")
        with_tls = f"{NAME} {{\ntls {self.certificate} {self.key}"
        file = self.save(CADDY_OPTIONS + edit(config, NAME + r" \{", with_tls))
        return ["/usr/bin/caddy", "run", "--adapter", "caddyfile", "--config", file]

    def haproxy_command(self, config):
        both = self.folder / "rps.pem"
        both.write_text(self.certificate.read_text() + self.key.read_text())
        config = config or shipped("haproxy.cfg")
        config = edit(config, r"# (setenv \w+) /etc/haproxy", rf"\1 {self.folder}")
        config = edit(config, r"rps\d:", "127.0.0.1:")
        return ["/usr/sbin/haproxy", "-db", "-f", self.save(config)]

    def save(self, config):
        file = self.folder / "proxy.conf"
        file.write_text(config)
        return file

    def stop_proxy(self):
        """Killing nginx would leave its worker, and the port would stay taken."""
        if self.proxy:
            self.proxy.terminate()
            self.proxy.wait()

    def rps(self, name, command, server=URL):
        """Starts `rps --json` for a person, who has folders of their own."""
        home = self.folder / name
        home.mkdir()
        environment = {"HOME": home, "PATH": os.environ["PATH"], "RPS_SERVER": server}
        if server == URL:
            environment["RPS_TLS_CA"] = self.certificate
        words = [BINARIES / "rps", *command.split(), "--json"]
        return Conversation(
            self.processes,
            home / "output",
            *words,
            env=environment,
            stderr=subprocess.STDOUT,
        )

    def post(self, method, body, headers, source="192.0.2.1"):
        """Sends a request by HTTP/1.1, and returns its connection."""
        connection = http.client.HTTPSConnection(
            NAME, context=self.tls, source_address=(source, 0), timeout=30
        )
        connection.request("POST", f"/rps.v1.GameService/{method}", body, headers)
        return connection

    def call(self, method, request, source="192.0.2.1", claimed="192.0.2.99"):
        """Calls as the page does, from `source`, with a forged address besides."""
        headers = {
            "content-type": "application/json",
            "origin": URL,
            "x-forwarded-for": claimed,
        }
        connection = self.post(method, json.dumps(request), headers, source)
        answer = connection.getresponse().read()
        connection.close()
        return json.loads(answer)

    def open_stream(self, method, request):
        """Opens a Connect stream, and returns its connection once an event has come."""
        message = json.dumps(request).encode()
        body = b"\0" + len(message).to_bytes(4, "big") + message
        headers = {"content-type": "application/connect+json"}
        connection = self.post(method, body, headers)
        response = connection.getresponse()
        assert response.status == 200
        assert response.read(1) == b"\0", "the stream ended with no event"
        return connection


def event(conversation, kind):
    """Waits for the first event of a kind from `rps --json`."""
    return json.loads(conversation.await_line(f'"event":"{kind}"'))
