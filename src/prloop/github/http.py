"""Connections that honour the usual proxy and certificate variables."""

import os
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import urllib3

CONCURRENCY = 8
_CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def open_pool(url: str) -> urllib3.PoolManager:
    """A pool for the origin of `url`. It neither retries nor follows redirects."""
    target = urllib3.util.parse_url(url)
    authorities = next(filter(None, map(os.environ.get, _CA_VARIABLES)), None)
    proxies = getproxies()
    proxy = proxies.get(target.scheme or "https") or proxies.get("all")
    if not proxy or proxy_bypass(target.netloc or ""):
        return urllib3.PoolManager(maxsize=CONCURRENCY, retries=False, ca_certs=authorities)
    via = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
    return urllib3.ProxyManager(
        via._replace(auth=None).url,
        proxy_headers=urllib3.make_headers(proxy_basic_auth=via.auth and unquote(via.auth)),
        maxsize=CONCURRENCY,
        retries=False,
        ca_certs=authorities,
    )
