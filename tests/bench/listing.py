"""Reads the fleet back from the server, outside any timing."""

from urllib.parse import urlencode

from fleet import KINDS, NAMESPACES

PAGE_SIZE = 500


def pages(cluster, api_version, kind):
    """The path and the items of each page."""
    query = {"limit": PAGE_SIZE}
    while query.get("continue") != "":
        path = f"{cluster.path(api_version, kind)}?{urlencode(query)}"
        page = cluster.request("GET", path)
        yield path, page["items"]
        query["continue"] = page["metadata"].get("continue", "")


def page_urls(cluster):
    """The URL of every page. Their continue tokens stay valid for at least five minutes."""
    return [cluster.url + path for kind in KINDS for path, _ in pages(cluster, *kind)]


def all_objects(cluster):
    """As kubectl shows them: the server leaves the kind out of a built-in list's items."""
    return [
        {"apiVersion": api_version, "kind": kind} | item
        for api_version, kind in KINDS
        for _, items in pages(cluster, api_version, kind)
        for item in items
        if item["metadata"]["namespace"] in NAMESPACES
    ]
