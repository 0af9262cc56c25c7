"""PyTorch's side of the benchmark. Its arguments are the model and a file of work, and it answers in JSON."""

import json
import statistics
import sys
import time

import torch
import torch.nn.functional as F
from sentence_transformers import SentenceTransformer
from transformers import AutoModel

name = sys.argv[1]
with open(sys.argv[2], encoding="utf-8") as file:
    work = json.load(file)
model = AutoModel.from_pretrained(name).half().cuda().eval()
model.pooler = None


def transformers(ids):
    # The sentences have one length, and with no mask SDPA can take its fastest kernel.
    return model(input_ids=ids).last_hidden_state


def pair(module):
    return module.weight, module.bias


def fused(attention):
    parts = map(pair, (attention.query, attention.key, attention.value))
    return [torch.cat(tensors).detach() for tensors in zip(*parts)]


tables, config = model.embeddings, model.config
words, first_norm = tables.word_embeddings.weight, pair(tables.LayerNorm)
positions = (tables.position_embeddings.weight + tables.token_type_embeddings.weight[0]).detach()
layers = [
    [fused(it.attention.self)]
    + [pair(part) for part in (it.attention.output.dense, it.attention.output.LayerNorm)]
    + [pair(part) for part in (it.intermediate.dense, it.output.dense, it.output.LayerNorm)]
    for it in model.encoder.layer
]
width, heads, epsilon = config.hidden_size, config.num_attention_heads, config.layer_norm_eps


def bare(ids):
    """The same with as little Python as can be, and one product for the queries, keys and values."""
    count, length = ids.shape
    x = F.layer_norm(F.embedding(ids, words) + positions[:length], (width,), *first_norm, epsilon)
    for qkv, mix, mix_norm, up, down, down_norm in layers:
        q, k, v = F.linear(x, *qkv).view(count, length, 3, heads, -1).permute(2, 0, 3, 1, 4)
        attended = F.scaled_dot_product_attention(q, k, v).transpose(1, 2).reshape(count, length, width)
        x = F.layer_norm(x + F.linear(attended, *mix), (width,), *mix_norm, epsilon)
        x = F.layer_norm(x + F.linear(F.gelu(F.linear(x, *up)), *down), (width,), *down_norm, epsilon)
    return x


@torch.inference_mode()
def measure(forward, sentences):
    ids, samples = torch.tensor(sentences), []
    for _ in range(work["warm_up"] + work["rounds"]):
        start = time.perf_counter()
        embeddings = F.normalize(forward(ids.cuda()).mean(1).float()).cpu()
        samples.append(time.perf_counter() - start)
    return {"seconds": statistics.median(samples[work["warm_up"] :]), "embeddings": embeddings.flatten().tolist()}


cases = [[measure(forward, sentences) for forward in (transformers, bare)] for sentences in work["cases"]]
reference = SentenceTransformer(name, device="cuda").float().encode(work["texts"], normalize_embeddings=True)
version = f"PyTorch {torch.__version__} with {config._attn_implementation}"
print(json.dumps({"version": version, "cases": cases, "reference": reference.flatten().tolist()}))
