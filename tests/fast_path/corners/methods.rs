//! Methods that Rust finds before the one that seems to be meant.

mod trait_of_another_module {
    use differentiate::prelude::*;

    mod model {
        #[differentiate::differentiate]
        pub trait Energy {
            fn energy(self) -> f64;
        }
        #[differentiate::differentiate]
        impl Energy for super::Body {
            fn energy(self) -> f64 {
                10.0 * self.speed
            }
        }
    }
    use model::Energy;
    #[derive(Clone, Copy, Differentiable)]
    pub struct Body {
        speed: f64,
    }
    #[differentiate]
    impl Body {
        fn energy(&self) -> f64 {
            self.speed * self.speed
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        Body { speed: x[0] }.energy()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod derived_maximum {
    use differentiate::prelude::*;

    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    struct Size(usize, usize);
    impl Size {
        fn max(&self, other: Size) -> Size {
            Size(self.0.max(other.0), self.1.max(other.1))
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        (0..x.len())
            .map(|i| x[i] * Size(i, 0).max(Size(1, 5)).1 as f64)
            .sum()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod trait_on_a_borrowed_float {
    use differentiate::prelude::*;

    mod coarse {
        pub trait Coarse {
            fn fract(self) -> f64;
        }
        impl Coarse for &f64 {
            fn fract(self) -> f64 {
                0.25
            }
        }
    }
    use coarse::Coarse;
    fn gain() -> f64 {
        [1.5f64, 2.75].iter().map(|number| number.fract()).sum()
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        gain() * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod inherent_clone_in_another_module {
    use differentiate::prelude::*;

    #[derive(Clone)]
    pub struct Counter(usize);
    mod more {
        impl super::Counter {
            pub fn clone(&self) -> Self {
                Self(self.0 + 1)
            }
        }
    }
    fn gain() -> f64 {
        Counter(1).clone().0 as f64
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        gain() * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod method_of_another_instance {
    use differentiate::prelude::*;

    pub struct Unit<T>(T);
    impl Unit<u8> {
        fn factor(&self) -> f64 {
            1.0
        }
    }
    mod wide {
        impl super::Unit<u64> {
            pub fn factor(&self) -> f64 {
                self.0 as f64
            }
        }
    }
    fn gain() -> f64 {
        Unit(7u64).factor()
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        gain() * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod operator_for_another_literal {
    use differentiate::prelude::*;

    pub struct Gain(f64);
    impl std::ops::Mul<f32> for Gain {
        type Output = f64;
        fn mul(self, _: f32) -> f64 {
            self.0
        }
    }
    mod wide {
        impl std::ops::Mul<f64> for super::Gain {
            type Output = f64;
            fn mul(self, by: f64) -> f64 {
                self.0 * by
            }
        }
    }
    fn gain() -> f64 {
        Gain(2.0) * 3.0
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        gain() * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod unrivalled_methods {
    use differentiate::prelude::*;

    #[derive(Differentiable)]
    struct Spring<T> {
        stiffness: T,
    }
    #[differentiate]
    impl Spring<f64> {
        fn stored(&self, stretch: f64) -> f64 {
            self.stiffness * stretch * stretch
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let spring = Spring { stiffness: x[0] };
        x.iter().map(|stretch| spring.stored(stretch.powi(3))).sum()
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}

mod receiver_with_a_written_type {
    use differentiate::prelude::*;

    #[derive(Clone, Copy, Differentiable)]
    struct H {
        bins: [f64; 4],
    }
    #[differentiate]
    impl H {
        fn add(self: &mut Self, i: usize, v: f64) {
            self.bins[i] += v;
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut h = H { bins: [0.0; 4] };
        for i in 0..x.len() {
            h.add(i % 4, x[i]);
        }
        h.bins[1] + x[0]
    }

    judge_at!(fast: &[0.7, 1.3, 0.4, 2.1]);
}

mod equality_behind_a_reference {
    use differentiate::prelude::*;

    struct Id {
        key: usize,
        hits: usize,
    }
    impl PartialEq for Id {
        fn eq(&self, o: &Id) -> bool {
            self.key == o.key
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (a, b) = (
            Id {
                key: x.len(),
                hits: 0,
            },
            Id { key: 4, hits: 1 },
        );
        if (&a, 1) == (&b, 1) { x[0] } else { x[1] }
    }

    judge_at!(&[0.7, 1.3, 0.4, 2.1]);
}

mod constant_of_a_provided_method {
    use differentiate::prelude::*;

    #[differentiate]
    trait Law {
        const K: f64;
        fn force(&self, x: f64) -> f64 {
            Self::K * x
        }
    }
    #[derive(Differentiable)]
    struct Spring(f64);
    impl Spring {
        const K: f64 = 2.0;
    }
    #[differentiate]
    impl Law for Spring {
        const K: f64 = 3.0;
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        Spring(x[1]).force(x[0])
    }

    judge_at!(&[0.7, 1.3, 0.4, 2.1]);
}

mod field_through_deref {
    use differentiate::prelude::*;

    struct W {
        scale: f64,
        pair: (f64, f64),
    }
    impl std::ops::Deref for W {
        type Target = (f64, f64);
        fn deref(&self) -> &(f64, f64) {
            &self.pair
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let w = W {
            scale: 2.0,
            pair: (3.0, 4.0),
        };
        w.0 * x[0]
    }

    judge_at!(&[1.3, 2.7, 0.4, 5.1]);
}

mod argument_of_std_through_deref {
    use differentiate::prelude::*;

    struct Padded(Vec<f64>);
    impl std::ops::Deref for Padded {
        type Target = [f64];
        fn deref(&self) -> &[f64] {
            &self.0
        }
    }
    impl Padded {
        fn iter(&self) -> impl Iterator<Item = &f64> {
            self.0[1..].iter()
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let p = Padded(vec![2.0, 3.0]);
        let mut w: Vec<f64> = Vec::new();
        w.extend_from_slice(&p);
        w[0] * x[0]
    }

    judge_at!(&[1.3, 2.7, 0.4, 5.1]);
}

mod collected_into_an_associated_type {
    use differentiate::prelude::*;

    trait Distinct {
        type Out;
        fn distinct(&self) -> Self::Out;
    }
    struct Ids(usize);
    impl Distinct for Ids {
        type Out = std::collections::BTreeSet<usize>;
        fn distinct(&self) -> Self::Out {
            (0..self.0).map(|k| k / 2).collect()
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let n = Ids(5).distinct().len();
        x[0] * n as f64
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4, 1.9]);
}

mod mutating_method_of_an_element {
    use differentiate::prelude::*;

    #[derive(Clone)]
    struct Row {
        counts: Vec<usize>,
    }
    impl Row {
        fn bump(&mut self, at: usize) {
            self.counts[at] += 1;
        }
    }
    struct Sparse {
        rows: Vec<Row>,
        blank: Row,
    }
    impl std::ops::Index<usize> for Sparse {
        type Output = Row;
        fn index(&self, i: usize) -> &Row {
            if i < self.rows.len() {
                &self.rows[i]
            } else {
                &self.blank
            }
        }
    }
    impl std::ops::IndexMut<usize> for Sparse {
        fn index_mut(&mut self, i: usize) -> &mut Row {
            while self.rows.len() <= i {
                self.rows.push(self.blank.clone());
            }
            &mut self.rows[i]
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut table = Sparse {
            rows: Vec::new(),
            blank: Row { counts: vec![0, 0] },
        };
        table[0].bump(1);
        x[table[0].counts[1]] * x[table[5].counts[1]]
    }

    judge_at!(&[0.7, 1.3]);
}

mod element_matched_by_ref_mut {
    use differentiate::prelude::*;

    #[derive(Clone)]
    struct Row {
        counts: Vec<usize>,
    }
    struct Sparse {
        rows: Vec<Row>,
        blank: Row,
    }
    impl std::ops::Index<usize> for Sparse {
        type Output = Row;
        fn index(&self, i: usize) -> &Row {
            if i < self.rows.len() {
                &self.rows[i]
            } else {
                &self.blank
            }
        }
    }
    impl std::ops::IndexMut<usize> for Sparse {
        fn index_mut(&mut self, i: usize) -> &mut Row {
            while self.rows.len() <= i {
                self.rows.push(self.blank.clone());
            }
            &mut self.rows[i]
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut table = Sparse {
            rows: Vec::new(),
            blank: Row { counts: vec![0, 0] },
        };
        let Row { ref mut counts } = table[0];
        counts[1] += 1;
        x[table[0].counts[1]] * x[table[5].counts[1]]
    }

    judge_at!(&[0.7, 1.3]);
}

mod reading_method_named_like_a_mutating_one {
    use differentiate::prelude::*;

    struct Row(usize);
    impl Row {
        fn reverse(&self) -> usize {
            self.0
        }
    }
    struct Table {
        rows: Vec<Row>,
        writes: usize,
    }
    impl std::ops::Index<usize> for Table {
        type Output = Row;
        fn index(&self, i: usize) -> &Row {
            &self.rows[i]
        }
    }
    impl std::ops::IndexMut<usize> for Table {
        fn index_mut(&mut self, i: usize) -> &mut Row {
            self.writes += 1;
            &mut self.rows[i]
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut table = Table {
            rows: vec![Row(1)],
            writes: 0,
        };
        let k = table[0].reverse();
        x[table.writes] * x[k]
    }

    judge_at!(&[0.7, 1.3]);
}

mod trait_after_a_precise_capture {
    use differentiate::prelude::*;

    pub fn ids(x: &[f64]) -> impl Iterator<Item = usize> + use<> {
        0..x.len()
    }
    trait Near {
        fn contains(&self, k: &usize) -> bool;
    }
    impl Near for Vec<usize> {
        fn contains(&self, k: &usize) -> bool {
            self.iter().any(|o| o.abs_diff(*k) < 2)
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let v = vec![1usize, 7];
        if v.contains(&2) { x[0] } else { x[1] }
    }

    judge_at!(&[1.5, 2.5, 4.0]);
}

mod trait_method_through_the_path_of_vec {
    use differentiate::prelude::*;

    trait Near {
        fn contains(&self, k: &usize) -> bool;
    }
    impl Near for Vec<usize> {
        fn contains(&self, k: &usize) -> bool {
            self.iter().any(|o| o.abs_diff(*k) < 2)
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let v = vec![1usize, 7];
        if Vec::contains(&v, &2) { x[0] } else { x[1] }
    }

    judge_at!(&[1.5, 2.5, 4.0]);
}

mod items_of_a_slice_are_references {
    use differentiate::prelude::*;

    #[derive(Clone, Copy)]
    struct V(usize);
    impl std::ops::Neg for V {
        type Output = usize;
        fn neg(self) -> usize {
            1
        }
    }
    impl std::ops::Neg for &V {
        type Output = usize;
        fn neg(self) -> usize {
            2
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let v = vec![V(1), V(2)];
        let mut s = 0.0;
        for e in v[1..].into_iter() {
            s += x[-e];
        }
        s
    }

    judge_at!(&[1.5, 2.5, 4.0]);
}

mod clone_of_a_reference {
    use differentiate::prelude::*;

    #[derive(Clone, Copy)]
    struct V(usize);
    impl std::ops::Neg for V {
        type Output = usize;
        fn neg(self) -> usize {
            1
        }
    }
    impl std::ops::Neg for &V {
        type Output = usize;
        fn neg(self) -> usize {
            2
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let v = V(1);
        let r = &&v;
        x[-r.clone()]
    }

    judge_at!(&[1.5, 2.5, 4.0]);
}

mod second_impl_of_from_iterator {
    use differentiate::prelude::*;
    struct Total(f64);
    impl FromIterator<f64> for Total {
        fn from_iter<I: IntoIterator<Item = f64>>(items: I) -> Self {
            Total(items.into_iter().count() as f64)
        }
    }
    const _: () = {
        impl FromIterator<usize> for Total {
            fn from_iter<I: IntoIterator<Item = usize>>(items: I) -> Self {
                Total(items.into_iter().sum::<usize>() as f64)
            }
        }
    };
    fn total(n: usize) -> f64 {
        let total: Total = (0..n).collect();
        total.0
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * total(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod own_conversion_to_a_map {
    use differentiate::prelude::*;
    use std::collections::BTreeMap;
    struct Table;
    impl IntoIterator for Table {
        type Item = (usize, f64);
        type IntoIter = std::vec::IntoIter<(usize, f64)>;
        fn into_iter(self) -> Self::IntoIter {
            vec![(0usize, 1.0f64)].into_iter()
        }
    }
    impl From<Table> for BTreeMap<usize, f64> {
        fn from(_: Table) -> Self {
            BTreeMap::from([(0, 5.0)])
        }
    }
    fn first() -> f64 {
        BTreeMap::from(Table)[&0]
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * first()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod own_clone_of_a_boxed_object {
    use differentiate::prelude::*;
    #[differentiate]
    trait Shape {
        fn area(&self) -> f64;
    }
    #[derive(Clone, Differentiable)]
    struct Square(f64);
    #[differentiate]
    impl Shape for Square {
        fn area(&self) -> f64 {
            self.0 * self.0
        }
    }
    impl Clone for Box<dyn Shape> {
        fn clone(&self) -> Self {
            Box::new(Square(1.0))
        }
    }
    fn copied(n: usize) -> f64 {
        let all: Vec<Box<dyn Shape>> = vec![Box::new(Square(n as f64))];
        all.clone()[0].area()
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * copied(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}
