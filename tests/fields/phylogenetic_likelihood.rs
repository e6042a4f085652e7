//! Evolution: Felsenstein's pruning over a boxed tree with branch lengths.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.1, 0.25, 0.3, 0.15];

#[derive(Differentiable)]
enum Tree {
    Leaf(usize),
    Fork {
        left: Box<Tree>,
        right: Box<Tree>,
        lengths: (f64, f64),
    },
}

#[differentiate]
fn evolve(below: [f64; 4], time: f64) -> [f64; 4] {
    let changed = -(-4.0 * time / 3.0).exp_m1();
    let mean = below.iter().sum::<f64>() / 4.0;
    below.map(|p| p + changed * (mean - p))
}

#[differentiate]
impl Tree {
    fn join(left: Tree, right: Tree, lengths: (f64, f64)) -> Tree {
        Tree::Fork {
            left: Box::new(left),
            right: Box::new(right),
            lengths,
        }
    }

    fn partials(&self, site: &[usize]) -> [f64; 4] {
        match self {
            Self::Leaf(taxon) => {
                let mut observed = [0.0; 4];
                observed[site[*taxon]] = 1.0;
                observed
            }
            Self::Fork {
                left,
                right,
                lengths: (s, t),
            } => {
                let a = evolve(left.partials(site), *s);
                let b = evolve(right.partials(site), *t);
                std::array::from_fn(|base| a[base] * b[base])
            }
        }
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let apes = Tree::join(Tree::Leaf(0), Tree::Leaf(1), (x[0], x[1]));
    let root = Tree::join(apes, Tree::Leaf(2), (x[2], x[3]));
    let sites = [[0, 0, 0], [0, 1, 1], [2, 2, 3], [3, 1, 3]];
    sites
        .iter()
        .map(|site| (root.partials(site).into_iter().sum::<f64>() / 4.0).ln())
        .sum()
}
