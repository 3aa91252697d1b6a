"""The connections under every HTTP call."""

import httpx
from httpx_aiohttp import AiohttpTransport

from navcheck.network.environment import named_authorities, proxy_for


def transport_for(url: httpx.URL, *, use_proxy: bool = True) -> httpx.AsyncBaseTransport:
    """A pool of connections for calls to the origin of `url`."""
    proxy = proxy_for(url) if use_proxy else None
    # Loading certificates takes longer than a small run, and without TLS there is nothing to verify.
    uses_tls = url.scheme == "https" or (proxy is not None and proxy.url.scheme == "https")
    verify = (named_authorities() or True) if uses_tls else False
    limits = httpx.Limits(keepalive_expiry=2)
    if proxy and proxy.url.scheme.startswith("socks"):
        return httpx.AsyncHTTPTransport(verify=verify, proxy=proxy, limits=limits)
    # httpx's own pool spends most of its time choosing a connection, which also inflates measured latency.
    return AiohttpTransport(verify=verify, proxy=proxy, limits=limits)
