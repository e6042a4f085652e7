//! Survival analysis: records sorted by time, with a running risk set.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.4, -0.7];

#[derive(Differentiable)]
struct Subject {
    #[differentiable(skip)]
    id: String,
    day: u32,
    censored: bool,
    score: f64,
}

const COHORT: [(u32, bool, [f64; 2]); 5] = [
    (12, false, [1.0, 0.3]),
    (5, false, [0.2, -1.0]),
    (30, true, [-0.5, 0.8]),
    (9, true, [1.4, 0.1]),
    (21, false, [0.0, 0.6]),
];

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut subjects = COHORT
        .iter()
        .enumerate()
        .map(|(n, &(day, censored, ref covariates))| Subject {
            id: format!("patient {n}"),
            day,
            censored,
            score: covariates.iter().zip(x).map(|(c, beta)| c * beta).sum(),
        })
        .collect::<Vec<_>>();
    subjects.sort_by_key(|subject| std::cmp::Reverse(subject.day));

    let (mut at_risk, mut likelihood) = (0.0, 0.0);
    for subject in &subjects {
        assert!(
            subject.score.is_finite(),
            "{} has score {}",
            subject.id,
            subject.score
        );
        at_risk += subject.score.exp();
        if !subject.censored {
            likelihood += subject.score - f64::ln(at_risk);
        }
    }
    -likelihood
}
