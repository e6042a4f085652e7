"""The problems in eager PyTorch. Each returns its value and its derivative, as `with_jax` does."""

import torch
from torch.autograd import grad

from wishart import gmm_constant

VERSION = torch.__version__
torch.set_default_dtype(torch.float64)
torch.set_num_threads(1)
torch.set_num_interop_threads(1)


def prepare(problem, arrays, constants):
    tensors = [torch.from_numpy(array) for array in arrays]
    return lambda: problem(*tensors, **constants)


def tracked(*tensors):
    return [tensor.detach().requires_grad_() for tensor in tensors]


def value_and_grad(count):
    """Differentiates a function by its first `count` arguments."""

    def decorate(function):
        def both(*tensors, **constants):
            parameters = tracked(*tensors[:count])
            value = function(*parameters, *tensors[count:], **constants)
            return value.detach(), grad(value, parameters)

        return both

    return decorate


@value_and_grad(4)
def gmm(alpha, mu, q, l, points, *, gamma, m):
    (k, d), n = mu.shape, len(points)
    columns, rows = torch.triu_indices(d, d, 1)
    factors = torch.diag_embed(q.exp())
    factors[:, rows, columns] = l
    # Q x - Q mu makes all components one matrix product.
    shifts = (factors @ mu[:, :, None]).flatten()
    whitened = torch.addmm(-shifts, points, factors.view(k * d, d).T).view(n, k, d)
    terms = alpha + q.sum(1) - 0.5 * whitened.square().sum(2)
    likelihood = terms.logsumexp(1).sum() - n * alpha.logsumexp(0)
    prior = m * q.sum() - 0.5 * gamma**2 * factors.square().sum()
    return likelihood + prior + gmm_constant(n, k, d, gamma, m)


@value_and_grad(2)
def lstm(layers, ends, state, sequence):
    signals = sequence[:-1] * ends[0]
    for (weights, biases), (hidden, cell) in zip(layers, state):
        (w0, w1, w2, w3), (b0, b1, b2, b3) = weights, biases
        # Only what depends on the layer's own state stays inside the loop.
        outputs = []
        for forget, output in zip((signals * w0 + b0).sigmoid(), (signals * w2 + b2).sigmoid()):
            gate, candidate = b1.addcmul(hidden, w1).sigmoid(), b3.addcmul(hidden, w3).tanh()
            cell = (cell * forget).addcmul(gate, candidate)
            hidden = output * cell.tanh()
            outputs.append(hidden)
        signals = torch.stack(outputs)
    y = signals * ends[1] + ends[2]
    normalisers = (2 + y.exp().sum(1, keepdim=True)).log()
    return -(sequence[1:] * (y - normalisers)).mean()


@value_and_grad(1)
def llsq(coefficients, *, n):
    t = -1 + 2 * torch.arange(n) / (n - 1)
    powers = t[:, None].expand(n, len(coefficients) - 1).cumprod(1)
    return 0.5 * (t.sign() - coefficients[0] - powers @ coefficients[1:]).square().sum()


@value_and_grad(1)
def lse(x):
    return x.logsumexp(0)


@value_and_grad(1)
def ode(rates, *, steps):
    h, one = 2 / steps, torch.ones(1)

    def slope(y):
        return rates * torch.cat([one, y[:-1]])

    y = torch.zeros_like(rates)
    for _ in range(steps):
        k1 = slope(y)
        k2 = slope(y.add(k1, alpha=h / 2))
        k3 = slope(y.add(k2, alpha=h / 2))
        k4 = slope(y.add(k3, alpha=h))
        y = y.add((k1 + k4).add(k2 + k3, alpha=2), alpha=h / 6)
    return y[-1]


def reprojection_errors(camera, point, weight, feature):
    """Observations run along the last axis, where element-wise operations are fastest."""
    rotation, centre, focal_length, offset, k1, k2 = camera.split([3, 3, 1, 2, 1, 1])
    v = point - centre
    squared_angle = rotation.square().sum(0)
    angle = torch.where(squared_angle == 0, 1, squared_angle).sqrt()
    axis, cos = rotation / angle, angle.cos()
    across = axis.cross(v, 0)
    turned = v * cos + across * angle.sin() + axis * ((axis * v).sum(0) * (1 - cos))
    plane, depth = torch.where(squared_angle == 0, v + across, turned).split([2, 1])
    u = plane / depth
    s = u.square().sum(0)
    return weight * (u * ((1 + s * (k1 + k2 * s)) * focal_length) + offset - feature)


def ba(cameras, points, weights, features):
    """The Jacobian's entries only: its row starts and columns are not built."""
    i = torch.arange(len(weights))
    inputs = tracked(cameras.T[:, i % len(cameras)], points.T[:, i % len(points)], weights[None])
    errors = reprojection_errors(*inputs, features.T)
    # Each observation has its own copy of the inputs, so one sweep gives a row for all.
    rows = [torch.cat(grad(error.sum(), inputs, retain_graph=True)).T for error in errors]
    weight_errors = 1 - inputs[2].square()
    slopes = grad(weight_errors.sum(), inputs[2])
    return (errors.detach().T, weight_errors.detach()), (torch.stack(rows, 1), *slopes)


def kmeans(centroids, points):
    # The search is a matrix product, and needs no derivative.
    nearest = torch.addmm(centroids.square().sum(1), points, centroids.T, alpha=-2).argmin(1)
    (centroids,) = tracked(centroids)
    cost = (points - centroids.index_select(0, nearest)).square().sum()
    (gradient,) = grad(cost, centroids, create_graph=True)
    (diagonal,) = grad(gradient.sum(), centroids)
    return cost.detach(), gradient.detach() / diagonal
