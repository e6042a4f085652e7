//! Seismology: Dijkstra's shortest travel time through cells of unknown slowness.
use differentiate::prelude::*;

pub const X: &[f64] = &[1.0, 0.62, 1.37, 0.81, 1.13];

const EDGES: [(usize, usize, f64); 7] = [
    (0, 1, 1.0),
    (0, 2, 1.4),
    (1, 2, 0.7),
    (1, 3, 2.1),
    (2, 3, 0.9),
    (2, 4, 2.6),
    (3, 4, 1.2),
];

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut arrival: Vec<Option<f64>> = vec![None; x.len()];
    let mut frontier = vec![(0.0_f64, 0_usize)];
    loop {
        frontier.sort_unstable_by(|a, b| b.0.partial_cmp(&a.0).unwrap());
        let Some((time, node)) = frontier.pop() else {
            break;
        };
        if arrival[node].is_some() {
            continue;
        }
        arrival[node] = Some(time);
        frontier.extend(
            EDGES
                .iter()
                .filter(|edge| edge.0 == node)
                .map(|&(from, to, length)| (time + length * (x[from] * x[to]).sqrt(), to)),
        );
    }
    arrival.iter().flatten().map(|time| time * time).sum()
}
