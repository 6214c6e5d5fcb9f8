"""Times other normal generators on the GPU benchmark's meshes, and gives our speed against each.

    python3 benches/peers.py GPU_BENCHMARK_BINARY [SCAN.ply]

It needs numpy. The CUDA peers need cupy, PyTorch needs torch, and Open3D (on the CPU) needs open3d;
a peer that cannot run is skipped.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.float32]
Triangles = NDArray[np.uint32]

# WIDTH is 3 for plain float atomics, or 4 for the 16-byte atomics of compute capability 9.0.
KERNELS = r"""
extern "C" __global__ void add(const float3* points, const uint3* faces, float* sums, int count) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i >= count) return;
  uint3 face = faces[i];
  float3 a = points[face.x], b = points[face.y], c = points[face.z];
  float ux = b.x - a.x, uy = b.y - a.y, uz = b.z - a.z;
  float vx = c.x - a.x, vy = c.y - a.y, vz = c.z - a.z;
  float x = uy * vz - uz * vy, y = uz * vx - ux * vz, z = ux * vy - uy * vx;
  unsigned corners[3] = {face.x, face.y, face.z};
  for (int k = 0; k < 3; k++) {
    float* sum = sums + WIDTH * corners[k];
#if WIDTH == 4
    asm volatile("red.global.add.v4.f32 [%0], {%1,%2,%3,%4};"
                 :: "l"(sum), "f"(x), "f"(y), "f"(z), "f"(0.f) : "memory");
#else
    atomicAdd(sum, x); atomicAdd(sum + 1, y); atomicAdd(sum + 2, z);
#endif
  }
}
extern "C" __global__ void finish(float4* sums, float3* normals, int count) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i >= count) return;
#if WIDTH == 4
  float4 sum = sums[i];
  sums[i] = make_float4(0, 0, 0, 0);
#else
  float3 sum = normals[i];
#endif
  float square = sum.x * sum.x + sum.y * sum.y + sum.z * sum.z;
  float scale = square > 0 ? rsqrtf(square) : 0;
  normals[i] = make_float3(sum.x * scale, sum.y * scale, sum.z * scale);
}"""


def on_stream(run: Callable[[], object], new_event: Callable[[], Any], gap: Callable[[Any, Any], float]) -> float:
    """The median microseconds between CUDA events, given `gap` in milliseconds."""
    events = [new_event() for _ in range(31)]
    for event in events:
        run()
        event.record()
    events[-1].synchronize()
    return 1e3 * statistics.median(map(gap, events, events[1:]))


def cuda_atomics(width: int, positions: Positions, triangles: Triangles) -> float:
    import cupy

    module = cupy.RawModule(code=f"#define WIDTH {width}\n{KERNELS}")
    add, finish = module.get_function("add"), module.get_function("finish")
    points, faces = cupy.asarray(positions), cupy.asarray(triangles)
    normals = cupy.empty_like(points)
    sums = normals if width == 3 else cupy.zeros((len(points), 4), cupy.float32)

    def run() -> None:
        if width == 3:
            sums.data.memset_async(0, sums.nbytes)
        add(((len(faces) + 255) // 256,), (256,), (points, faces, sums, np.int32(len(faces))))
        finish(((len(points) + 255) // 256,), (256,), (sums, normals, np.int32(len(points))))

    return on_stream(run, cupy.cuda.Event, cupy.cuda.get_elapsed_time)


def pytorch(positions: Positions, triangles: Triangles) -> float:
    import torch

    points, faces = torch.from_numpy(positions).cuda(), torch.from_numpy(triangles.astype(np.int64)).cuda()

    def run() -> object:
        a, b, c = points[faces].unbind(1)
        cross, sums = torch.cross(b - a, c - a, dim=1), torch.zeros_like(points)
        for corner in faces.unbind(1):
            sums.index_add_(0, corner, cross)
        return torch.nn.functional.normalize(sums, dim=1, eps=1e-30)

    return on_stream(run, partial(torch.cuda.Event, enable_timing=True), torch.cuda.Event.elapsed_time)


def open3d_cpu(positions: Positions, triangles: Triangles) -> float:
    import open3d

    points = open3d.utility.Vector3dVector(positions.astype(np.float64))
    faces = open3d.utility.Vector3iVector(triangles.astype(np.int32))

    def once() -> float:
        mesh = open3d.geometry.TriangleMesh(points, faces)
        start = time.perf_counter()
        mesh.compute_vertex_normals()
        return time.perf_counter() - start

    return 1e6 * statistics.median(once() for _ in range(3))


PEERS: dict[str, Callable[[Positions, Triangles], float]] = {
    "CUDA float atomics": partial(cuda_atomics, 3),
    "CUDA 16-byte atomics": partial(cuda_atomics, 4),
    "PyTorch index_add_": pytorch,
    "Open3D on the CPU": open3d_cpu,
}


def compare(times: Path) -> None:
    ours = dict(line.split("\t") for line in times.read_text().splitlines())
    positions = np.fromfile(times.with_suffix(".positions"), np.float32).reshape(-1, 3)
    triangles = np.fromfile(times.with_suffix(".indices"), np.uint32).reshape(-1, 3)
    print(f"\n{times.stem}")
    for name, peer in PEERS.items():
        try:
            taken = peer(positions, triangles)
        except Exception as error:  # noqa: BLE001 - each library has its own error for a missing device
            print(f"  {name:24}skipped: {error}")
            continue
        speeds = ", ".join(f"{path} {taken / float(our_time):.2f}x" for path, our_time in ours.items())
        print(f"  {name:24}{taken:10.1f} us   {speeds}", flush=True)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*sys.argv[1:], "--export", folder], check=True)
        for times in sorted(Path(folder).glob("*.times"), key=lambda path: path.stat().st_mtime_ns):
            compare(times)


if __name__ == "__main__":
    main()
