//! Values that are copied, and must not follow their source.

mod swap_with_a_constant_slice {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut a = x.to_vec();
        let mut b = vec![1.0, 2.0, 3.0, 4.0];
        a.swap_with_slice(&mut b);
        a[0] * x[1] + b[2] * b[3]
    }

    judge_at!(&[0.7, -1.3, 2.1, 0.4]);
}

mod write_to_a_float_beside_a_reference {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut out = vec![0.0; 4];
        for mut pair in out.iter_mut().zip(x.iter().copied()) {
            pair.1 *= 3.0;
            *pair.0 = pair.1;
        }
        out[0] * x[0] + out[1] + x[2]
    }

    judge_at!(&[0.7, -1.3, 2.1, 0.4]);
}

mod float_beside_a_reference_outlives_its_source {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut a = x[0];
        let mut b = x[1];
        let job = (&mut a, b);
        b = b * x[2];
        *job.0 += job.1;
        a * b
    }

    judge_at!(&[0.7, -1.3, 2.1, 0.4]);
}

mod receiver_is_read_before_its_argument {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut previous: Option<f64> = None;
        let mut total = 0.0;
        for &v in x {
            if let Some((p, q)) = previous.zip({
                previous = Some(v);
                previous
            }) {
                total += (q - p) * (q - p);
            }
        }
        total
    }

    judge_at!(&[0.7, -1.3, 2.1, 0.4]);
}

mod constant_in_a_tuple_is_read_at_once {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut time = 0.0;
        let mut stamp = |v: f64| {
            time += 1.0;
            (time, v)
        };
        let samples = [stamp(x[0]), stamp(x[1]), stamp(x[2])];
        samples.iter().map(|(t, v)| t * v).sum::<f64>()
    }

    judge_at!(&[0.7, -1.3, 2.1, 0.4]);
}

mod zipped_array_is_copied_at_once {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut w = [1.0, 2.0, 3.0];
        let pairs = x.iter().filter(|v| **v > 0.0).zip(w);
        w[0] = 10.0;
        pairs.map(|(v, c)| v * c).sum::<f64>() + w[0]
    }

    judge_at!(&[0.7, -1.3, 2.1, 0.4]);
}

mod copy_of_a_nested_array {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let n = x.len();
        let mut u = [[1.0; 4]; 4];
        for i in 0..n {
            for j in 0..n {
                u[i][j] = x[i] * x[j];
            }
        }
        let old = u;
        for i in 0..n {
            for j in 0..n {
                u[i][j] = 2.0 * old[j][i] + 1.0;
            }
        }
        let mut s = 0.0;
        for i in 0..n {
            for j in 0..n {
                s += u[i][j] * old[i][j];
            }
        }
        s
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod copies_of_several_lengths {
    use differentiate::prelude::*;

    fn prefixes() -> f64 {
        let a = [1.0, 2.0, 3.0, 4.0];
        let mut s = 0.0;
        for i in 1..4 {
            let p = a[..i].to_owned();
            s += p.iter().sum::<f64>();
        }
        s
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        prefixes() * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod fields_with_rows_of_two_lengths {
    use differentiate::prelude::*;

    struct Mesh {
        uv: [[f64; 2]; 20],
        xyz: [[f64; 3]; 20],
    }
    fn mesh() -> Mesh {
        let mut m = Mesh {
            uv: [[0.0; 2]; 20],
            xyz: [[0.0; 3]; 20],
        };
        for i in 0..20 {
            let t = i as f64;
            m.uv[i] = [t, 1.0];
            m.xyz[i] = [t, 2.0, 30.0];
        }
        m
    }
    fn weight(k: usize) -> f64 {
        let m = mesh();
        m.xyz[k].iter().sum::<f64>() + m.uv[k][1]
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        weight(x.len()) * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod rotation_of_a_subslice {
    use differentiate::prelude::*;

    fn shifted() -> f64 {
        let mut a = [
            0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0,
        ];
        a[1..].rotate_left(3);
        a[1] + 10.0 * a[2]
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        shifted() * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod array_borrowed_from_a_slice {
    use differentiate::prelude::*;

    fn bumped(k: usize) -> f64 {
        let mut v = vec![1.0; 6];
        let p: &mut [f64; 3] = (&mut v[0..3]).try_into().unwrap();
        p[k % 3] = 10.0;
        v.iter().sum()
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        bumped(x.len()) * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod owned_slice_of_an_array {
    use differentiate::prelude::*;

    #[differentiate]
    fn flush(p: &[f64]) -> f64 {
        let mut pending = p.to_owned();
        let batch = std::mem::take(&mut pending);
        batch.iter().sum::<f64>() / (1 + pending.len()) as f64
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        flush(&[x[0], x[1]])
    }

    judge_at!(&[0.7, 1.3, 0.4, 2.1]);
}

mod method_on_an_element_of_a_slice {
    use differentiate::prelude::*;

    #[derive(Clone, Copy, Differentiable)]
    struct P {
        v: f64,
    }
    #[differentiate]
    impl P {
        fn scale(&mut self, k: f64) {
            self.v *= k;
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut a = [P { v: x[0] }, P { v: x[1] }, P { v: x[2] }];
        a[1..][x.len() % 2].scale(x[3]);
        a[0].v + a[1].v + a[2].v
    }

    judge_at!(&[0.7, 1.3, 0.4, 2.1]);
}

mod copy_of_a_byte_string {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut seq = *b"ACGT";
        let old = seq;
        seq[0] = b'T';
        let mut s = 0.0;
        for i in 0..x.len() {
            if seq[i] != old[i] {
                s += x[i];
            }
        }
        s + x[1]
    }

    judge_at!(fast: &[0.7, 1.3, 0.4, 2.1]);
}

mod rest_of_an_array_by_reference {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut a = [1usize, 2, 3];
        let [_, ref mut rest @ ..] = a;
        rest[x.len() % 2] += 5;
        x[0] * a[1] as f64
    }

    judge_at!(fast: &[0.7, 1.3, 0.4, 2.1]);
}

mod receiver_that_an_argument_changes {
    use differentiate::prelude::*;

    #[derive(Clone, Copy)]
    struct Counts {
        n: [usize; 4],
    }
    impl Counts {
        fn bump(&mut self, i: usize) -> usize {
            self.n[i] += 1;
            i
        }
        fn at(self, i: usize) -> usize {
            self.n[i]
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut c = Counts { n: [1; 4] };
        let mut s = 0.0;
        for i in 0..x.len() {
            let k = c.at(c.bump(i));
            s += x[i] * k as f64;
        }
        s
    }

    judge_at!(fast: &[0.7, 1.3, 0.4, 2.1]);
}

mod ref_mut_in_a_typed_pattern {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut a = [x[0]; 20];
        {
            let [ref mut p, ..]: [f64; 20] = a;
            *p = x[1];
        }
        a[0] * a[1]
    }

    judge_at!(&[1.3, 2.7, 0.4, 5.1]);
}

mod slices_of_arrays_of_two_lengths {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a = std::array::from_fn::<f64, 3, _>(|i| x[i] * x[i]);
        let b = [x[0], x[1]];
        let mut s = 0.0;
        for row in [&a[..], &b[..]] {
            s += row.iter().sum::<f64>();
        }
        s
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4, 1.9]);
}

mod index_that_replaces_its_array {
    use differentiate::prelude::*;

    struct Walk {
        table: [[usize; 4]; 4],
    }
    impl Walk {
        fn advance(&mut self) -> usize {
            self.table = [[2; 4]; 4];
            0
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut walk = Walk { table: [[1; 4]; 4] };
        let row = x.len();
        x[walk.table[row][walk.advance()]]
    }

    judge_at!(&[0.7, 1.3, 2.1]);
}

mod index_that_repoints_its_array {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (first, second) = ([0usize, 0], [1usize, 1]);
        let mut table = &first;
        x[table[{
            table = &second;
            0
        }]]
    }

    judge_at!(&[0.7, 1.3]);
}

mod clone_with_a_destructor {
    use differentiate::prelude::*;
    use std::cell::Cell;

    thread_local!(static DROPS: Cell<u32> = const { Cell::new(0) });

    #[derive(Clone)]
    struct Guard(f64);

    impl Drop for Guard {
        fn drop(&mut self) {
            DROPS.set(DROPS.get() + 1);
        }
    }

    fn level(guard: &Guard) -> f64 {
        guard.clone().0
    }

    #[differentiate(wrt(x))]
    fn f(x: f64, guard: &Guard) -> f64 {
        x * level(guard)
    }

    #[test]
    fn is_dropped() {
        let guard = Guard(2.0);
        assert_eq!((f::grad(1.0, &guard), DROPS.get()), (2.0, 1));
    }
}

mod extended_by_references {
    use differentiate::prelude::*;

    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        let mut pos = vec![[x[0], x[1]], [x[2], x[3]]];
        let mut trail = Vec::new();
        for _ in 0..x.len() {
            trail.extend(&pos);
            for p in pos.iter_mut() {
                for d in 0..x.len() / 2 {
                    p[d] *= 1.5;
                }
            }
        }
        let mut s = 0.0;
        for k in 0..trail.len() {
            let p: &[f64; 2] = &trail[k];
            s += p[0] * p[1];
        }
        s
    }

    judge_at!(&[0.7, 1.3, -0.4, 2.1]);
}

mod written_after_extending {
    use differentiate::prelude::*;

    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        let pos = vec![[x[0], x[1]], [x[2], x[3]]];
        let mut moved = vec![[0.0; 2]; 0];
        moved.extend(&pos);
        for d in 0..x.len() / 2 {
            moved[0][d] *= 3.0;
        }
        moved[0][0] - pos[0][0]
    }

    judge_at!(&[0.7, 1.3, -0.4, 2.1]);
}

mod clone_of_a_reference_in_generic_code {
    use differentiate::prelude::*;

    struct Sample {
        k: f64,
    }
    impl Clone for Sample {
        fn clone(&self) -> Sample {
            Sample { k: 0.0 }
        }
    }
    trait Level {
        fn k(self) -> f64;
    }
    impl Level for &Sample {
        fn k(self) -> f64 {
            self.k
        }
    }
    fn twice<T: Clone + Level>(t: T) -> f64 {
        t.clone().k() + t.k()
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        let s = Sample { k: 2.0 };
        x[0] * twice(&s)
    }

    judge_at!(&[1.5, 0.7, 2.3]);
}

mod clone_of_an_iterator_that_owns {
    use differentiate::prelude::*;

    struct Sample {
        k: f64,
    }
    impl Clone for Sample {
        fn clone(&self) -> Sample {
            Sample { k: 0.0 }
        }
    }
    fn g() -> f64 {
        let it = vec![Sample { k: 1.0 }, Sample { k: 2.0 }].into_iter();
        it.clone().map(|s| s.k).sum::<f64>()
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * g() + x[1]
    }

    judge_at!(&[1.5, 0.7, 2.3]);
}
