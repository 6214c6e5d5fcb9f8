"""Times the whole command line on Linux: beside Open3D on a scan, or beside cp on any files.

Open3D cannot read .tmesh, whose peer is therefore always cp.

python benches/files.py open3d dragon.ply
python benches/files.py cp huge.ply ...
"""

import json
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

PROGRAM = str(Path(__file__).parent.parent / "target/release/wgpu-normals")

OPEN3D = """
import sys, time, open3d
start = time.perf_counter()
mesh = open3d.io.read_triangle_mesh(sys.argv[1])
open3d.io.write_triangle_mesh(sys.argv[2], mesh.compute_vertex_normals(), write_ascii="ascii" in sys.argv[1])
print(time.perf_counter() - start, file=sys.stderr)
"""


class Cost(NamedTuple):
    seconds: float
    resident: int
    heap: int
    last_word: str


def run(command: list[str], output: Path) -> Cost:
    """Memory is sampled in a run of its own, so that the sampling does not slow the timed ones."""
    output.unlink(missing_ok=True)
    peaks = {"VmHWM:": 0, "RssAnon:": 0}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            for words in map(str.split, Path(f"/proc/{process.pid}/status").read_text().splitlines()):
                if words[0] in peaks:
                    peaks[words[0]] = max(peaks[words[0]], 1024 * int(words[1]))
    runs: list[tuple[float, str]] = []
    while len(runs) < 3 or sum(seconds for seconds, _ in runs) < 1:
        size = output.stat().st_size
        output.unlink()
        # A virtual machine gives freed pages back to its host within seconds, and they are then slow to
        # fill. Only a command that writes at once would escape that, so both wait.
        time.sleep(2 * size / 1e9)
        start = time.perf_counter()
        done = subprocess.run(command, check=True, capture_output=True, text=True)
        runs.append((time.perf_counter() - start, (done.stderr.split() or [""])[-1]))
    output.unlink()
    seconds, last_word = sorted(runs)[len(runs) // 2]
    return Cost(seconds, peaks["VmHWM:"], peaks["RssAnon:"], last_word)


def write_forms(scan: str, folder: Path) -> list[Path]:
    import open3d

    mesh = open3d.io.read_triangle_mesh(Path(scan))
    points, faces = np.asarray(mesh.vertices, "<f4"), np.asarray(mesh.triangles, "<u4")
    axes = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"1.0\nelement vertex {len(points)}\n{axes}element face {len(faces)}\n"
    header += "property list uchar int vertex_indices\nend_header\n"
    records = np.hstack([np.full((len(faces), 1), 3, np.uint8), faces.view(np.uint8)])

    def text(vertex: str, face: str, first: int) -> str:
        lines = [f"{vertex}{x:g} {y:g} {z:g}\n" for x, y, z in points.tolist()]
        return "".join(lines + [f"{face}{a} {b} {c}\n" for a, b, c in (faces + first).tolist()])

    bounds = {"min": points.min(0).tolist(), "max": points.max(0).tolist()}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(points), "type": "VEC3", **bounds},
            {"bufferView": 1, "componentType": 5125, "count": faces.size, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": points.nbytes},
            {"buffer": 0, "byteOffset": points.nbytes, "byteLength": faces.nbytes},
        ],
        "buffers": [{"byteLength": points.nbytes + faces.nbytes}],
    }
    chunk, data = json.dumps(document).encode().ljust(1024), points.tobytes() + faces.tobytes()
    glb = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(chunk) + len(data), len(chunk), b"JSON") + chunk
    facets = np.zeros(len(faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
    facets["corners"] = points[faces]
    vertices = np.pad(points, ((0, 0), (0, 12)))
    tmesh = struct.pack("<6sHIIB", b"TMESH", 7, len(points), faces.size, 0) + vertices.tobytes() + faces.tobytes()
    forms = {
        "binary.ply": f"ply\nformat binary_little_endian {header}".encode() + points.tobytes() + records.tobytes(),
        "ascii.ply": f"ply\nformat ascii {header}{text('', '3 ', 0)}".encode(),
        "scan.obj": text("v ", "f ", 1).encode(),
        "scan.glb": glb + struct.pack("<I4s", len(data), b"BIN") + data,
        "scan.stl": struct.pack("<80sI", b"", len(faces)) + facets.tobytes(),
        "scan.tmesh": tmesh + bytes(4),
    }
    for name, contents in forms.items():
        (folder / name).write_bytes(contents)
    return [folder / name for name in forms]


def main(peer: str, *paths: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        for path in write_forms(paths[0], Path(name)) if peer == "open3d" else map(Path, paths):
            output = Path(name) / f"out{path.suffix}"
            ours = run([PROGRAM, str(path), "-o", str(output)], output)
            print(
                f"{path.name}: {ours.seconds:.3f} s, {ours.resident / 1e6:.0f} MB, {ours.heap / 1e6:.0f} MB of it heap"
            )
            if peer == "open3d" and path.suffix != ".tmesh":
                theirs = run([sys.executable, "-c", OPEN3D, str(path), str(output)], output)
                # Starting Python and importing Open3D are not held against it.
                seconds = float(theirs.last_word)
                print(f"  Open3D: {seconds:.3f} s, {seconds / ours.seconds:.1f}x ours, {theirs.resident / 1e6:.0f} MB")
            else:
                seconds = run(["cp", "--reflink=never", str(path), str(output)], output).seconds
                print(f"  cp: {seconds:.3f} s; ours takes {ours.seconds / seconds:.1f}x that")


if __name__ == "__main__":
    main(*sys.argv[1:])
