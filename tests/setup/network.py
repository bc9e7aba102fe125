"""Stand-ins for the web and DNS, on the loopback address. Nothing is passed on to another host."""

import socketserver
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import dns.message
import dns.rcode
import dns.rrset

_DOMAINS = ("example.org", "example.net", "thunderbird.net")
DRIPS = object()


def autoconfig(*servers):
    """Each server is its host, port, kind of socket and user name."""
    listed = "".join(
        '<incomingServer type="imap"><hostname>{}</hostname><port>{}</port>'
        "<socketType>{}</socketType><username>{}</username></incomingServer>".format(*server)
        for server in servers
    )
    return f"<clientConfig><emailProvider>{listed}</emailProvider></clientConfig>"


@contextmanager
def _serving(server):
    thread = threading.Thread(target=server.serve_forever, args=[0.02])
    thread.start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


class _Proxy(socketserver.StreamRequestHandler):
    """It takes a CONNECT, and then answers as that host."""

    def handle(self):
        verb, target, _ = self._request(self.rfile)
        if verb != "CONNECT":
            self.server.asked.append(target)
            return
        self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        with suppress(OSError, ValueError), self.server.tls.wrap_socket(self.request, True) as tls:
            with tls.makefile("rb") as file:
                url = f"https://{target.partition(':')[0]}{self._request(file)[1]}"
            self.server.asked.append(url)
            self._answer(tls, self.server.pages.get(url.partition("?")[0]))

    def _request(self, file):
        words = file.readline().decode().split()
        while file.readline().strip():
            pass
        return words

    def _answer(self, tls, page):
        while page is DRIPS:
            tls.sendall(b"H")
            time.sleep(0.05)
        if page and page.startswith("http"):
            tls.sendall(f"HTTP/1.0 302 Found\r\nLocation: {page}\r\n\r\n".encode())
        else:
            status, body = 200 if page else 404, (page or "").encode()
            tls.sendall(b"HTTP/1.0 %d X\r\nContent-Length: %d\r\n\r\n" % (status, len(body)) + body)


def web(folder):
    """Its `pages` are by URL; a page that is a URL redirects."""
    key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout web.key"
    names = ",".join(f"DNS:{domain},DNS:autoconfig.{domain}" for domain in _DOMAINS)
    command = f"openssl req -x509 -out web.pem {key} -subj /CN=web -addext subjectAltName={names}"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Proxy)
    server.pages, server.asked, server.certificate = {}, [], folder / "web.pem"
    server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.tls.load_cert_chain(server.certificate, folder / "web.key")
    return _serving(server)


class _NameServer(socketserver.BaseRequestHandler):
    def handle(self):
        data, channel = self.request
        reply = dns.message.make_response(dns.message.from_wire(data))
        [question] = reply.question
        name, kind = question.name.to_text(omit_final_dot=True), question.rdtype.name
        if records := self.server.records.get((name, kind)):
            reply.answer.append(dns.rrset.from_text(question.name, 60, "IN", kind, *records))
        else:
            reply.set_rcode(dns.rcode.NXDOMAIN)
        channel.sendto(reply.to_wire(), self.client_address)


def name_server():
    """Its `records` are by name and kind."""
    server = socketserver.UDPServer(("127.0.0.1", 0), _NameServer)
    server.records = {}
    return _serving(server)
