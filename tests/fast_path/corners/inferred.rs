//! Types that rustc infers from afar.

mod length_known_after_map {
    use differentiate::prelude::*;
    #[derive(Differentiable)]
    struct State {
        pos: [f64; 4],
        vel: [f64; 4],
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        let pos = std::array::from_fn(|k| x[k]);
        let vel = pos.map(f64::sin);
        let s = State { pos, vel };
        s.pos.iter().zip(&s.vel).map(|(p, v)| p * v).sum()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod length_known_after_each_ref {
    use differentiate::prelude::*;
    #[differentiate]
    fn norm(a: [f64; 4]) -> f64 {
        a.iter().map(|v| v * v).sum()
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        let a = std::array::from_fn(|k| x[k] * 2.0);
        let s: f64 = a.each_ref().into_iter().sum();
        s + norm(a)
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod length_known_after_a_generic_call {
    use differentiate::prelude::*;
    #[differentiate]
    fn norm(a: [f64; 4]) -> f64 {
        a.iter().map(|v| v * v).sum()
    }
    #[differentiate]
    fn sines<const N: usize>(a: [f64; N]) -> [f64; N] {
        std::array::from_fn(|k| a[k].sin())
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        let a = std::array::from_fn(|k| x[k] * 2.0);
        sines(a.clone()).iter().sum::<f64>() + norm(a)
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod set_in_an_option {
    use differentiate::prelude::*;
    use std::collections::BTreeSet;
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        let n = x.len();
        let mut only: Option<BTreeSet<usize>> = None;
        if n > 2 {
            only = Some((0..n).map(|k| k / 2).collect());
        }
        let mut s = 0.0;
        if let Some(ids) = &only {
            for &i in ids {
                s += x[i] * x[i];
            }
        }
        s
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod set_in_a_bound {
    use differentiate::prelude::*;
    use std::collections::BTreeSet;
    fn groups(n: i32) -> impl Iterator<Item = BTreeSet<i32>> {
        (1..3).map(move |d| (0..n).map(|k| k / d).collect())
    }
    fn total(n: i32) -> usize {
        groups(n).map(|g| g.len()).sum()
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * total(x.len() as i32) as f64
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod coercion_by_a_bound {
    use differentiate::prelude::*;
    struct Grid {
        n: usize,
    }
    impl Grid {
        fn cells(&self) -> usize {
            self.n
        }
    }
    struct Padded {
        inner: Grid,
    }
    impl Padded {
        fn cells(&self) -> usize {
            self.inner.n + 2
        }
    }
    impl std::ops::Deref for Padded {
        type Target = Grid;
        fn deref(&self) -> &Grid {
            &self.inner
        }
    }
    fn measure(p: &Padded, by: impl Fn(&Grid) -> usize) -> usize {
        by(p)
    }
    fn size(n: usize) -> usize {
        measure(&Padded { inner: Grid { n } }, |g| g.cells())
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * size(x.len()) as f64
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod coercion_into_an_option {
    use differentiate::prelude::*;
    struct Grid {
        n: usize,
    }
    impl Grid {
        fn cells(&self) -> usize {
            self.n
        }
    }
    struct Padded {
        inner: Grid,
    }
    impl Padded {
        fn cells(&self) -> usize {
            self.inner.n + 2
        }
    }
    impl std::ops::Deref for Padded {
        type Target = Grid;
        fn deref(&self) -> &Grid {
            &self.inner
        }
    }
    fn size(n: usize) -> usize {
        let p = Padded { inner: Grid { n } };
        let mut o: Option<&Grid> = None;
        if n > 1 {
            o = Some(&p);
        }
        o.map_or(0, |g| g.cells())
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * size(x.len()) as f64
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod coercion_by_a_skipped_branch {
    use differentiate::prelude::*;
    struct Grid {
        n: usize,
    }
    struct Padded {
        inner: Grid,
        n: usize,
    }
    impl std::ops::Deref for Padded {
        type Target = Grid;
        fn deref(&self) -> &Grid {
            &self.inner
        }
    }
    fn size(n: usize) -> usize {
        let p = Padded {
            inner: Grid { n },
            n: n + 2,
        };
        let g = Grid { n: 1 };
        let count = |g: &Grid| g.n;
        let pick = if false { &g } else { &p };
        pick.n + count(&g)
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * size(x.len()) as f64
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod conversion_to_an_own_type {
    use differentiate::prelude::*;
    #[derive(Clone, Copy)]
    struct Percent(f64);
    impl From<f64> for Percent {
        fn from(v: f64) -> Self {
            Percent(v)
        }
    }
    impl std::ops::Mul<Percent> for f64 {
        type Output = f64;
        fn mul(self, p: Percent) -> f64 {
            self * p.0 / 100.0
        }
    }
    fn rate(n: usize) -> f64 {
        let mut tax: Option<Percent> = None;
        if n > 2 {
            tax = Some((n as f64).into());
        }
        match tax {
            Some(t) => 50.0 * t,
            None => 1.0,
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * rate(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod sum_of_an_own_type {
    use differentiate::prelude::*;
    #[derive(Clone, Copy)]
    struct Mean(f64);
    impl std::iter::Sum<f64> for Mean {
        fn sum<I: Iterator<Item = f64>>(i: I) -> Self {
            let (s, n) = i.fold((0.0, 0.0), |(s, n), v| (s + v, n + 1.0));
            Mean(s / n)
        }
    }
    impl From<Mean> for f64 {
        fn from(m: Mean) -> f64 {
            m.0
        }
    }
    fn rate(n: usize) -> f64 {
        let mut m: Option<Mean> = None;
        if n > 0 {
            m = Some((0..n).map(|k| k as f64).sum());
        }
        m.map_or(0.0, f64::from)
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * rate(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}
