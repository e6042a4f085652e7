//! gmm's gradient by hand: a block of points abreast, forward and then straight back.
//!
//! With `c` a centred point, `Q` a component's factor and `w` the whitened point `Qc` times its
//! responsibility, the likelihood's gradient is `-Σ w cᵀ` for `Q` and `Qᵀ Σ w` for the mean.

use super::function::Prior;
use multiversion::multiversion;
use std::array::from_fn;

const POINTS: usize = 32;
const LANES: usize = 4;

/// One number for each point of a block.
type Block = [f64; POINTS];

struct Component<'a> {
    mean: &'a [f64],
    /// The log weight plus the log determinant.
    offset: f64,
    /// `Q`, as a full square, row after row.
    factor: Vec<f64>,
    whitened: Vec<Block>,
    /// The log density at first, and then the responsibility.
    share: Block,
    total_share: f64,
    /// `Σ w`.
    pull: Vec<f64>,
    /// `Σ w cᵀ`, laid out like `factor`.
    spread: Vec<f64>,
}

/// The positions under the diagonal of a square, one column after another.
fn below_diagonal(d: usize) -> impl Iterator<Item = usize> {
    (0..d).flat_map(move |column| (column + 1..d).map(move |row| row * d + column))
}

#[inline(always)]
fn dot(a: &Block, b: &Block) -> f64 {
    let mut lanes = [0.0; LANES];
    for (a, b) in a
        .as_chunks::<LANES>()
        .0
        .iter()
        .zip(b.as_chunks::<LANES>().0)
    {
        lanes = from_fn(|i| lanes[i] + a[i] * b[i]);
    }
    (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])
}

impl<'a> Component<'a> {
    fn new(alpha: f64, mean: &'a [f64], q: &[f64], l: &[f64]) -> Self {
        let d = mean.len();
        let mut factor = vec![0.0; d * d];
        for (j, q) in q.iter().enumerate() {
            factor[j * d + j] = q.exp();
        }
        for (position, &entry) in below_diagonal(d).zip(l) {
            factor[position] = entry;
        }
        Self {
            mean,
            offset: alpha + q.iter().sum::<f64>(),
            factor,
            whitened: vec![[0.0; POINTS]; d],
            share: [0.0; POINTS],
            total_share: 0.0,
            pull: vec![0.0; d],
            spread: vec![0.0; d * d],
        }
    }

    #[inline(always)]
    fn centre(&self, coordinates: &[Block], centred: &mut [Block]) {
        for ((centred, x), mean) in centred.iter_mut().zip(coordinates).zip(self.mean) {
            for i in 0..POINTS {
                centred[i] = x[i] - mean;
            }
        }
    }

    #[inline(always)]
    fn forward(&mut self, centred: &[Block]) {
        self.share = [self.offset; POINTS];
        for (r, row) in self.factor.chunks_exact(centred.len()).enumerate() {
            let mut sum = [0.0; POINTS];
            for (entry, centred) in row[..=r].iter().zip(centred) {
                for i in 0..POINTS {
                    sum[i] += entry * centred[i];
                }
            }
            for (share, sum) in self.share.iter_mut().zip(sum) {
                *share -= 0.5 * sum * sum;
            }
            self.whitened[r] = sum;
        }
    }

    #[inline(always)]
    fn backward(&mut self, centred: &[Block]) {
        self.total_share += self.share.iter().sum::<f64>();
        for (r, row) in self.spread.chunks_exact_mut(centred.len()).enumerate() {
            let mut weighted = self.whitened[r];
            for (weighted, share) in weighted.iter_mut().zip(self.share) {
                *weighted *= share;
            }
            self.pull[r] += dot(&weighted, &[1.0; POINTS]);
            for (entry, centred) in row[..=r].iter_mut().zip(centred) {
                *entry += dot(&weighted, centred);
            }
        }
    }
}

/// Turns the log densities of one point into responsibilities.
fn share_out(components: &mut [Component], point: usize) {
    /// Smaller shares are lost in rounding, and would lead to slow subnormal products.
    const NEGLIGIBLE: f64 = -100.0;
    let shares = components.iter().map(|component| component.share[point]);
    let largest = shares.fold(f64::NEG_INFINITY, f64::max);
    let mut total = 0.0;
    for component in components.iter_mut() {
        let gap = component.share[point] - largest;
        component.share[point] = if gap < NEGLIGIBLE { 0.0 } else { gap.exp() };
        total += component.share[point];
    }
    for component in components {
        component.share[point] *= total.recip();
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn accumulate(components: &mut [Component], points: &[f64], d: usize) {
    let mut coordinates = vec![[0.0; POINTS]; d];
    let mut centred = coordinates.clone();
    for block in points.chunks(POINTS * d) {
        let count = block.len() / d;
        for (i, point) in block.chunks_exact(d).enumerate() {
            for (coordinate, &x) in coordinates.iter_mut().zip(point) {
                coordinate[i] = x;
            }
        }
        for component in components.iter_mut() {
            component.centre(&coordinates, &mut centred);
            component.forward(&centred);
        }
        for point in 0..count {
            share_out(components, point);
        }
        for component in components.iter_mut() {
            component.share[count..].fill(0.0);
            component.centre(&coordinates, &mut centred);
            component.backward(&centred);
        }
    }
}

/// The gradients for `alpha`, `mu`, `q` and `l`, joined.
pub fn gradient([alpha, mu, q, l]: [&[f64]; 4], points: &[f64], prior: &Prior) -> Vec<f64> {
    let (k, d) = (alpha.len(), mu.len() / alpha.len());
    let (n, triangle) = (points.len() / d, l.len() / k);
    let component = |c: usize| {
        let l = &l[c * triangle..][..triangle];
        Component::new(alpha[c], &mu[c * d..][..d], &q[c * d..][..d], l)
    };
    let mut components: Vec<Component> = (0..k).map(component).collect();
    accumulate(&mut components, points, d);

    let largest = alpha.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let total_weight: f64 = alpha.iter().map(|alpha| (alpha - largest).exp()).sum();
    let (mut d_alpha, mut d_mu, mut d_q, mut d_l) = (vec![], vec![], vec![], vec![]);
    for (component, alpha) in components.iter().zip(alpha) {
        let Component {
            factor,
            total_share,
            pull,
            spread,
            ..
        } = component;
        let d_factor = |at: usize| -spread[at] - prior.gamma.powi(2) * factor[at];
        d_alpha.push(total_share - n as f64 * (alpha - largest).exp() / total_weight);
        for j in 0..d {
            d_mu.push((j..d).map(|r| factor[r * d + j] * pull[r]).sum());
            d_q.push(total_share + prior.m as f64 + factor[j * d + j] * d_factor(j * d + j));
        }
        d_l.extend(below_diagonal(d).map(d_factor));
    }
    [d_alpha, d_mu, d_q, d_l].concat()
}
