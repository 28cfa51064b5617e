# SPDX-License-Identifier: MIT

import json
import shutil

import pytest

from scenes import FIXTURE, write_gltf


@pytest.fixture
def info(grl):
    """The report on a capture, with its structures by id."""
    def run(capture, *options, **expected):
        report = json.loads(grl("info", capture, "--json", *options, **expected).stdout)
        return {**report, "structures": {each["id"]: each for each in report["structures"]}}
    return run


@pytest.fixture
def built(grl, tmp_path):
    """Builds the capture of a scene, as write_gltf() takes it."""
    def run(meshes, instances, *options):
        grl("build", write_gltf(tmp_path / "scene.gltf", meshes, instances), "--instances",
            "-o", tmp_path / "scene", *options)
        return tmp_path / "scene"
    return run


@pytest.fixture
def stored(tmp_path):
    """A copy of the capture of version 1."""
    return shutil.copytree(FIXTURE, tmp_path / "stored")
