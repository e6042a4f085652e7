//! Closures: what they capture, and the state that they keep.

mod comparator_parameters_named_like_captures {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (a, b) = (x[1], x[0]);
        let line = |t: f64| a * t + b;
        let best = x
            .iter()
            .copied()
            .max_by(|a, b| line(*a).total_cmp(&line(*b)))
            .unwrap();
        line(best)
    }

    judge_at!(&[0.7, -1.3, 2.1, 0.4]);
}

mod capture_named_like_a_templates_variable {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let old = x[0] + 1.2;
        let nearest = x
            .iter()
            .copied()
            .min_by(|p, q| (p - old).abs().total_cmp(&(q - old).abs()))
            .unwrap();
        nearest * old
    }

    judge_at!(&[0.7, -1.3, 2.1, 0.4]);
}

mod loop_variable_named_like_a_capture {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let k = 2.0;
        let scale = |v: f64| v * k;
        let mut norm = 0.0;
        for k in [1.0, 3.0, 5.0] {
            norm += scale(k);
        }
        scale(x[0]) / norm
    }

    judge_at!(&[0.7, -1.3, 2.1, 0.4]);
}

mod repeat_with_keeps_its_state {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let r = x[0];
        let mut power = x[2];
        std::iter::repeat_with(move || {
            power *= r;
            power
        })
        .take(4)
        .sum::<f64>()
    }

    judge_at!(&[0.7, -1.3, 2.1, 0.4]);
}

mod successors_keeps_its_state {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let z = x[0];
        let mut k = 0.0;
        std::iter::successors(Some(x[2]), move |term| {
            k += 1.0;
            Some(*term * z / k)
        })
        .take(6)
        .sum::<f64>()
    }

    judge_at!(&[0.7, -1.3, 2.1, 0.4]);
}

mod moved_capture_that_starts_constant {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut previous = 0.0;
        x.iter()
            .map(move |&v| {
                let old = previous;
                previous = v;
                (v - old) * (v - old)
            })
            .sum::<f64>()
    }

    judge_at!(&[0.7, -1.3, 2.1, 0.4]);
}

mod copied_closure_starts_afresh {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut level = x[0];
        let smooth = move |v: &f64| {
            level = 0.5 * level + 0.5 * v;
            level
        };
        let forward: f64 = x.iter().map(smooth).sum();
        let backward: f64 = x.iter().rev().map(smooth).sum();
        forward * backward
    }

    judge_at!(&[0.7, -1.3, 2.1, 0.4]);
}

mod key_is_computed_once {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut seed = 1u32;
        let pick = x
            .iter()
            .max_by_key(|_| {
                seed = (seed * 37 + 11) % 101;
                seed
            })
            .unwrap();
        pick * seed as f64
    }

    judge_at!(&[0.7, -1.3, 2.1, 0.4]);
}

mod copies_of_a_move_closure {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut counts = [1.0; 2];
        let mut first = move |i: usize| {
            counts[i] += 1.0;
            counts[i]
        };
        let mut second = first;
        let mut total = 0.0;
        for i in 0..x.len() {
            total += x[i] * (first(i % 2) + 10.0 * second(i % 2));
        }
        total
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod clone_of_an_iterator_that_owns_rows {
    use differentiate::prelude::*;

    fn gain() -> f64 {
        let rows = vec![vec![1.0], vec![2.0]].into_iter();
        let mut total = 0.0;
        for mut row in rows.clone().chain(rows) {
            row[0] += 1.0;
            total += row[0];
        }
        total
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        gain() * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod cycle_of_owned_rows {
    use differentiate::prelude::*;

    fn gain() -> f64 {
        let mut total = 0.0;
        for mut row in vec![vec![1.0]].into_iter().cycle().take(3) {
            row[0] += 1.0;
            total += row[0];
        }
        total
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        gain() * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod closure_that_consumes_a_reassigned_variable {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut v = vec![1.0, 2.0];
        let total = || v.into_iter().sum::<f64>();
        v = vec![5.0, 6.0];
        total() * x[0] + v[0] * x[1]
    }

    judge_at!(&[1.3, 2.7, 0.4, 5.1]);
}

mod clone_of_an_iterator_whose_rows_shrink {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let rows = vec![vec![1usize, 2]];
        let it = rows.into_iter();
        let a: usize = it
            .clone()
            .map(|mut r| {
                r.pop();
                r.push(4);
                r[1]
            })
            .sum();
        let b: usize = it.map(|r| r[1]).sum();
        x[a] * x[b]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4, 1.9]);
}

mod move_closure_inside_one_that_consumes {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut v = vec![x[0], x[1]];
        let total = || (0..2).map(move |i| v[i] * v[i]).sum::<f64>();
        v = vec![x[2], x[2]];
        total() + v[0]
    }

    judge_at!(&[1.5, 2.5, 4.0]);
}

mod callback_that_repoints_a_capture {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (a, b) = (0usize, 1usize);
        let mut r = &a;
        let outer = |g: &mut dyn FnMut()| {
            g();
            *r
        };
        let k = outer(&mut || r = &b);
        x[k]
    }

    judge_at!(&[1.5, 2.5, 4.0]);
}

mod effects_when_zipped_with_nothing {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut n = 0usize;
        let s: usize = (0..3usize)
            .map(|i| {
                n += 1;
                i
            })
            .zip((0..2usize).filter(|_| false))
            .map(|(a, b)| a + b)
            .sum();
        x[0] * (1 + n + s) as f64
    }

    judge_at!(&[1.5, 2.5, 4.0]);
}

mod reference_replaced_through_a_borrow {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (a, b) = ([0usize, 1], [2usize, 2]);
        let mut chosen = &a;
        let handle = &mut chosen;
        let first = || handle[0];
        *handle = &b;
        x[first()] * x[1]
    }

    judge_at!(&[1.5, 2.5, 4.0]);
}

mod reference_replaced_in_a_sequence {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (a, b) = (0usize, 2usize);
        let mut choices = vec![&a; x.len()];
        let handle = &mut choices[x.len() - 1];
        let first = || **handle;
        *handle = &b;
        x[first()] * x[1]
    }

    judge_at!(&[1.5, 2.5, 4.0]);
}
