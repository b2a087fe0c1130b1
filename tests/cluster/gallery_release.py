"""The Gallery operator as a release would ship it: its default image comes from DEFAULT_IMAGE."""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "operator"))

import derive
import gallery

plain_deployment = derive.deployment


def deployment(resource, config_map):
    image = resource["spec"].get("image") or os.environ.get("DEFAULT_IMAGE")
    return plain_deployment(resource | {"spec": resource["spec"] | {"image": image}}, config_map)


derive.deployment = deployment
gallery.main()
