"""How navcheck reaches other machines: proxies, certificates and HTTP."""
