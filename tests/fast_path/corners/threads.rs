//! Arrays that the items of a parallel sum have from their surroundings.

mod copy_of_an_outer_array {
    use differentiate::prelude::*;
    use rayon::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let start = [1.0, 2.0, 3.0];
        (0..x.len())
            .into_par_iter()
            .map(|i| {
                let mut state = start;
                state[i % 3] += x[i];
                state[0] * state[1] * state[2]
            })
            .sum()
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}

mod constant_copy_of_an_outer_array {
    use differentiate::prelude::*;
    use rayon::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let base = [1.0, 2.0, 3.0];
        (0..x.len())
            .into_par_iter()
            .map(|i| {
                let mut weights = base;
                weights[i % 3] += 1.0;
                (weights[0] + weights[1] + weights[2]) * x[i]
            })
            .sum()
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}

mod owned_rows {
    use differentiate::prelude::*;
    use rayon::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let rows = vec![vec![1.0, 2.0], vec![3.0, 4.0]];
        rows.into_par_iter()
            .map(|mut row| {
                row[0] -= 0.5;
                row[0] * x[0] + row[1] * x[1]
            })
            .sum()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod choice_between_an_outer_and_an_own_sequence {
    use differentiate::prelude::*;
    use rayon::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let outer = vec![1.0, 2.0];
        (0..x.len())
            .into_par_iter()
            .map(|i| {
                let own = vec![i as f64; 2];
                let chosen = if i % 2 == 0 { &outer } else { &own };
                chosen[1] * x[i]
            })
            .sum()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod slice_in_an_argument_that_is_not_sync {
    use differentiate::prelude::*;
    use rayon::prelude::*;

    struct Settings {
        weights: Option<Vec<f64>>,
        _calls: std::cell::Cell<usize>,
    }

    #[differentiate(wrt(x))]
    fn f(x: &[f64], settings: &Settings) -> f64 {
        match &settings.weights {
            Some(weights) => x.par_iter().zip(weights).map(|(a, b)| a * b).sum(),
            None => 0.0,
        }
    }

    #[test]
    fn compiles() {
        let settings = Settings {
            weights: Some(vec![3.0, 4.0]),
            _calls: 0.into(),
        };
        assert_eq!(f::grad(&[1.0, 2.0], &settings), [3.0, 4.0]);
    }
}
