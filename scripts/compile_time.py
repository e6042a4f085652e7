#!/usr/bin/env python3
"""Prints what the library costs a user's build, in CPU time, which other load disturbs little.

A first build is that of a small crate in an empty folder. Every other figure is the best of a few clean
runs of rustc on one crate, less that of the same crate without the attribute.
"""

import argparse
import functools
import json
import os
import re
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PRELUDE = "#![allow(warnings)]\nuse differentiate::prelude::*;\n"

ONE_LINE = "#[differentiate] pub fn f_N(x: f64) -> f64 { x * x }\n"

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


def loops_and_branches(lines):
    """Three lines at a time, all of which the gradient passes through."""
    step = """
    for k in 1..v.len() {{ v[k] += v[k - 1] * y + {i}.5; }}
    let a{i} = if v[0] > y {{ y * v[1] }} else {{ y.exp() }};
    y = (y + a{i}).sin();"""
    body = "".join(step.format(i=i) for i in range(lines // 3))
    return f"#[differentiate]\npub fn f(x: &[f64]) -> f64 {{ let mut v = x.to_vec(); let mut y = x[0]; {body} y }}"


def cpu_seconds(command, **options):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def first_build(checkout, features):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(checkout / "Cargo.lock", folder)
        Path(folder, "main.rs").write_text(PRELUDE + ONE_LINE + "fn main() { f_N::grad(1.0); }")
        Path(folder, "Cargo.toml").write_text(
            'package = { name = "user", edition = "2024" }\nbin = [{ name = "user", path = "main.rs" }]\n'
            f"dependencies.differentiate = {{ path = '{checkout}', {features} }}"
        )
        # Cargo compiles a published dependency without this, and only one given by path with it.
        environment = {**os.environ, "CARGO_INCREMENTAL": "0"}
        return cpu_seconds(["cargo", "build", "--quiet", "--target-dir=target"], cwd=folder, env=environment)


@functools.cache
def library(checkout, is_release):
    verb = ["build", "--release"] if is_release else ["check"]
    command = ["cargo", *verb, "--quiet", "--lib", "--no-default-features", "--features=std", "--message-format=json"]
    output = subprocess.run(command, cwd=checkout, check=True, stdout=subprocess.PIPE).stdout
    built = [json.loads(line) for line in output.splitlines()]
    return next(Path(m["filenames"][-1]) for m in built if "filenames" in m and m["target"]["name"] == "differentiate")


def compile_once(checkout, source, is_release):
    linked = library(checkout, is_release)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "sample.rs")
        file.write_text(PRELUDE + source)
        depth = ["-Copt-level=3"] if is_release else ["--emit=metadata"]
        flags = ["--edition=2024", "--crate-type=lib", *depth, "--out-dir", folder, "-L", linked.parent]
        return cpu_seconds(["rustc", *flags, f"--extern=differentiate={linked.with_suffix('.rlib') if is_release else linked}", file])


def added(options, source, count=1, is_release=False):
    plain = re.sub(r"#\[differentiate\b.*?\]", "", source)
    if is_release:
        source += "pub fn gradient(x: &[f64]) -> Vec<f64> { f::grad(x) }"
    best = lambda text: min(compile_once(options.checkout, text, is_release) for _ in range(options.runs))
    return (best(source) - best(plain)) / count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="measure only the rows that have one of these")
    parser.add_argument("--checkout", type=lambda path: Path(path).resolve(), default=ROOT, help="of the library")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    ten = lambda source: "".join(source.replace("_N", f"_{i}") for i in range(10))
    first = functools.partial(functools.partial, first_build, options.checkout)
    cost = functools.partial(functools.partial, added, options)
    rows = {
        "first debug build, default features": first("default-features = true"),
        "first debug build, scalars alone": first("default-features = false, features = ['std']"),
        "check, a one-line function": cost(ten(ONE_LINE), count=10),
        "check, a 20-line function": cost(ten(TWENTY_LINES), count=10),
        **{f"check, {count} statements": cost(statements(count)) for count in (100, 1000)},
        **{f"check, {lines} lines with loops and branches": cost(loops_and_branches(lines)) for lines in (250, 500, 1000)},
        **{f"check, nested {depth} deep": cost(nesting(depth)) for depth in (8, 16, 32)},
        "release, 200 lines with loops and branches": cost(loops_and_branches(200), is_release=True),
    }
    for name, measure in rows.items():
        if not options.words or any(word in name for word in options.words):
            print(f"{name:45}{measure():8.3f} s", flush=True)


if __name__ == "__main__":
    main()
