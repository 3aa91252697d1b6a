"""A private certificate authority, and a SOCKS proxy. All on loopback."""

import select
import socket
import socketserver
import ssl
import threading

import pytest
import trustme

from tests.smoke.test_site_and_sign_in import dashboard
from tests.support import answer, case


@pytest.fixture
def project(navcheck):
    navcheck.write("cases/a.jsonl", [case("a")])
    return navcheck


def site(request):
    return answer() if request.path == "/search" else dashboard(request)


@pytest.mark.browser
@pytest.mark.parametrize(
    ("issued_to", "is_trusted", "refusal"),
    [("127.0.0.1", True, None), ("127.0.0.1", False, "AUTHORITY_INVALID"), ("other.test", True, "COMMON_NAME_INVALID")],
)
def test_the_browser_trusts_the_named_authority_and_still_checks(project, serve, issued_to, is_trusted, refusal):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(issued_to).configure_cert(context)
    pages = serve(site)
    accept = pages.get_request

    def accept_securely():
        connection, address = accept()
        return context.wrap_socket(connection, server_side=True, do_handshake_on_connect=False), address

    pages.get_request = accept_securely
    file = project.write("ca.pem", trustme.CA().cert_pem.bytes() + (authority.cert_pem.bytes() if is_trusted else b""))
    flags = ("--url", f"{serve(site).url}/search", "--base-url", pages.url.replace("http:", "https:"))
    run = project.json("smoke", "--all", *flags, env={"SSL_CERT_FILE": str(file)}, expect=int(bool(refusal)))
    assert [refusal in one["message"] for one in run.cases["a"]["findings"]] == [True] * bool(refusal)


@pytest.mark.parametrize("command", [("fast", "--url"), ("catalog", "--product", "superset", "--base-url")])
@pytest.mark.parametrize(("content", "cause"), [(None, "cannot be read"), ("a note", "holds no certificate")])
def test_a_bad_certificate_file_is_named(project, serve, command, content, cause):
    if content:
        project.write("ca.pem", content)
    url = serve(site).url.replace("http:", "https:")
    assert (
        f"SSL_CERT_FILE names ca.pem, which {cause}"
        in project(*command, url, env={"SSL_CERT_FILE": "ca.pem"}, expect=2).err
    )


@pytest.fixture
def socks():
    """A SOCKS 5 proxy to loopback ports, which it notes in `ports`."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            client = self.request
            client.recv(16)
            client.sendall(b"\x05\x00")
            server.ports.append(port := int.from_bytes(client.recv(300)[-2:]))
            with socket.create_connection(("127.0.0.1", port)) as far:
                client.sendall(b"\x05\x00\x00\x01" + bytes(6))
                while data := (ready := select.select([client, far], [], [])[0][0]).recv(65536):
                    (far if ready is client else client).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads, server.ports = True, []
        server.env = {"ALL_PROXY": f"socks5://127.0.0.1:{server.server_address[1]}"}
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_target_and_a_sites_api_are_reached_through_socks(project, serve, socks):
    target, api = serve(site), serve(lambda request: {"count": 0, "result": []})
    project("fast", "--url", f"{target.url}/search", env=socks.env, expect=0)
    project("catalog", "--product", "superset", "--base-url", api.url, env=socks.env)
    assert set(socks.ports) == {target.server_port, api.server_port}


@pytest.mark.parametrize(("scheme", "cause"), [("socks5", "cannot connect through the proxy"), ("socks4", "ALL_PROXY")])
def test_a_proxy_that_cannot_be_used_gives_a_message(project, serve, scheme, cause):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = {"ALL_PROXY": f"{scheme}://me:hunter2Kx@127.0.0.1:{closed.getsockname()[1]}"}
        run = project("fast", "--url", f"{serve(site).url}/search", "--retries", 0, env=env, expect=2)
    assert cause in run.out + run.err
    assert "hunter2Kx" not in run.out + run.err
