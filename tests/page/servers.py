"""A real server, and a proxy that can stand between it and a browser."""

import json
import os
import socket
import struct
import subprocess
import threading
import urllib.request
from contextlib import suppress
from pathlib import Path

from waiting import TIMEOUT_SECONDS

BINARIES = Path(os.environ.get("CARGO_TARGET_DIR", "target")).resolve() / "debug"
CHUNK_BYTES = 1 << 16
# On a Connect stream, each message follows its flags and its length.
STREAM_HEADER = struct.Struct(">BI")


class Server:
    """An `rps-server` that keeps its port and its database when it is restarted."""

    def __init__(self, folder, *flags):
        database = folder / "rps.db"
        self.flags = ["--database", database, "--log", "warn", *flags]
        self.port = 0
        self.start()

    def start(self):
        address = f"127.0.0.1:{self.port}"
        command = [BINARIES / "rps-server", "--listen", address, *self.flags]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        # The server's first line ends with the address that it listens on.
        first_line = self.process.stdout.readline()
        self.port = int(first_line.rsplit(":", 1)[1])

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def call(self, method, **fields):
        """Calls an RPC by Connect, and returns its answer."""
        headers = {"content-type": "application/json"}
        with self.post(method, json.dumps(fields).encode(), headers) as answer:
            return json.load(answer)

    def take_seat(self, start, player_token=None):
        """Opens or joins a match, returns its first event, and goes away."""
        message = json.dumps({"start": start}).encode()
        headers = {"content-type": "application/connect+json"}
        if player_token:
            headers["rps-player-token"] = player_token
        body = STREAM_HEADER.pack(0, len(message)) + message
        with self.post("TakeSeat", body, headers) as answer:
            _, length = STREAM_HEADER.unpack(answer.read(STREAM_HEADER.size))
            return json.loads(answer.read(length))

    def post(self, method, body, headers):
        service = "TournamentService" if "Tournament" in method else "GameService"
        url = f"http://127.0.0.1:{self.port}/rps.v1.{service}/{method}"
        request = urllib.request.Request(url, data=body, headers=headers)
        without_proxies = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return without_proxies.open(request, timeout=TIMEOUT_SECONDS)


def pass_request(chunk):
    return chunk


def pass_unchanged(request_line, chunk):
    return chunk


def turn_rock_into_scissors(request_line, chunk):
    # The spaces keep the length of the answer as it was.
    return chunk.replace(b'"THROW_ROCK"', b'"scissors"  ')


class Proxy:
    """Relays HTTP/1 to a server, and lets a test see and spoil the traffic."""

    def __init__(self, server):
        self.server = server
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        # Given each chunk of an answer, this returns the bytes to send in its place.
        self.rewrite = pass_unchanged
        # Given each chunk of a request, this returns the bytes to pass on.
        self.rewrite_request = pass_request
        # The first line of every request so far.
        self.request_lines = []
        # For each browser socket, the line of its open request, or b"" if it is idle.
        self.open_requests = {}
        self.bytes_to_browser = 0
        self.count_lock = threading.Lock()
        threading.Thread(target=self.accept, daemon=True).start()

    def count_requests(self, method):
        return sum(method.encode() in line for line in self.request_lines)

    def count_open_requests(self, method):
        lines = list(self.open_requests.values())
        return sum(method.encode() in line for line in lines)

    def cut(self):
        """Ends every connection, as a proxy does to a request that lasts too long."""
        for browser in list(self.open_requests):
            with suppress(OSError):
                browser.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self):
        with suppress(OSError):
            while True:
                browser, _ = self.listener.accept()
                upstream = socket.create_connection(("127.0.0.1", self.server.port))
                self.open_requests[browser] = b""
                requests = (browser, upstream, browser, self.on_request_chunk)
                answers = (upstream, browser, browser, self.on_answer_chunk)
                threading.Thread(target=self.relay, args=requests, daemon=True).start()
                threading.Thread(target=self.relay, args=answers, daemon=True).start()

    def relay(self, source, target, browser, on_chunk):
        """Copies one direction of a connection, through `on_chunk`, until it closes."""
        # A KeyError means that the other direction has closed the connection.
        with suppress(OSError, KeyError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while chunk := source.recv(CHUNK_BYTES):
                target.sendall(on_chunk(browser, chunk))
        self.open_requests.pop(browser, None)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)
        source.close()

    def on_request_chunk(self, browser, chunk):
        if chunk.startswith((b"GET ", b"POST ")):
            line = chunk.split(b"\r\n")[0]
            self.open_requests[browser] = line
            self.request_lines.append(line)
        return self.rewrite_request(chunk)

    def on_answer_chunk(self, browser, chunk):
        chunk = self.rewrite(self.open_requests[browser], chunk)
        # An answer with a length is complete. A stream has none, and stays open.
        if b"content-length:" in chunk:
            self.open_requests[browser] = b""
        with self.count_lock:
            self.bytes_to_browser += len(chunk)
        return chunk
