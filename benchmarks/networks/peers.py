"""One network in PyTorch or JAX, for src/python.rs: `peers.py LIBRARY TASK FOLDER`.

Answers each line of its input with a line of JSON: `outcome` with the loss and the gradient,
and a number with the processor time of that many steps.
"""

import json
import os
import sys
import time

# JAX sizes its thread pools by the cores that it may use.
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

import numpy as np
from safetensors.numpy import load_file


def torch_step(parameters, inputs, answers, is_regression):
    import torch
    import torch.nn.functional as F

    torch.set_num_threads(1)
    parameters = [torch.tensor(parameter, requires_grad=True) for parameter in parameters]
    inputs = torch.tensor(inputs)
    answers = torch.tensor(answers, dtype=torch.float32 if is_regression else torch.int64)
    activation, loss = (torch.tanh, F.mse_loss) if is_regression else (torch.relu, F.cross_entropy)

    def step():
        hidden = F.linear(inputs, *parameters[:2])
        for weight, bias in zip(parameters[2::2], parameters[3::2]):
            hidden = F.linear(activation(hidden), weight, bias)
        value = loss(hidden, answers)
        return value.detach(), torch.autograd.grad(value, parameters)

    return step, np.asarray


def jax_step(parameters, inputs, answers, is_regression):
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    # Weights are `[inputs, outputs]`, as JAX's own libraries keep them.
    parameters = [jnp.asarray(parameter.T) for parameter in parameters]
    inputs = jnp.asarray(inputs)
    answers = jnp.asarray(answers, dtype=jnp.float32 if is_regression else jnp.int32)
    activation = jnp.tanh if is_regression else jax.nn.relu

    def loss(parameters, inputs, answers):
        hidden = inputs @ parameters[0] + parameters[1]
        for weight, bias in zip(parameters[2::2], parameters[3::2]):
            hidden = activation(hidden) @ weight + bias
        if is_regression:
            return jnp.mean((hidden - answers) ** 2)
        return -jnp.mean(jnp.take_along_axis(jax.nn.log_softmax(hidden), answers[:, None], 1))

    compiled = jax.jit(jax.value_and_grad(loss))

    def step():
        value, gradient = compiled(parameters, inputs, answers)
        return value.block_until_ready(), gradient

    return step, lambda gradient: np.asarray(gradient).T


def main(library, task, folder):
    model, batch = load_file(f"{folder}/model"), load_file(f"{folder}/batch")
    depths = range(len(model) // 2)
    parameters = [model[f"layers.{depth}.{name}"] for depth in depths for name in ("weight", "bias")]
    prepare = {"torch": torch_step, "jax": jax_step}[library]
    step, to_numpy = prepare(parameters, batch["0"], batch["1"], task == "regression")

    for question in sys.stdin:
        if question.strip() == "outcome":
            value, gradient = step()
            answer = [float(value), np.concatenate([to_numpy(part).ravel() for part in gradient]).tolist()]
        else:
            start = time.process_time()
            for _ in range(int(question)):
                step()
            answer = time.process_time() - start
        print(json.dumps(answer), flush=True)


main(*sys.argv[1:])
