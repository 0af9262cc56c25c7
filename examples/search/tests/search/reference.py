"""Writes what sentence-transformers gives for some sentences, in f32 on the CPU.

    python3 reference.py > reference.json
    python3 reference.py MODEL [FILE] > other.json    for another model, or the lines of a file
"""

import json
import sys

from sentence_transformers import SentenceTransformer

WALK = "On day {0} we walked {1} miles, crossed a river, and slept under the pines."
# The first is the one that the emulator runs.
SENTENCES = [
    "A cat sleeps in the sun.",
    "Yes",
    "",
    "?!... --- ???",
    "HOW DO I RESET MY ROUTER'S PASSWORD",
    "Pneumonoultramicroscopicsilicovolcanoconiosis isn't contagious.",
    "Invoice #4821: $1,299.95 is due on 2031-04-30, at 17:45.",
    "fn main() { let v: Vec<u8> = (0..9).collect(); println!(\"{v:?}\"); }",
    "Zoë aß Crème brûlée in São Paulo, und später ging sie über die Straße.",
    "Поезд отправляется в семь утра. Το τρένο φεύγει στις επτά.",
    "今日は雨が降っています。明天会更好。내일 만나요.",
    "القطة نائمة. बिल्ली सो रही है।",
    "I \U0001f60d pizza \U0001f355,\ttabs,\u00a0odd\u200bspaces and e\u0301 accents",
    "The markers [SEP] and [MASK] in a text are tokens, and " + "x" * 150 + " is too long a word.",
    " ".join(WALK.format(day, 3 * day) for day in range(1, 5)),
    " ".join(WALK.format(day, 3 * day) for day in range(1, 41)),
]

name = sys.argv[1] if len(sys.argv) > 1 else "sentence-transformers/all-MiniLM-L6-v2"
if len(sys.argv) > 2:
    with open(sys.argv[2], encoding="utf-8") as file:
        SENTENCES = file.read().splitlines()
model = SentenceTransformer(name, device="cpu").float()
rows = (
    {
        "text": text,
        "ids": model.tokenize([text])["input_ids"][0].tolist(),
        "embedding": [round(x, 4) for x in model.encode(text, normalize_embeddings=True).tolist()],
    }
    for text in SENTENCES
)
print("[\n" + ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows) + "\n]")
