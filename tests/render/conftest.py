# SPDX-License-Identifier: MIT

import numpy as np
import pytest

from embree import HIT


@pytest.fixture
def trace(grl, on_device, tmp_path):
    """Runs 'grl trace', and numbers the hit triangles through parts of the given sizes."""
    def run(path, rays, *options, part_sizes=()):
        np.savetxt(tmp_path / "rays.txt", np.asarray(rays, np.float32), "%.9g")
        output = grl("trace", path, tmp_path / "rays.txt", *on_device, *options).stdout
        table = np.array(output.replace("miss", "0 -1 0 0 0").split(), float).reshape(len(rays), 5)

        hits = np.zeros(len(rays), HIT)
        hits["triangle"] = np.cumsum([0, *part_sizes])[table[:, 0].astype(int)] + table[:, 1]
        hits["t"], hits["u"], hits["v"] = table[:, 2:].T
        return hits
    return run
