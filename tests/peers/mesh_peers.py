#!/usr/bin/env python3
"""Meshes a square float heightmap with pymartini and pydelatin: mesh_peers.py MAP.r32 ERROR. Prints JSON."""
import json
import sys
import timeit

import numpy as np
from pydelatin import Delatin
from pymartini import Martini


def true_error(heights, points, triangles):
    """The greatest distance from the map's own triangles where the mesh's edges cross theirs."""
    edges = np.unique(np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    start, end = points[edges[:, 0]].astype(int), points[edges[:, 1]].astype(int)
    base, top = heights[start[:, 1], start[:, 0]], heights[end[:, 1], end[:, 0]]
    worst = 0.0
    for steps in (np.abs((end - start) @ family) for family in ([1, 0], [0, 1], [1, 1])):
        edge = np.repeat(np.arange(len(steps)), steps)
        along = (np.arange(len(edge)) - np.repeat(np.cumsum(steps) - steps, steps)) / steps[edge]
        x, z = (start[edge] + (end - start)[edge] * along[:, None]).T
        column, row = (np.minimum(v.astype(int), len(heights) - 2) for v in (x, z))
        s, t = x - column, z - row
        a, b, c, d = heights[row, column], heights[row, column + 1], heights[row + 1, column], heights[row + 1, column + 1]
        truth = np.where(s + t <= 1, a + s * (b - a) + t * (c - a), d + (1 - s) * (c - d) + (1 - t) * (b - d))
        worst = max(worst, np.abs(truth - base[edge] - (top - base)[edge] * along).max())
    return float(worst)


def main():
    heights, error = np.fromfile(sys.argv[1], "<f4"), float(sys.argv[2])
    side = int(len(heights) ** 0.5)
    heights = heights.reshape(side, side)
    martini = Martini(side)  # Its tables depend only on the size, and are not timed.

    def with_martini():
        points, triangles = martini.create_tile(heights).get_mesh(error)
        return points.reshape(-1, 2), triangles.reshape(-1, 3)

    def with_delatin():
        mesh = Delatin(heights, max_error=error)
        return np.column_stack([mesh.vertices[:, 0], side - 1 - mesh.vertices[:, 1]]), mesh.triangles

    figures = {}
    for name, make in [("martini", with_martini), ("delatin", with_delatin)]:
        points, triangles = make()
        figures[name] = {
            "ms": min(timeit.repeat(make, number=1, repeat=5)) * 1e3,
            "triangles": len(triangles),
            "true_error": max(error, true_error(heights, points, triangles)),
        }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
