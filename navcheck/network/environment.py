"""The proxy and the certificate authorities that the environment names."""

import os
import ssl
import urllib.request

import httpx

from navcheck.model.errors import NavcheckError


def proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    """The proxy that HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY give for a URL."""
    proxies = urllib.request.getproxies()
    scheme = url.scheme if proxies.get(url.scheme) else "all"
    address = proxies.get(scheme)
    if not address or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    try:
        proxy = httpx.Proxy(address.strip() if "://" in address else f"http://{address.strip()}")
        if proxy.url.host and (proxy.url.port or 0) < 65_536:
            return proxy
    except (httpx.InvalidURL, ValueError):
        pass
    # The address may hold a password, so it is not repeated.
    raise NavcheckError(f"The proxy in {scheme.upper()}_PROXY is not an http, https or socks5 URL.")


def named_authorities() -> ssl.SSLContext | None:
    """A context that trusts the certificates in SSL_CERT_FILE. None if that is not set."""
    file = os.environ.get("SSL_CERT_FILE")
    try:
        return ssl.create_default_context(cafile=file) if file else None
    except ssl.SSLError:
        raise NavcheckError(f"SSL_CERT_FILE names {file}, which holds no certificate in PEM form.") from None
    except OSError as error:
        raise NavcheckError(f"SSL_CERT_FILE names {file}, which cannot be read: {error.strerror}.") from None
