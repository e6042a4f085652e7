"""ResNet-18 in PyTorch, for src/bin/resnet.rs: `resnet.py WEIGHTS FOLDER`.

Judges the outcomes in the folder. Then answers each number of threads with the seconds of one step.
"""

import sys
import time

import timm
import torch
import torch.nn.functional as F
from safetensors.torch import load_file

TOLERANCE = 1e-4

weights, folder = sys.argv[1:]
batch = load_file(f"{folder}/batch")
images, labels, timed = batch["0"], batch["1"].long(), batch["2"]


def published(dtype):
    model = timm.create_model("resnet18")
    model.load_state_dict(load_file(weights))
    return model.to(dtype)


def gradient(model, images):
    return torch.autograd.grad(F.cross_entropy(model.train()(images), labels), list(model.parameters()))


def outcome(dtype):
    """With the names of the tuple that the Rust side saves."""
    model = published(dtype)
    logits = model.eval()(images.to(dtype)).detach()
    names = [f"1.{name}" for name, _ in model.named_parameters()]
    slopes = dict(zip(names, gradient(model, images.to(dtype))))
    return {"0": logits} | slopes | {f"2.{name}": state for name, state in model.state_dict().items()}


def errors(title, found, expected):
    """The worst among the logits, the gradients and the state, each tensor relative to its largest entry."""
    assert found.keys() == expected.keys()
    each = {name: float((found[name] - want).abs().max() / want.abs().max()) for name, want in expected.items()}
    worst = [max(error for name, error in each.items() if name[0] == part) for part in "012"]
    print(f"{title}: logits {worst[0]:.1e}, gradients {worst[1]:.1e}, state {worst[2]:.1e}", file=sys.stderr)
    return worst


exact, single = outcome(torch.float64), outcome(torch.float32)
own_single = load_file(f"{folder}/float32")
in_double = errors("f64 against PyTorch's f64", load_file(f"{folder}/float64"), exact)
in_single = errors("f32 against PyTorch's f32", own_single, single)
# In f32, rounding may move a value across a kink of ReLU, in PyTorch as here.
errors("f32 against PyTorch's f64", own_single, exact)
errors("PyTorch's f32 against its f64", single, exact)
assert all(error < TOLERANCE for error in [*in_double, in_single[0], in_single[2]]), "the libraries disagree"
print("ready", flush=True)

model = published(torch.float32)
for threads in sys.stdin:
    torch.set_num_threads(int(threads))
    clock = time.process_time if int(threads) == 1 else time.perf_counter
    start = clock()
    gradient(model, timed)
    print(clock() - start, flush=True)
