//! Names that mean something else than they seem to.

mod constant_of_an_inner_block {
    use differentiate::prelude::*;

    const GAIN: f64 = 2.0;
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let inner = {
            const GAIN: f64 = 5.0;
            GAIN * x[0]
        };
        inner + GAIN * x[1]
    }

    judge_at!(&[0.7, -1.3, 2.1, 0.4]);
}

mod glob_in_a_body {
    use differentiate::prelude::*;

    pub const TAU: f64 = 0.25;
    fn turn() -> f64 {
        use std::f64::consts::*;
        TAU
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        (turn() * x[0]).sin() * (-x[1] / TAU).exp()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod own_type_named_range {
    use differentiate::prelude::*;

    struct Range {
        at: usize,
        end: usize,
        step: usize,
    }
    impl Iterator for Range {
        type Item = usize;
        fn next(&mut self) -> Option<usize> {
            if self.at >= self.end {
                return None;
            }
            self.at += self.step;
            Some(self.at - self.step)
        }
    }
    fn total(n: usize) -> f64 {
        let mut s = 0.0;
        for k in (Range {
            at: 0,
            end: n,
            step: 2,
        }) {
            s += k as f64;
        }
        s
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        total(x.len()) * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod trait_method_in_a_generic_function {
    use differentiate::prelude::*;

    mod units {
        pub trait Scale {
            fn scale(&self) -> f64;
        }
    }
    use units::Scale;
    struct Km {
        n: usize,
    }
    impl Km {
        fn scale(&self) -> f64 {
            self.n as f64
        }
    }
    impl Scale for Km {
        fn scale(&self) -> f64 {
            1000.0 * Km::scale(self)
        }
    }
    fn metres<T: Scale>(t: &T) -> f64 {
        t.scale()
    }
    fn factor() -> f64 {
        metres(&Km { n: 2 })
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        factor() * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod constant_pattern_in_lower_case {
    use differentiate::prelude::*;

    #[allow(non_upper_case_globals)]
    const kFirst: usize = 0;
    #[allow(non_upper_case_globals)]
    fn weight(i: usize) -> f64 {
        match i {
            kFirst => 0.5,
            _ => 1.0,
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = 0.0;
        for i in 0..x.len() {
            s += weight(i) * x[i] * x[i];
        }
        s
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod packed_table {
    use differentiate::prelude::*;

    #[derive(Clone, Copy)]
    #[repr(C, packed)]
    struct Entry {
        at: u8,
        weight: f64,
    }
    const TABLE: [Entry; 2] = [Entry { at: 0, weight: 0.5 }, Entry { at: 2, weight: 1.5 }];
    fn weight(k: usize) -> f64 {
        TABLE[k].weight + TABLE[k].at as f64
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        weight(0) * x[0] * x[1] + weight(1) * x[2]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}
