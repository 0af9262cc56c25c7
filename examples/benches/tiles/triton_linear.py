"""y = relu(x * transposed w) in Triton, in the two ways that it is fast: with pointers, and with TMA and blocks that stay."""

import functools
from concurrent.futures import ThreadPoolExecutor

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

# A tile's rows, columns and depth, the warps, and the stages.
SHAPES = [(128, 256, 64, 8, 3), (256, 128, 64, 8, 3), (128, 256, 64, 8, 4), (128, 128, 64, 4, 4), (128, 128, 128, 8, 3),
          (64, 256, 64, 4, 4), (128, 64, 128, 4, 4)]


@triton.jit
def corner(tile, m, n, R: tl.constexpr, C: tl.constexpr):
    """Tiles that run together cover a patch, so that they share operands in L2."""
    band = 8 * tl.cdiv(n, C)
    first = tile // band * 8
    down = tl.minimum(tl.cdiv(m, R) - first, 8)
    return (first + tile % band % down) * R, tile % band // down * C


@triton.jit
def pointers(x, w, y, m, n, k, R: tl.constexpr, C: tl.constexpr, D: tl.constexpr):
    row, col = corner(tl.program_id(0), m, n, R, C)
    rows, cols, inner = row + tl.arange(0, R), col + tl.arange(0, C), tl.arange(0, D)
    left = x + (rows % m)[:, None] * k + inner[None, :]
    right = w + (cols % n)[None, :] * k + inner[:, None]
    total = tl.zeros((R, C), tl.float32)
    for step in range(tl.cdiv(k, D)):
        is_inside = inner < k - step * D
        total = tl.dot(tl.load(left, is_inside[None, :], 0.0), tl.load(right, is_inside[:, None], 0.0), total)
        left += D
        right += D
    is_inside = (rows < m)[:, None] & (cols < n)[None, :]
    tl.store(y + rows[:, None] * n + cols[None, :], tl.maximum(total, 0.0).to(tl.bfloat16), is_inside)


@triton.jit
def tma(x, w, y, m, n, k, R: tl.constexpr, C: tl.constexpr, D: tl.constexpr, BLOCKS: tl.constexpr):
    for tile in tl.range(tl.program_id(0), tl.cdiv(m, R) * tl.cdiv(n, C), BLOCKS, flatten=True):
        row, col = corner(tile, m, n, R, C)
        total = tl.zeros((R, C), tl.float32)
        for step in range(tl.cdiv(k, D)):
            total = tl.dot(x.load([row, step * D]), w.load([col, step * D]).T, total)
        y.store([row, col], tl.maximum(total, 0.0).to(tl.bfloat16))


def candidates(x, w, y):
    """The name and the launch of each kernel and shape that fits the GPU."""
    (m, k), n = x.shape, w.shape[0]
    blocks = torch.cuda.get_device_properties(x.device).multi_processor_count
    plans = []
    for r, c, d, warps, stages in SHAPES:
        tiles, options = triton.cdiv(m, r) * triton.cdiv(n, c), {"num_warps": warps, "num_stages": stages}
        plans.append((pointers, tiles, (x, w, y, m, n, k, r, c, d), options, f"{r}x{c}x{d}"))
        maps = [TensorDescriptor.from_tensor(*pair) for pair in [(x, [r, d]), (w, [c, d]), (y, [r, c])]]
        plans.append((tma, min(tiles, blocks), (*maps, m, n, k, r, c, d, blocks), options, f"{r}x{c}x{d}"))
    with ThreadPoolExecutor() as pool, triton.AsyncCompileMode(pool):
        for kernel, grid, arguments, options, _ in plans:
            kernel.warmup(*arguments, grid=(grid,), **options)
    for kernel, grid, arguments, options, shape in plans:
        launch = functools.partial(kernel[(grid,)], *arguments, **options)
        try:
            launch()
        except triton.OutOfResources:
            continue
        yield f"{kernel.__name__} {shape}", launch
