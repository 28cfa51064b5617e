# SPDX-License-Identifier: MIT

import numpy as np
import pytest

from embree import HIT
from shapes import write_rays


@pytest.fixture
def trace(grl, on_device, tmp_path):
    """Runs 'grl trace', and numbers the hit triangles through parts of the given sizes."""
    def run(path, rays, *options, part_sizes=()):
        ray_file = write_rays(tmp_path / "rays.txt", rays)
        output = grl("trace", path, ray_file, *on_device, *options).stdout
        table = np.array(output.replace("miss", "0 -1 0 0 0").split(), float).reshape(len(rays), 5)

        hits = np.zeros(len(rays), HIT)
        hits["triangle"] = np.cumsum([0, *part_sizes])[table[:, 0].astype(int)] + table[:, 1]
        hits["t"], hits["u"], hits["v"] = table[:, 2:].T
        return hits
    return run
