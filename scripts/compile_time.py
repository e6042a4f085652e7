#!/usr/bin/env python3
"""Prints the CPU time that #[differentiate] adds to `cargo check`.

Each figure is the best of three clean checks of one crate, less that of the same crate without the attribute.
"""

import json
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PRELUDE = "#![allow(warnings)]\nuse differentiate::prelude::*;\n"

TWENTY_LINES = """
#[differentiate(wrt(w, b))]
pub fn loss_N(w: &[f64], b: f64, xs: &[Vec<f64>], ys: &[f64]) -> f64 {
    let mut total = 0.0;
    for (x, y) in xs.iter().zip(ys) {
        let mut guess = b;
        for i in 0..w.len() {
            guess += w[i] * x[i];
        }
        let error = guess.tanh() - y;
        if error.abs() < 1.0 {
            total += 0.5 * error * error;
        } else {
            total += error.abs() - 0.5;
        }
    }
    let penalty: f64 = w.iter().map(|w| w * w).sum();
    let mean = total / xs.len() as f64;
    mean + 0.01 * penalty.sqrt()
}
"""


def function(body):
    return f"#[differentiate]\npub fn f(x: f64, n: usize) -> f64 {{ let mut y = x; {body} y }}"


def statements(count):
    return function("".join(f"let a{i} = (y * x).sin(); y += a{i} * {i}.5;\n" for i in range(count // 2)))


def nesting(depth):
    return function("for _ in 0..n { y = y * x; if y > 0.0 {" * (depth // 2) + "y = y.sin();" + "} }" * (depth // 2))


def library():
    command = ["cargo", "check", "--quiet", "--lib", "--message-format=json"]
    output = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
    messages = [json.loads(line) for line in output.splitlines()]
    return next(Path(m["filenames"][0]) for m in messages if m.get("target", {}).get("name") == "differentiate" and "filenames" in m)


def seconds(source, metadata):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "sample.rs")
        file.write_text(PRELUDE + source)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        flags = ["--edition=2024", "--crate-type=lib", "--emit=metadata", "--out-dir", folder]
        subprocess.run(["rustc", *flags, "-L", metadata.parent, f"--extern=differentiate={metadata}", file], check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    metadata = library()
    fields = [path.read_text() for path in sorted(ROOT.glob("tests/fields/*.rs"))]
    fields = [text for text in fields if "num_traits" not in text][::3]
    programs = "".join(f"pub mod m{i} {{\n{text}\n}}" for i, text in enumerate(fields))
    samples = [
        ("a 20-line function", "".join(TWENTY_LINES.replace("_N", f"_{i}") for i in range(10)), 10),
        ("a one-line function", "".join(f"#[differentiate] pub fn f{i}(x: f64) -> f64 {{ x * x }}" for i in range(10)), 10),
        ("an attribute in tests/fields", programs, programs.count("#[differentiate")),
        *[(f"{count} statements", statements(count), 1) for count in (100, 1000)],
        *[(f"nested {depth} deep", nesting(depth), 1) for depth in (8, 16, 32)],
    ]
    for name, source, count in samples:
        if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
            continue
        plain = re.sub(r"#\[differentiate\b.*?\]", "", source)
        annotated, bare = (min(seconds(text, metadata) for _ in range(3)) for text in (source, plain))
        print(f"{name:30}{1000 * (annotated - bare) / count:8.0f} ms", flush=True)


if __name__ == "__main__":
    main()
