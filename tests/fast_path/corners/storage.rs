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

mod history_that_ends_with_the_state {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let n = x.len() * 25;
        let mut state = vec![x[0]; n];
        let mut history: Vec<Vec<f64>> = Vec::new();
        for _ in 0..n {
            history.push(state.clone());
            state = state.iter().map(|v| v + 0.01 * x[1] * v.sin()).collect();
        }
        history.push(state);
        history.iter().map(|s| s[0]).sum()
    }

    judge_at!(fast: &[0.7, 1.3, 0.4, 2.1]);
}

mod collected_while_the_state_is_replaced {
    use differentiate::prelude::*;

    #[differentiate]
    fn step(m: &[Vec<f64>], a: f64) -> Vec<Vec<f64>> {
        m.iter()
            .map(|row| row.iter().map(|v| (v + a).sin()).collect())
            .collect()
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let n = x.len() * 10;
        let mut state = vec![vec![x[0]; n]; n];
        let firsts: Vec<Vec<f64>> = (0..n)
            .map(|t| {
                state = step(&state, x[1] * t as f64 * 0.01);
                state[0].clone()
            })
            .collect();
        state = firsts;
        let w = [1.0, 2.0];
        state.iter().map(|row| row[0]).sum::<f64>() * w[x.len() % 2]
    }

    judge_at!(fast: &[0.7, 1.3, 0.4, 2.1]);
}

mod buffer_that_one_arm_refills {
    use differentiate::differentiate;
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let n = x.len() / 4;
        let mut s = 0.0;
        for i in 0..x.len() {
            let mut w = vec![1.0; n];
            let mut h = x[i];
            if x[i] > 0.0 {
                for t in 0..n {
                    for k in 0..n {
                        w[k] = 0.1 * (t + k) as f64;
                    }
                    for k in 0..n {
                        h = (h * w[k] + 0.5).tanh();
                    }
                }
            } else {
                for k in 0..n {
                    h = (h * w[k] + 0.5).tanh();
                }
            }
            s += h;
        }
        s
    }

    judge_at!(fast: &[0.1,-0.2,0.3,-0.4,0.5,0.6,-0.7,0.8,0.9,-1.0,1.1,1.2,-1.3,1.4,1.5,-1.6]);
}

mod lent_while_replaced_on_the_way_out {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut sums = vec![x[0]; x.len()];
        let mut state = x.to_vec();
        let view = &mut sums[..];
        for _ in 0..x.len() * 1000 {
            state = state.iter().map(|s| 0.5 * s + 0.1 * x[1]).collect();
            view[0] += state[0];
            if state[0] > 1e6 {
                sums = vec![0.0; x.len()];
                break;
            }
        }
        sums[0]
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4, 1.9]);
}

mod set_that_only_skipped_code_names {
    use differentiate::prelude::*;
    use std::collections::BTreeSet;

    const VERBOSE: bool = false;

    fn report(_: &BTreeSet<usize>) {}

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let chosen = [2usize, 0, 2].into_iter().collect();
        if VERBOSE {
            report(&chosen);
        }
        let mut total = 0.0;
        for k in chosen {
            total += x[k] * x[k];
        }
        total
    }

    judge_at!(&[1.5, 2.5, 4.0]);
}

mod receiver_is_found_before_its_arguments {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut a, mut b) = (vec![1usize, 1], vec![0usize, 0]);
        let mut chosen = &mut a[..];
        chosen.fill({
            chosen = &mut b[..];
            2
        });
        x[a[0]] * x[b[0]]
    }

    judge_at!(&[1.5, 2.5, 4.0]);
}
