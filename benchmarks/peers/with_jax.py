"""The problems in JAX. Each returns its value and its derivative, as arrays or tuples of them."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.nn import logsumexp, sigmoid

from wishart import gmm_constant

VERSION = jax.__version__
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_cpu_enable_async_dispatch", False)


def prepare(problem, arrays, constants):
    arrays = [jnp.asarray(array) for array in arrays]
    compiled = jax.jit(partial(problem, **constants)).lower(*arrays).compile()
    return lambda: jax.block_until_ready(compiled(*arrays))


@partial(jax.value_and_grad, argnums=(0, 1, 2, 3))
def gmm(alpha, mu, q, l, points, *, gamma, m):
    (k, d), n = mu.shape, len(points)
    columns, rows = np.triu_indices(d, 1)
    factors = (jnp.exp(q)[:, :, None] * jnp.eye(d)).at[:, rows, columns].set(l)
    # Q x - Q mu makes all components one matrix product.
    whitened = (points @ factors.reshape(k * d, d).T).reshape(n, k, d)
    whitened -= jnp.einsum("krj,kj->kr", factors, mu)
    terms = alpha + q.sum(1) - 0.5 * (whitened**2).sum(2)
    likelihood = logsumexp(terms, axis=1).sum() - n * logsumexp(alpha)
    prior = m * q.sum() - 0.5 * gamma**2 * (factors**2).sum()
    return likelihood + prior + gmm_constant(n, k, d, gamma, m)


@partial(jax.value_and_grad, argnums=(0, 1))
def lstm(layers, ends, state, sequence):
    def run_layer(signals, weights, biases, start):
        """Only what depends on the layer's own state stays inside the scan."""

        def step(state, gates):
            (hidden, cell), (forget, output) = state, gates
            gate = sigmoid(hidden * weights[1] + biases[1])
            cell = cell * forget + gate * jnp.tanh(hidden * weights[3] + biases[3])
            hidden = output * jnp.tanh(cell)
            return (hidden, cell), hidden

        gates = [sigmoid(signals * weights[i] + biases[i]) for i in (0, 2)]
        return lax.scan(step, tuple(start), gates)[1]

    signals = sequence[:-1] * ends[0]
    for (weights, biases), start in zip(layers, state):
        signals = run_layer(signals, weights, biases, start)
    y = signals * ends[1] + ends[2]
    normalisers = jnp.log(2 + jnp.exp(y).sum(1, keepdims=True))
    return -(sequence[1:] * (y - normalisers)).mean()


@jax.value_and_grad
def llsq(coefficients, *, n):
    # The barrier keeps the compiler from working out the powers before the clock starts.
    t = lax.optimization_barrier(-1 + 2 * jnp.arange(n, dtype=float) / (n - 1))
    fitted = jnp.polyval(coefficients[::-1], t, unroll=16)
    return 0.5 * ((jnp.sign(t) - fitted) ** 2).sum()


lse = jax.value_and_grad(logsumexp)


@jax.value_and_grad
def ode(rates, *, steps):
    h = 2 / steps

    def slope(y):
        return rates * jnp.concatenate([jnp.ones(1), y[:-1]])

    def step(y, _):
        k1 = slope(y)
        k2 = slope(y + h / 2 * k1)
        k3 = slope(y + h / 2 * k2)
        k4 = slope(y + h * k3)
        return y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4), None

    return lax.scan(step, jnp.zeros_like(rates), length=steps)[0][-1]


def reprojection_error(camera, point, weight, feature):
    rotation, v = camera[:3], point - camera[3:6]
    squared_angle = (rotation**2).sum()
    angle = jnp.sqrt(jnp.where(squared_angle == 0, 1, squared_angle))
    axis, cos = rotation / angle, jnp.cos(angle)
    turned = v * cos + jnp.cross(axis, v) * jnp.sin(angle) + axis * (axis * v).sum() * (1 - cos)
    z = jnp.where(squared_angle == 0, v + jnp.cross(rotation, v), turned)
    u = z[:2] / z[2]
    s = (u**2).sum()
    error = weight * (u * (1 + s * (camera[9] + camera[10] * s)) * camera[6] + camera[7:9] - feature)
    return error, error


def ba(cameras, points, weights, features):
    """The Jacobian's entries only: its row starts and columns are not built."""
    i = jnp.arange(len(weights))
    jacobian = jax.vmap(jax.jacrev(reprojection_error, argnums=(0, 1, 2), has_aux=True))
    observed = cameras[i % len(cameras)], points[i % len(points)], weights, features
    (by_camera, by_point, by_weight), errors = jacobian(*observed)
    weight_errors, slopes = jax.vmap(jax.value_and_grad(lambda w: 1 - w * w))(weights)
    blocks = jnp.concatenate([by_camera, by_point, by_weight[:, :, None]], axis=2)
    return (errors, weight_errors), (blocks, slopes)


def kmeans(centroids, points):
    def cost(centroids):
        # The search is a matrix product, and needs no derivative.
        nearest = ((centroids**2).sum(1) - 2 * points @ centroids.T).argmin(1)
        return ((points - centroids[nearest]) ** 2).sum()

    ones = jnp.ones_like(centroids)
    (value, gradient), (_, diagonal) = jax.jvp(jax.value_and_grad(cost), (centroids,), (ones,))
    return value, gradient / diagonal
