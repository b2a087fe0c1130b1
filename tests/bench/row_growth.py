"""Ten times as much of one thing: a resource's objects, the waivers, or the secret values."""

import json
from collections import Counter

from fleet import as_list
from lab import compact
from measuring import in_turns, measure
from table import Figure
from verdicts import BenchError

FEW = 500
OWNER = {"apiVersion": "example.com/v1", "kind": "Shelf", "name": "books"}
SPEC = {
    "specdrift": 1,
    "name": "shelf",
    "resource": {"group": "example.com", "kind": "Shelf", "plural": "shelves", "versions": ["v1"]},
    "objects": [
        {
            "$each": "spec.books",
            "$as": "book",
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": "${book}"},
            "data": {"title": "${book}"},
        }
    ],
    "exhaustive": ["ConfigMap"],
}


def shelf(name, books):
    metadata = {"name": name, "namespace": "library"}
    return {"apiVersion": "example.com/v1", "kind": "Shelf", "metadata": metadata} | {
        "spec": {"books": books}
    }


def config_map(name, data, owner="books"):
    metadata = {"name": name, "namespace": "library", "ownerReferences": [OWNER | {"name": owner}]}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}


def owned_objects(count):
    """Of each ten books, one has drifted and one is missing, and one more is left over."""
    books = [f"book-{i}" for i in range(count)]
    live = [config_map(book, {"title": "old" if book[-1] == "1" else book}) for book in books]
    live[::10] = [config_map(f"gone-{book}", {}) for book in books[::10]]
    expected = Counter(book[-1] for book in books)
    files = {"spec": SPEC, "all": as_list([shelf("books", books), *live])}
    found = {"changed": expected["1"], "missing": expected["0"], "extra": expected["0"]}
    return "audit --complete --spec {spec} -f {all}", files, found


def leftovers(count):
    """A third each are Services, the Deployments behind them, and the ConfigMaps that those use."""
    live = []
    for name in (f"gone-{i}" for i in range(count // 3)):
        settings = config_map(name, {})
        container = {"name": "a", "envFrom": [{"configMapRef": {"name": name}}]}
        pod = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}}
        live += [settings] + [
            {"apiVersion": version, "kind": kind, "metadata": settings["metadata"], "spec": spec}
            for version, kind, spec in (
                ("v1", "Service", {"selector": {"app": name}}),
                ("apps/v1", "Deployment", {"template": pod}),
            )
        ]
    each = {"$each": "spec.books", "$as": "book", "metadata": {"name": "${book}"}}
    objects = [each | {"apiVersion": one["apiVersion"], "kind": one["kind"]} for one in live[:3]]
    spec = SPEC | {"objects": objects, "exhaustive": [one["kind"] for one in objects]}
    files = {"spec": spec, "all": as_list([shelf("books", []), *live])}
    return "audit --complete --spec {spec} -f {all}", files, {"extra": len(live)}


def rules(waivers):
    return {"specdrift": 1, "waivers": [waiver | {"reason": "on purpose"} for waiver in waivers]}


def waivers_of_one_object(count):
    keys = [f"key{i}" for i in range(count)]
    files = {
        "desired": config_map("books", dict.fromkeys(keys, "new")),
        "live": config_map("books", dict.fromkeys(keys, "old")),
        "rules": rules({"path": f"data.{key}"} for key in keys),
    }
    return "diff {desired} {live} --ignore {rules}", files, {"waived": count}


def waivers_of_as_many_resources(count):
    names = [f"book-{i}" for i in range(count)]
    objects = [shelf(name, [name]) for name in names]
    objects += [config_map(name, {"title": "old"}, owner=name) for name in names]
    waivers = rules({"name": name, "path": "data.title"} for name in names)
    files = {"spec": SPEC, "all": as_list(objects), "rules": waivers}
    return "audit --spec {spec} -f {all} --ignore {rules}", files, {"waived": count}


def secret_values(count):
    """There are as many harmless values, each of which is searched for every secret."""

    def version(age):
        secrets = {f"token{i}": f"{age}-secret-{i}" for i in range(count)}
        return config_map(
            "books", secrets | {f"title{i}": f"{age}-title-{i}" for i in range(count)}
        )

    files = {"desired": version("new"), "live": version("old")}
    return "diff {desired} {live}", files, {"changed": 2 * count, "masked": count}


WORKS = {
    "objects of one resource": owned_objects,
    "left-over objects of one resource": leftovers,
    "waivers on one object": waivers_of_one_object,
    "waivers, one for each resource": waivers_of_as_many_resources,
    "secret values": secret_values,
}


def counted(report):
    """How many findings and notes of each type there are, and how many findings are masked."""
    objects = [entry for resource in report["resources"] for entry in resource["objects"]]
    entries = [each for entry in objects for each in entry["findings"] + entry["notes"]]
    masked = ["masked" for each in entries if each.get("expected") == "***"]
    return Counter([each["type"] for each in entries] + masked)


def contender(lab, work, count):
    arguments, files, expected = work(count)
    prefix = f"{work.__name__}-{count}"
    paths = {name: lab.write(f"{prefix}-{name}.json", compact(files[name])) for name in files}
    command = [lab.program, *(word.format(**paths) for word in arguments.split()), "-o", "json"]

    def run():
        cost = measure(lab, command, statuses=(0, 1))
        found = counted(json.loads(lab.output.read_bytes()))
        if found != expected:
            raise BenchError(f"{prefix}: expected {expected}, found {dict(found)}")
        return cost

    return run


def growth(lab):
    count = lab.scaled(FEW)
    for name, work in WORKS.items():
        many, few = in_turns(contender(lab, work, 10 * count), contender(lab, work, count))
        yield Figure(f"{10 * count:,} {name}, CPU", many.cpu, f"{count:,}", few.cpu, "<= 12")
