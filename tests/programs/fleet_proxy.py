"""fleet_proxy.py PORT CLICKHOUSE_PORT [PEM]: pass requests on to ClickHouse, with the fault that their path names."""
import http.client
import http.server
import pathlib
import ssl
import sys
import time
import urllib.parse


class Proxy(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def send_upstream(self, body, length):
        upstream = http.client.HTTPConnection("127.0.0.1", int(sys.argv[2]))
        headers = {key: self.headers[key] for key in ("Content-Type", "Authorization") if key in self.headers}
        upstream.request("POST", "/?" + self.url.query, body, {**headers, "Content-Length": length})
        return upstream

    def forward(self, body):
        reply = self.send_upstream(body, len(body)).getresponse()
        return reply.status, reply.read()

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", len(body))
        self.send_header("Location", f"http://127.0.0.1:{sys.argv[2]}/")
        self.end_headers()
        self.wfile.write(body)

    def reply_to(self, fault, body):
        """The status and body for the client, or None to hang up."""
        if fault == "first-row":  # every row starts with the same 33 bytes, its source
            self.forward(body[:body.index(body[:33], 33)])
        elif fault == "no-reply":
            self.forward(body)
        elif fault == "stall":  # half of the body, until the file `stalled` is removed
            upstream = self.send_upstream(body[:len(body) // 2], len(body))
            flag = pathlib.Path("stalled")
            flag.touch()
            while flag.exists():
                time.sleep(0.02)
            upstream.close()
        elif fault == "silent":
            self.rfile.read(1)
        elif fault == "twice":
            self.forward(body)
            return self.forward(body)
        elif fault == "swallow":
            return 200, b""
        elif fault == "page":
            return 200, b"<html>Welcome</html>"
        elif fault == "redirect":
            return 307, b""
        elif fault == "echo":
            return 502, str(self.headers).encode()
        elif fault == "escape":
            return 500, b"Code: 1, \x1b[2Jgone"
        else:
            status, reply = self.forward(body)
            kind, _, place = fault.partition("-")
            at = len(reply) * int(place or 0) // 100
            if kind == "cut":
                reply = reply[:at]
            elif kind == "flip":
                reply = reply[:at] + bytes([reply[at] ^ 0xFF]) + reply[at + 1:]
            return status, reply
        return None

    def do_POST(self):
        """The path is /FAULT/TEXT: only statements with TEXT in them meet the fault."""
        self.url = urllib.parse.urlsplit(self.path)
        body = self.rfile.read(int(self.headers["Content-Length"]))
        statement = urllib.parse.parse_qs(self.url.query).get("query", [body.decode("latin-1")])[0]
        fault, _, text = self.url.path[1:].partition("/")
        reply = self.reply_to(fault if text.replace("+", " ") in statement else "", body)
        if reply:
            self.answer(*reply)
        else:
            self.close_connection = True


server = http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Proxy)
if len(sys.argv) > 3:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[3])
    server.socket = context.wrap_socket(server.socket, server_side=True)
print("listening", flush=True)
server.serve_forever()
