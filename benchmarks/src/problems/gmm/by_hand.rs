//! gmm's gradient by hand: a block of points abreast, forward and then straight back.
//!
//! With `c = x - mean`, `Q` a component's factor and `w` the whitened point `Qc` times its
//! responsibility, the likelihood's gradient is `-Σ w cᵀ` for `Q` and `Qᵀ Σ w` for the mean.

use super::function::Prior;
use multiversion::multiversion;

const POINTS: usize = 32;
/// The outer products are summed in tiles of this many rows and columns, which fit in registers.
const ROWS: usize = 4;
const COLUMNS: usize = 8;

/// One number for each point of a block.
type Block = [f64; POINTS];
/// `COLUMNS` coordinates of each point of a block.
type Strip = [[f64; COLUMNS]; POINTS];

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
    /// `Σ w`, a sum for each place in a block.
    pull: Vec<Block>,
    /// `Σ w xᵀ`, as strips of `COLUMNS` columns.
    spread: Vec<Vec<[f64; COLUMNS]>>,
}

/// The positions under the diagonal of a square, one column after another.
fn below_diagonal(d: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..d).flat_map(move |column| (column + 1..d).map(move |row| (row, column)))
}

impl<'a> Component<'a> {
    fn new(alpha: f64, mean: &'a [f64], q: &[f64], l: &[f64]) -> Self {
        let d = mean.len();
        let mut factor = vec![0.0; d * d];
        for (j, q) in q.iter().enumerate() {
            factor[j * d + j] = q.exp();
        }
        for ((r, j), &entry) in below_diagonal(d).zip(l) {
            factor[r * d + j] = entry;
        }
        Self {
            mean,
            offset: alpha + q.iter().sum::<f64>(),
            factor,
            whitened: vec![[0.0; POINTS]; d.next_multiple_of(ROWS)],
            share: [0.0; POINTS],
            total_share: 0.0,
            pull: vec![[0.0; POINTS]; d],
            spread: vec![vec![[0.0; COLUMNS]; d.next_multiple_of(ROWS)]; d.div_ceil(COLUMNS)],
        }
    }

    #[inline(always)]
    fn centre(&self, coordinates: &[Block], centred: &mut [Block]) {
        for ((centred, &(mut x)), &mean) in centred.iter_mut().zip(coordinates).zip(self.mean) {
            for x in &mut x {
                *x -= mean;
            }
            *centred = x;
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
    fn backward(&mut self, strips: &[Strip]) {
        let share = self.share;
        self.total_share += share.iter().sum::<f64>();
        for (whitened, pull) in self.whitened.iter_mut().zip(&mut self.pull) {
            for i in 0..POINTS {
                whitened[i] *= share[i];
                pull[i] += whitened[i];
            }
        }
        for (s, (strip, spread)) in strips.iter().zip(&mut self.spread).enumerate() {
            let tiles = spread[s * COLUMNS..].as_chunks_mut::<ROWS>().0;
            let weighted = self.whitened[s * COLUMNS..].as_chunks::<ROWS>().0;
            for (tile, weighted) in tiles.iter_mut().zip(weighted) {
                let mut sums = *tile;
                for (i, point) in strip.iter().enumerate() {
                    for r in 0..ROWS {
                        for j in 0..COLUMNS {
                            sums[r][j] += weighted[r][i] * point[j];
                        }
                    }
                }
                *tile = sums;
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
    let mut strips = vec![[[0.0; COLUMNS]; POINTS]; d.div_ceil(COLUMNS)];
    for block in points.chunks(POINTS * d) {
        let count = block.len() / d;
        for (i, point) in block.chunks_exact(d).enumerate() {
            for (j, &x) in point.iter().enumerate() {
                coordinates[j][i] = x;
                strips[j / COLUMNS][i][j % COLUMNS] = x;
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
            component.backward(&strips);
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
        let pull: Vec<f64> = pull.iter().map(|sums| sums.iter().sum()).collect();
        let d_factor = |(r, j): (usize, usize)| {
            pull[r] * component.mean[j]
                - spread[j / COLUMNS][r][j % COLUMNS]
                - prior.gamma.powi(2) * factor[r * d + j]
        };
        d_alpha.push(total_share - n as f64 * (alpha - largest).exp() / total_weight);
        for j in 0..d {
            d_mu.push((j..d).map(|r| factor[r * d + j] * pull[r]).sum());
            d_q.push(total_share + prior.m as f64 + factor[j * d + j] * d_factor((j, j)));
        }
        d_l.extend(below_diagonal(d).map(d_factor));
    }
    [d_alpha, d_mu, d_q, d_l].concat()
}
