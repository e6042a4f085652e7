//! Sequences that share their arrays, or give them back.

mod buffer_that_is_refilled_and_grows {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut v, mut total) = (vec![0.0; x.len()], 0.0);
        for i in 0..x.len() {
            for j in 0..x.len() {
                v[j] = x[j] * x[i];
            }
            if x[i] > 0.0 {
                v.push(x[i]);
            }
            total += v.iter().map(|t| t * t).sum::<f64>();
        }
        total
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}

mod slice_as_a_mutable_array {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut w = vec![1.0; 3 * x.len()];
        for i in 0..x.len() {
            let point: &mut [f64; 3] = (&mut w[3 * i..3 * i + 3]).try_into().unwrap();
            point[i % 3] += 1.0;
        }
        x.iter().zip(&w).map(|(x, w)| x * w).sum()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod states_that_outlast_many_replacements {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut older, mut state) = (x.to_vec(), x.to_vec());
        let mut trail = x.to_vec();
        for step in 0..9000 {
            let next: Vec<f64> = (0..x.len())
                .map(|i| 0.999 * state[i] + 1e-3 * (older[(i + 1) % x.len()] * x[i]).sin())
                .collect();
            if step % 4000 == 0 {
                trail = state.clone();
            }
            older = state;
            state = next;
        }
        (0..x.len()).map(|i| state[i] * trail[i] + older[i]).sum()
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}

mod rows_that_a_loop_replaces {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut grid = vec![x.to_vec(); 3];
        for _ in 0..4000 {
            grid = (0..3)
                .map(|row| {
                    (0..x.len())
                        .map(|i| {
                            grid[row][i] + 1e-3 * grid[(row + 1) % 3][(i + row) % x.len()].cos()
                        })
                        .collect()
                })
                .collect();
        }
        grid.iter().flatten().map(|cell| cell * cell).sum()
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}

mod replaced_states_that_are_also_kept {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut state, mut history) = (x.to_vec(), Vec::new());
        for _ in 0..5000 {
            let next: Vec<f64> = state.iter().map(|s| s + 1e-3 * s.sin()).collect();
            history.push(state);
            state = next;
        }
        history[17][0] * history[4000][1] + state[2]
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}
