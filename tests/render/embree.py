# SPDX-License-Identifier: MIT
"""Embree 3 as an independent tracer, and how far hits may differ from its."""

import ctypes
import ctypes.util
from ctypes import c_int, c_size_t, c_uint, c_void_p

import numpy as np

HIT = np.dtype([("triangle", int), ("t", float), ("u", float), ("v", float)])  # triangle -1: a miss

RAY_HIT = np.dtype([("origin", "3f4"), ("t_min", "f4"), ("direction", "3f4"), ("time", "f4"),
                    ("t", "f4"), ("mask", "u4"), ("unused", "5u4"), ("u", "f4"), ("v", "f4"),
                    ("triangle", "i4"), ("geometry", "i4"), ("instance", "i4"), ("rest", "4u4")])
GEOMETRY_TRIANGLES, BUFFER_INDICES, BUFFER_VERTICES, SCENE_ROBUST = 0, 0, 1, 4
FORMAT_UINT3, FORMAT_FLOAT3 = 0x5003, 0x9003


def trace_with_embree(triangles, rays):
    """rays has the eight columns of a ray file."""
    embree4 = ctypes.util.find_library("embree4")
    library = ctypes.CDLL(embree4 or "libembree3.so.3")

    def call(name, *arguments):
        function = getattr(library, "rtc" + name)
        function.restype = c_void_p
        return c_void_p(function(*arguments))

    device = call("NewDevice", b"threads=1")
    scene = call("NewScene", device)
    call("SetSceneFlags", scene, c_int(SCENE_ROBUST))
    geometry = call("NewGeometry", device, c_int(GEOMETRY_TRIANGLES))
    indices = np.arange(3 * len(triangles), dtype=np.uint32)
    for kind, layout, data in ((BUFFER_VERTICES, FORMAT_FLOAT3, np.ascontiguousarray(triangles)),
                               (BUFFER_INDICES, FORMAT_UINT3, indices)):
        buffer = call("SetNewGeometryBuffer", geometry, c_int(kind), c_uint(0), c_int(layout),
                      c_size_t(12), c_size_t(data.nbytes // 12))
        ctypes.memmove(buffer, data.ctypes.data, data.nbytes)
    call("CommitGeometry", geometry)
    call("AttachGeometry", scene, geometry)
    call("CommitScene", scene)

    found = np.zeros(len(rays), RAY_HIT)
    found["origin"], found["direction"] = rays[:, 0:3], rays[:, 3:6]
    found["t_min"], found["t"] = rays[:, 6], rays[:, 7]
    found["mask"] = 0xff
    found["triangle"] = found["geometry"] = -1
    if embree4:
        for address in range(found.ctypes.data, found.ctypes.data + found.nbytes, found.itemsize):
            call("Intersect1", scene, c_void_p(address), None)
    else:
        context = (ctypes.c_uint64 * 3)(0, 0, 0xffffffff)
        call("Intersect1M", scene, context, c_void_p(found.ctypes.data), c_uint(len(rays)),
             c_size_t(RAY_HIT.itemsize))
    for kind, handle in (("Geometry", geometry), ("Scene", scene), ("Device", device)):
        call("Release" + kind, handle)
    return found[list(HIT.names)].astype(HIT)


def length(vectors):
    return np.linalg.norm(vectors, axis=-1)


def point_on(rays, t):
    return rays[:, 0:3] + t[:, None] * rays[:, 3:6]


def slack(corners, rays, tolerance):
    """The tolerance is a share of the largest coordinate of the triangle and the ray's origin."""
    return tolerance * np.maximum(abs(corners).max((1, 2)), abs(rays[:, 0:3]).max(1))


def dot(a, b):
    return (a * b).sum(-1)


def unit(vectors):
    return vectors / length(vectors)[..., None]


def normal_of(corners):
    return unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))


@np.errstate(all="ignore")
def check_hits_lie_on_triangles(triangles, rays, hits, tolerance):
    """The points that t and that u and v name agree, across the plane and the edges of u and v."""
    rays, hits = rays[hits["triangle"] >= 0].astype(float), hits[hits["triangle"] >= 0]
    corners = triangles[hits["triangle"]].astype(float)
    weights = np.stack([1 - hits["u"] - hits["v"], hits["u"], hits["v"]], 1)
    assert (weights >= -1e-6).all()
    assert ((hits["t"] >= rays[:, 6] * (1 - 1e-7)) & (hits["t"] <= rays[:, 7] * (1 + 1e-7))).all()

    gaps = (weights[:, :, None] * corners).sum(1) - point_on(rays, hits["t"])
    normals = normal_of(corners)
    axes = [normals] + [unit(np.cross(normals, corners[:, i] - corners[:, 0])) for i in (1, 2)]
    errors = np.fmin(abs(dot(np.array(axes), gaps)).max(0), length(gaps))
    assert (errors / slack(corners, rays, 1)).max(initial=0) <= tolerance


def exact_distances(triangles, rays, hits):
    """To the planes of the hit triangles, in double precision."""
    corners = triangles[hits["triangle"]].astype(float)
    normals = normal_of(corners)
    t = dot(normals, corners[:, 0] - rays[:, 0:3]) / dot(normals, rays[:, 3:6])
    return np.where(hits["triangle"] < 0, np.inf, np.where(np.isfinite(t), t, hits["t"]))


@np.errstate(all="ignore")
def compare_with_embree(triangles, rays, hits, tolerance):
    """Where the two differ, one of them passed the other's triangle. That must be a tie, in which
    the ray ends in that triangle's plane; a graze, in which it comes near one of its edges; or
    Embree's error, in which double precision confirms our hit.
    """
    check_hits_lie_on_triangles(triangles, rays, hits, tolerance)
    theirs = trace_with_embree(triangles, rays)
    differ = hits["triangle"] != theirs["triangle"]
    rays, ours, theirs = rays[differ].astype(float), hits[differ], theirs[differ]
    our_t, their_t = (exact_distances(triangles, rays, found) for found in (ours, theirs))

    corners = triangles[np.where(our_t < their_t, ours, theirs)["triangle"]].astype(float)
    allowed = slack(corners, rays, tolerance)
    ends = [np.maximum(our_t, their_t), rays[:, 6], rays[:, 7]]
    heights = [dot(normal_of(corners), point_on(rays, t) - corners[:, 0]) for t in ends]
    ties = (abs(np.array(heights)) <= allowed).any(0)

    across_edges = unit(np.cross(np.roll(corners, 1, 1) - corners, rays[:, None, 3:6]))
    sides = dot(across_edges, rays[:, None, 0:3] - corners)
    grazes = ~ties & (abs(sides) <= allowed[:, None]).any(1)

    through = (sides > 0).all(1) | (sides < 0).all(1)
    confirmed = ~ties & ~grazes & (our_t < their_t) & through
    assert (ties | grazes | confirmed).all(), rays[~(ties | grazes | confirmed)]
    return {"hits": int((hits["triangle"] >= 0).sum()), "ties": int(ties.sum()),
            "grazes": int(grazes.sum()), "embree_errors": int(confirmed.sum())}
