//! Ranges as values.

mod table_of_ranges {
    use differentiate::prelude::*;

    use std::ops::Range;
    const GROUPS: [Range<usize>; 2] = [0..2, 2..4];
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = 0.0;
        for g in 0..2 {
            for i in GROUPS[g].start..GROUPS[g].end {
                s += x[i] * x[g];
            }
        }
        s
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod range_advanced_in_a_field {
    use differentiate::prelude::*;

    use std::ops::Range;
    struct Slots {
        free: Range<usize>,
    }
    impl Slots {
        fn take(&mut self) -> usize {
            self.free.next().unwrap()
        }
    }
    fn second(n: usize) -> usize {
        let mut slots = Slots { free: 0..n };
        slots.take();
        slots.take()
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let k = second(x.len());
        x[k] * x[k]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod range_without_a_start {
    use differentiate::prelude::*;

    fn weight(offset: i32) -> f64 {
        if (..2).contains(&offset) { 3.0 } else { 1.0 }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = 0.0;
        for i in 0..x.len() {
            s += weight(i as i32 - 2) * x[i] * x[i];
        }
        s
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod range_to_the_largest_number {
    use differentiate::prelude::*;

    fn root(n: u64) -> f64 {
        (0..=u64::MAX).find(|&k| k * k >= n).unwrap_or(0) as f64
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        root(x.len() as u64 + 5) * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod closed_range_with_no_limit {
    use differentiate::prelude::*;

    #[differentiate]
    fn halve(mut y: f64, max_steps: usize) -> f64 {
        for _ in 0..=max_steps {
            if y < 0.1 {
                break;
            }
            y *= 0.5;
        }
        y
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        halve(x[0], usize::MAX)
    }

    judge_at!(&[0.7, 1.3, 0.4, 2.1]);
}

mod range_advanced_through_a_reference {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut stack = vec![0..x.len()];
        let mut s = 0.0;
        for _ in 0..3 {
            let i = stack.last_mut().unwrap().next().unwrap();
            s += x[i] * x[i];
        }
        s
    }

    judge_at!(&[1.3, 2.7, 0.4, 5.1]);
}

mod range_lent_to_an_adapter {
    use differentiate::prelude::*;

    struct Cursor {
        left: std::ops::Range<usize>,
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut c = Cursor { left: 0..x.len() };
        let mut s = 0.0;
        for i in (&mut c.left).take(2) {
            s += x[i];
        }
        for i in c.left {
            s += x[i] * x[i];
        }
        s
    }

    judge_at!(&[1.3, 2.7, 0.4, 5.1]);
}

mod range_without_a_start_over_negative_numbers {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut k, mut s) = (-2, 0.0);
        for v in x {
            if (..1).contains(&k) {
                s += v * v;
            }
            k += 1;
        }
        s
    }

    judge_at!(&[1.3, 2.7, 0.4, 5.1]);
}

mod resumed_after_a_fold {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut rest = 0..x.len();
        rest.try_fold(0usize, |sum, k| (k < 1).then_some(sum + k));
        rest.map(|k| x[k] * x[k]).sum()
    }

    judge_at!(&[1.5, 2.5, 4.0]);
}

mod guard_of_overlapping_alternatives {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut tries = 0usize;
        let k = match x.len() {
            3 | 2..=9
                if {
                    tries += 1;
                    false
                } =>
            {
                1
            }
            _ => 0,
        };
        x[tries] * x[k]
    }

    judge_at!(&[1.5, 2.5, 4.0]);
}
