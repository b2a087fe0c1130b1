"""`doctor`, and the audit's warning about CRDs, on files."""

import pytest
from program import run
from shelves import audit, deployment, save, shelf


def crd(**version):
    spec = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    versions = [{"name": "v1", "served": True, "storage": True, "schema": schema, **version}]
    names = {"kind": "Shelf", "plural": "shelves"}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "shelves.example.com"},
        "spec": {"group": "example.com", "names": names, "versions": versions},
    }


@pytest.mark.parametrize(
    ("version", "codes"), [({}, []), ({"subresources": {"status": {}}}, ["status-pruned"])]
)
def test_a_schema_with_no_status_is_a_fault_only_beside_the_subresource(version, codes):
    objects = [crd(**version), shelf(), deployment()]
    result = run("doctor", "-f", save("crd.yaml", *objects), "-o", "json")
    problems = result.json["crds"][0]["versions"][0]["problems"]
    assert (result.status, [each["code"] for each in problems]) == (len(codes), codes)
    result = audit(objects, "--fail-on", "status-writes", "-o", "json")
    warnings = result.json["warnings"]
    assert (result.status, [each["code"] for each in warnings]) == (len(codes), codes)


def test_a_status_that_such_a_crd_would_lose_is_still_found():
    result = run("doctor", "-f", save("crd.yaml", crd(), shelf() | {"status": {"phase": "Up"}}))
    assert result.status == 1 and "loses status" in result.out


def test_a_secret_in_a_status_is_masked():
    definition = crd(subresources={"status": {}})
    fields = definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]
    fields["status"] = fields["spec"]
    status = {"phase": "Up", "adminPassword": "wombat-42", "url": "https://me:quokka-7@db/books"}
    file = save("all.yaml", definition, shelf() | {"status": status})

    def stored(*flags):
        (resource,) = run("doctor", "-f", file, "-o", "json", *flags).json["resources"]
        return resource["updateStatus"]["storedStatus"]

    assert stored() == {"phase": "Up", "adminPassword": "***", "url": "***"}
    assert stored("--show-secrets") == status
