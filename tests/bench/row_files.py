"""Reading a dump of the server: against jq, as YAML, with doctor, and at ten times the size."""

import json
from functools import cache, partial
from pathlib import Path

import listing
import verdicts
import yaml
from fleet import NAMESPACE_PREFIX, as_list
from lab import SMALL_FLEET, compact
from measuring import MIB, in_turns, measure
from table import Figure, mebibytes


@cache
def dumped_objects(lab):
    lab.grow(SMALL_FLEET)
    return listing.all_objects(lab.cluster)


def against_jq(lab, form, text):
    path = lab.write(f"{form}.json", text)
    ours, jq = in_turns(
        lambda: lab.audit("--complete", "-f", path),
        lambda: measure(lab, ["jq", ".items | length", path]),
    )
    work = f"Dump of {len(lab.registries):,}, {form}"
    size = path.stat().st_size / MIB
    yield Figure(f"{work}, CPU", ours.cpu, "jq '.items \\| length'", jq.cpu, "<= 0.4")
    yield Figure(f"{work}, peak", ours.peak, "the file's size", size, "< 1", mebibytes)


def dump(lab):
    """Indented, it is what `kubectl get -o json --show-managed-fields` prints."""
    everything = as_list(dumped_objects(lab))
    yield from against_jq(lab, "indented", json.dumps(everything, indent=4, sort_keys=True))
    yield from against_jq(lab, "compact", compact(everything))


def as_yaml(lab):
    """The form that `kubectl get -o yaml --show-managed-fields` prints."""
    everything = as_list(dumped_objects(lab))
    text = yaml.dump(everything, Dumper=yaml.CSafeDumper)
    paths = lab.write("dump.yaml", text), lab.write("dump.json", compact(everything))
    ours, of_json = in_turns(*(partial(lab.audit, "--complete", "-f", path) for path in paths))
    work = f"Dump of {len(lab.registries):,}, YAML, CPU"
    yield Figure(work, ours.cpu, "the same as compact JSON", of_json.cpu, "<= 2")


def doctor(lab):
    """The CRD comes last, so every resource has to be kept until then."""
    dump = lab.write("doctor.json", compact(as_list(dumped_objects(lab))))
    crd = Path(__file__).with_name("registries.yaml")

    def examine():
        command = [lab.program, "doctor", "-o", "json", "--exit-zero", "-f", dump, "-f", crd]
        cost = measure(lab, command)
        if len(json.loads(lab.output.read_bytes())["resources"]) != len(lab.registries):
            raise verdicts.BenchError("doctor did not predict a write for each registry")
        return cost

    ours, audit = in_turns(examine, lambda: lab.audit("--complete", "-f", dump), repeats=3)
    work = f"doctor on a dump of {len(lab.registries):,}, peak"
    yield Figure(work, ours.peak, "audit", audit.peak, "<= 1.5", mebibytes)


def moved(text, copy):
    """A copy of the text whose objects have other namespaces and UIDs."""
    text = text.replace(NAMESPACE_PREFIX, f"{NAMESPACE_PREFIX}{copy}")
    return text.replace('"uid":"', f'"uid":"{copy}')


def audit_of_copies(lab, count):
    """Copies of one dump hold the same mix, so only the size differs."""
    items = compact(dumped_objects(lab))[1:-1]
    copies = ",".join(moved(items, copy) for copy in range(count))
    path = lab.write(f"copies-{count}.json", compact(as_list([])).replace("[]", f"[{copies}]"))
    expected = {
        (moved(namespace, copy), name): verdict
        for copy in range(count)
        for (namespace, name), verdict in verdicts.planted(lab.registries).items()
    }
    return lambda: lab.audit("--complete", "-f", path, expected=expected)


def scaling(lab):
    many, few = in_turns(audit_of_copies(lab, 10), audit_of_copies(lab, 1), repeats=3)
    count = len(lab.registries)
    yield Figure(f"Dump of {10 * count:,}, wall", many.wall, f"{count:,}", few.wall, "<= 12")
