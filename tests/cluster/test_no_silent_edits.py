"""No edit by hand is silent, with a built-in spec or with a recording.

The server makes each edit as a dry run, so it writes the managedFields and every edit starts from
the operator's own objects. $SPECDRIFT_SEED chooses other edits.
"""

import collections
import json
import os
import random
import subprocess
import sys
from dataclasses import dataclass, replace

import pytest
import yaml
from built_in import BUILT_IN, at_home, read_fixture, store_derived
from control_plane import ApiError, ControlPlane, find_programs, wait_until
from program import ROOT, run
from registries import OPERATOR, as_list, path_of
from single_edits import additions, changes, find

SEED = os.environ.get("SPECDRIFT_SEED", "1")
EDITS_PER_SORT = 3
PEOPLE = ["kubectl-edit", "kubectl-patch", "kubectl-client-side-apply", "oc", "k9s", "Mozilla"]
CONTROLLERS = ["sidecar-injector", "reloader", "kube-controller-manager"]
GALLERY = ROOT / "tests/operator"
GALLERY_OPERATOR = [sys.executable, "-B", "-S", str(GALLERY / "gallery.py")]
GALLERY_KINDS = {
    "Deployment": "apps/v1",
    "Ingress": "networking.k8s.io/v1",
    "ConfigMap": "v1",
    "Service": "v1",
}


@dataclass
class Installation:
    name: str
    resource: dict
    objects: list
    flags: list

    def audit(self, edited=None, *flags):
        objects = [edited if edited and is_same(obj, edited) else obj for obj in self.objects]
        given = as_list([self.resource, *at_home(self.resource, objects)])
        return run("audit", "-f", "-", "-o", "json", *self.flags, *flags, input=given)


def is_same(obj, other):
    return (obj["kind"], obj["metadata"]["name"]) == (other["kind"], other["metadata"]["name"])


def install_built_in(cluster, name):
    resource, flags = read_fixture(name)
    objects = list(store_derived(cluster, cluster.create_namespace(), resource, flags))
    return Installation(name, resource, objects, [*flags, "--manager", OPERATOR])


def let_gallery_operator_finish(cluster, resource):
    operator = subprocess.Popen(GALLERY_OPERATOR, env={"KUBECONFIG": str(cluster.kubeconfig)})
    try:
        wait_until(lambda: cluster.request("GET", path_of(cluster, resource)).get("status"))
    finally:
        operator.kill()
        operator.wait()


def install_recorded(cluster, folder):
    """The Gallery operator writes the objects, and then runs in the sandbox to be recorded."""
    namespace = cluster.create_namespace()
    cluster.install_crd(yaml.safe_load((GALLERY / "crd.yaml").read_text()))
    resource = yaml.safe_load((GALLERY / "sample.yaml").read_text())
    resource["metadata"]["namespace"] = namespace
    resource["spec"] |= {"cache": {"enabled": True}, "ingress": {"host": "pictures.example.com"}}
    resource = cluster.create(resource)
    let_gallery_operator_finish(cluster, resource)
    flags = ["--recordings", folder]
    place = ["--kubeconfig", cluster.kubeconfig, "-n", namespace, "--crd", GALLERY / "crd.yaml"]
    environment = os.environ | {"KUBEBUILDER_ASSETS": str(find_programs())}
    recorded = run("audit", *place, *flags, "--", *GALLERY_OPERATOR, env=environment)
    assert recorded.status == 0, recorded.out + recorded.err
    objects = [
        obj | {"apiVersion": api_version, "kind": kind}
        for kind, api_version in GALLERY_KINDS.items()
        for obj in cluster.get(api_version, kind, None, namespace)["items"]
    ]
    return Installation("recording", resource, objects, flags)


@pytest.fixture(scope="module")
def cluster():
    """One of its own, since a kind with no spec changes what other tests' audits ask for."""
    with ControlPlane(audit=False) as control_plane:
        yield control_plane


@pytest.fixture(scope="module", params=[*BUILT_IN, "recording"])
def installation(request, cluster, tmp_path_factory):
    if request.param in BUILT_IN:
        made = install_built_in(cluster, request.param)
    else:
        made = install_recorded(cluster, tmp_path_factory.mktemp("recordings"))
    untouched = made.audit()
    assert (untouched.status, untouched.findings) == (0, []), untouched.out + untouched.err
    return made


def accepted_edits(cluster, installation, generate, managers):
    """Some edits of each sort that the server takes, each with the object that results."""
    rng = random.Random(SEED + installation.name)
    # The server tracks no writers for an object that was created empty.
    tracked = [obj for obj in installation.objects if "managedFields" in obj["metadata"]]
    candidates = [(obj, edit) for obj in tracked for edit in generate(obj, rng)]
    rng.shuffle(candidates)
    counts = collections.Counter()
    for obj, edit in candidates:
        if counts[edit.sort] == EDITS_PER_SORT:
            continue
        path, manager = f"{path_of(cluster, obj)}?dryRun=All", rng.choice(managers)
        try:
            edited = cluster.request("PUT", path, edit.applied_to(obj), manager=manager)
        except ApiError as error:
            if error.status not in (400, 403, 422):
                raise
            continue
        # The server drops some values, such as false. That is a removal, which has no writer.
        if find(edited, edit.steps) not in (None, find(obj, edit.steps)):
            counts[edit.sort] += 1
            yield edit, edited
    assert len(counts) == 4, f"the server took no edit of some sort: {counts}"


def person_in(edited):
    (entry,) = (each for each in edited["metadata"]["managedFields"] if each["manager"] in PEOPLE)
    return entry["manager"], entry["time"]


def entry_of(result, obj):
    wanted = obj["kind"], obj["metadata"]["name"]
    (entry,) = (each for each in result.objects if (each["kind"], each["name"]) == wanted)
    return entry


def lies_in(path, place):
    return f"{path}.".startswith((f"{place}.", f"{place}["))


def fault_with_person(installation, edit, edited, rules):
    result = installation.audit(edited)
    findings = [f for f in entry_of(result, edited)["findings"] if lies_in(f["path"], edit.path)]
    if result.status != 1 or not findings:
        return f"exit {result.status} with {result.findings}"
    if {(each.get("manager"), each.get("time")) for each in findings} != {person_in(edited)}:
        return f"the writer or the time is wrong in {findings}"
    waivers = [each.get("acceptWith") for each in findings]
    if not all(waivers):
        return f"no waiver is shown in {findings}"
    rules.write_text(json.dumps({"specdrift": 1, "waivers": waivers}))
    waived = installation.audit(edited, "--ignore", rules)
    if waived.status != 0 or not waived.json["summary"]["waived"]:
        return f"exit {waived.status} with {waived.findings} in spite of {waivers}"
    return None


def fault_with_controller(installation, edit, edited):
    result = installation.audit(edited)
    if result.status != 0 or result.findings:
        return f"exit {result.status} with {result.findings}"
    # A struct that the edit brings with it, such as a security context, is noted as a whole.
    places = edit.path, replace(edit, steps=edit.steps[:-1]).path
    notes = [note for note in entry_of(result, edited)["notes"] if note["path"] in places]
    if {note["type"] for note in notes} != {"foreign"}:
        return f"the notes are {notes}"
    return None


def assert_no_fault(edits, fault_of):
    faults = [
        f"{edited['kind']} {edited['metadata']['name']}: {edit.sort} {edit.path}: {fault}"
        for edit, edited in edits
        if (fault := fault_of(edit, edited))
    ]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("generate", [additions, changes])
def test_a_persons_edit_is_drift_until_it_is_waived(cluster, installation, generate, tmp_path):
    edits = accepted_edits(cluster, installation, generate, PEOPLE)
    rules = tmp_path / "rules.json"
    assert_no_fault(edits, lambda *edit: fault_with_person(installation, *edit, rules))


def undecided_additions(obj, rng):
    """Where a resource decides the tolerations, any other is drift, whoever wrote it."""
    return [edit for edit in additions(obj, rng) if edit.steps[-1] != "tolerations"]


def test_a_controllers_addition_is_a_foreign_note(cluster, installation):
    edits = accepted_edits(cluster, installation, undecided_additions, CONTROLLERS)
    assert_no_fault(edits, lambda *edit: fault_with_controller(installation, *edit))
