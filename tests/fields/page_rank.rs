//! Network science: power iteration on a weighted graph in compressed rows.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.85, 1.0, 2.0, 0.5, 1.5, 0.7, 1.2];

struct Graph {
    starts: Vec<usize>,
    targets: Vec<usize>,
}

impl Graph {
    fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    fn edges(&self, node: usize) -> std::ops::Range<usize> {
        self.starts[node]..self.starts[node + 1]
    }
}

#[differentiate(wrt(weights, damping))]
fn ranks(graph: &Graph, weights: &[f64], damping: f64) -> Vec<f64> {
    let n = graph.nodes();
    let mut rank = vec![1.0 / n as f64; n];
    let mut next = rank.clone();
    for _ in 0..12 {
        next.fill((1.0 - damping) / n as f64);
        for (node, mass) in rank.iter().enumerate() {
            let outgoing = &weights[graph.edges(node)];
            let share = damping * mass / outgoing.iter().sum::<f64>();
            for (&target, weight) in graph.targets[graph.edges(node)].iter().zip(outgoing) {
                next[target] += share * weight;
            }
        }
        std::mem::swap(&mut rank, &mut next);
    }
    rank
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let graph = Graph {
        starts: vec![0, 2, 4, 6],
        targets: vec![1, 2, 0, 2, 0, 1],
    };
    let (damping, weights) = x.split_first().expect("a damping factor");
    -ranks(&graph, weights, *damping)
        .into_iter()
        .map(|p| p * p.log2())
        .sum::<f64>()
}
