"""Run a client against a model API on loopback that prints each request and refuses it: `python THIS COMMAND...`.

It is meant for a new network namespace, whose loopback is down and where PORT is free.
"""

import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8399


class Refusal(BaseHTTPRequestHandler):
    def do_POST(self):
        print(self.rfile.read(int(self.headers["Content-Length"])).decode(errors="replace"), flush=True)
        self.send_error(400)


if __name__ == "__main__":
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", PORT), Refusal).serve_forever, daemon=True).start()
    subprocess.run(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=120)
