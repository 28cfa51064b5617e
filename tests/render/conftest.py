# SPDX-License-Identifier: MIT

import json
import os

import numpy as np
import pytest
from PIL import Image

from embree import HIT

DEVICE = ("--device", os.environ.get("GRL_TEST_DEVICE", "model"))


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture
def trace(grl, tmp_path):
    """Runs 'grl trace', and numbers the hit triangles through parts of the given sizes."""
    def run(path, rays, *options, part_sizes=()):
        np.savetxt(tmp_path / "rays.txt", np.asarray(rays, np.float32), "%.9g")
        output = grl("trace", path, tmp_path / "rays.txt", *DEVICE, *options).stdout
        table = np.array(output.replace("miss", "0 -1 0 0 0").split(), float).reshape(len(rays), 5)

        hits = np.zeros(len(rays), HIT)
        hits["triangle"] = np.cumsum([0, *part_sizes])[table[:, 0].astype(int)] + table[:, 1]
        hits["t"], hits["u"], hits["v"] = table[:, 2:].T
        return hits
    return run


@pytest.fixture
def render(grl, tmp_path):
    """Runs 'grl render', and returns its report with the pixels added."""
    def run(path, *options):
        output = tmp_path / "picture.png"
        report = json.loads(grl("render", path, "-o", output, "--json", *DEVICE, *options).stdout)
        with Image.open(output) as picture:
            return {**report, "pixels": np.array(picture)}
    return run
