//! Sports modelling: the chance of winning a set, by memoised recursion.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.62, 0.41];

type Memo = [[Option<f64>; 5]; 5];

#[differentiate]
fn game(p: f64) -> f64 {
    let q = 1.0 - p;
    let deuce = p * p / (1.0 - 2.0 * p * q);
    p.powi(4) * (1.0 + 4.0 * q + 10.0 * q * q) + 20.0 * (p * q).powi(3) * deuce
}

#[differentiate]
fn set(score: (usize, usize), games: &(f64, f64), memo: &mut Memo) -> f64 {
    let (won, lost) = match score {
        (4, _) => return 1.0,
        (_, 4) => return 0.0,
        open @ (0..=3, 0..=3) => open,
        _ => unreachable!(),
    };
    if let Some(known) = memo[won][lost] {
        return known;
    }
    let &(serving, receiving) = games;
    let p = if (won + lost) % 2 == 0 {
        serving
    } else {
        receiving
    };
    let chance =
        p * set((won + 1, lost), games, memo) + (1.0 - p) * set((won, lost + 1), games, memo);
    *memo[won][lost].insert(chance)
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut memo: Memo = Default::default();
    let chance = set((0, 0), &(game(x[0]), game(x[1])), &mut memo);
    (chance / (1.0 - chance)).ln()
}
