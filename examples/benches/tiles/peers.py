"""PyTorch's, cuDNN's and Triton's side of the benchmark, which starts this and sends it one request on each line.

    PEER SIZE..       makes that peer's inputs, runs it and checks its result. The answer describes it.
    time PEER COUNT   the seconds of one of COUNT launches in a row.
"""

import functools
import sys

import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel


def normal(*shape):
    return torch.randn(shape, device="cuda", dtype=torch.bfloat16)


def check(found, wanted):
    # A row's error is measured against that row's size.
    size = wanted.square().mean(-1, keepdim=True).sqrt()
    assert ((found.float() - wanted).abs() <= (wanted.abs() + 4 * size) / 128).all(), "a peer's result is wrong"


class Timer:
    """Replays a graph, so that Python's own time does not count."""

    def __init__(self, launch):
        self.launch, self.graphs = launch, {}

    def seconds(self, count):
        if count not in self.graphs:
            self.graphs[count] = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self.graphs[count]):
                for _ in range(count):
                    self.launch()
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        self.graphs[count].replay()
        start.record()
        self.graphs[count].replay()
        end.record()
        end.synchronize()
        return start.elapsed_time(end) / 1e3 / count


def pytorch(m, n, k):
    x, w = normal(m, k), normal(n, k)
    check(F.linear(x, w), F.linear(x.float(), w.float()))
    return Timer(lambda: F.linear(x, w)), torch.__version__


def cudnn(heads, length, is_causal):
    q, k, v = (normal(1, heads, length, 128) for _ in range(3))

    def attend(backend, *inputs):
        with sdpa_kernel(backend):
            return F.scaled_dot_product_attention(*inputs, is_causal=bool(is_causal))

    launch = functools.partial(attend, SDPBackend.CUDNN_ATTENTION, q, k, v)
    check(launch()[:, -1:], attend(SDPBackend.MATH, *(x[:, -1:].float() for x in (q, k, v))))
    return Timer(launch), torch.backends.cudnn.version()


def triton(m, n, k):
    from triton_linear import candidates

    x, w, y = normal(m, k), normal(n, k), normal(m, n)
    wanted, timers = F.linear(x.float(), w.float()).relu(), {}
    for name, launch in candidates(x, w, y):
        y.fill_(torch.nan)
        launch()
        check(y, wanted)
        timers[name] = Timer(launch)
    rounds = [{name: timer.seconds(4) for name, timer in timers.items()} for _ in range(3)]
    best = min(timers, key=lambda name: sum(times[name] for times in rounds))
    return timers[best], best


ready = {}
for line in sys.stdin:
    match line.split():
        case ["time", peer, count]:
            answer = ready[peer].seconds(int(count))
        case [peer, *sizes]:
            ready[peer], answer = {"pytorch": pytorch, "cudnn": cudnn, "triton": triton}[peer](*map(int, sizes))
    print(answer, flush=True)
