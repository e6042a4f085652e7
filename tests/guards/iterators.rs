//! Iterators that are computed ahead of their use.

use crate::assert_refused;
use differentiate::prelude::*;

const EXPECTED: [&str; 3] = ["iterators.rs", "#[differentiate]", "cannot resume"];

#[differentiate]
fn third(mut items: impl Iterator<Item = f64>) -> f64 {
    items.next();
    items.next();
    items.next().unwrap_or(0.0)
}

#[test]
fn an_iterator_is_not_resumed_after_its_closure_ended_it() {
    #[differentiate]
    fn by_hand(x: &[f64]) -> f64 {
        let mut positive = x.iter().map_while(|v| (*v > 0.0).then_some(v * v));
        let first = positive.next().unwrap();
        positive.next();
        first + positive.next().unwrap_or(0.0)
    }

    #[differentiate]
    fn in_a_callee(x: &[f64]) -> f64 {
        third(x.iter().scan(0.0, |sum, v| {
            *sum += v;
            (*sum > 0.0).then_some(*sum)
        }))
    }
    assert_refused(|| by_hand::grad(&[1.0, -2.0, 3.0]), &EXPECTED);
    assert_refused(|| in_a_callee::grad(&[1.0, -2.0, 3.0]), &EXPECTED);
    assert_eq!(by_hand::grad(&[1.0]), [2.0]);
    assert_eq!(by_hand::grad(&[1.0, 2.0, -3.0]), [2.0, 0.0, 0.0]);
    assert_eq!(in_a_callee::grad(&[1.0, 2.0, 3.0]), [1.0; 3]);
}

#[test]
fn a_fused_iterator_stays_ended() {
    #[differentiate]
    fn fused(x: &[f64]) -> f64 {
        x[0] + third(x.iter().map_while(|v| (*v > 0.0).then_some(*v)).fuse())
    }
    assert_eq!(fused::grad(&[1.0, -2.0, 3.0]), [1.0, 0.0, 0.0]);
}

#[test]
fn a_cell_that_no_longer_changes_may_be_read_ahead() {
    #[differentiate]
    fn first_above(x: &[f64]) -> f64 {
        let floor = std::cell::Cell::new(0.0);
        floor.set(1.5);
        let mut above = x.iter().filter(|v| **v > floor.get());
        above.next().unwrap() * floor.get()
    }
    assert_eq!(first_above::grad(&[1.0, 2.0, 3.0]), [0.0, 1.5, 0.0]);
}

right! {
    a_fold_over_a_zip_leaves_its_first_side_as_std_does: |x| {
        let mut items = x.iter();
        let head: f64 = items.by_ref().zip(&[2.0, 3.0]).map(|(v, w)| v * w).sum();
        let more = items.by_ref().zip(0..1).fold(1.0, |all, (v, _)| all * v);
        head * more * items.next().unwrap().sin()
    }
    a_loop_over_a_zip_does_too: |x| {
        let mut items = x.iter();
        let mut head = 0.0;
        for (v, w) in items.by_ref().zip(&[2.0, 3.0]) { head += v * w; }
        head * items.next().unwrap().sin()
    }
    and_a_zip_with_a_filter: |x| {
        let mut items = x.iter();
        let head: f64 = items.by_ref().zip(x[..2].iter().filter(|v| v.is_finite())).map(|(v, w)| v * w).sum();
        head * items.next().unwrap().sin()
    }
    and_one_that_draws_constants: |x| {
        let mut draws = 0.0;
        let noise: f64 = std::iter::repeat_with(|| { draws += 1.0; draws }).zip(x).map(|(n, v)| n * v * v).sum();
        noise * draws
    }
}

#[test]
fn a_zip_whose_end_is_in_doubt_is_refused() {
    #[differentiate]
    fn running(x: &[f64], count: usize) -> f64 {
        let mut seen = 0.0;
        let noted = x.iter().map(|v| {
            seen += v;
            seen
        });
        let sum: f64 = noted.zip(0..count).map(|(so_far, _)| so_far).sum();
        sum * seen
    }
    assert_eq!(running::grad(&[1.0, 2.0], 2), [10.0, 7.0]);
    let expected = ["iterators.rs", "#[differentiate]", "shorter side first"];
    assert_refused(|| running::grad(&[1.0, 2.0], 1), &expected);
}

#[test]
fn a_skip_whose_effects_are_in_doubt_is_refused() {
    #[differentiate]
    fn running(x: &[f64]) -> f64 {
        let mut product = 1.0;
        let products = x.iter().map(|v| {
            product *= v;
            product
        });
        let sum: f64 = products.skip(1).take(4).sum();
        sum + product
    }
    assert_eq!(running::grad(&[3.0, 2.0]), [4.0, 6.0]);
    assert_refused(|| running::grad(&[3.0]), &["#[differentiate]", "`skip`"]);
}

mod size_hints {
    use differentiate::prelude::*;

    #[derive(Differentiable)]
    struct Mean(f64);

    #[differentiate(second_order)]
    impl std::iter::Sum for Mean {
        fn sum<I: Iterator<Item = Mean>>(items: I) -> Mean {
            let count = items.size_hint().0.max(1);
            let mut total = 0.0;
            for item in items {
                total += item.0;
            }
            Mean(total / count as f64)
        }
    }

    right! {
        an_exact_one_is_kept: |x| { x.iter().skip(1).map(|v| Mean(v * v)).sum::<Mean>().0 }
    }

    #[test]
    #[cfg(debug_assertions)]
    fn that_of_a_constant_source_is_confirmed() {
        #[differentiate]
        fn per_word(x: f64) -> f64 {
            let words = "two words".split(' ');
            words
                .map(|word| Mean(x * word.len() as f64))
                .sum::<Mean>()
                .0
        }
        crate::assert_refused(|| per_word::grad(1.0), &["size_hint"]);
    }
}

#[test]
fn a_lent_iterator_is_not_advanced_without_its_shadow() {
    #[differentiate]
    fn draw(items: &mut impl Iterator<Item = f64>) -> f64 {
        items.next().unwrap()
    }

    #[differentiate]
    fn first_two(items: impl IntoIterator<Item = f64>) -> f64 {
        items.into_iter().take(2).product()
    }

    #[differentiate]
    fn in_turns(x: &[f64]) -> f64 {
        let mut items = x.iter().copied();
        first_two(&mut items) * draw(&mut items)
    }

    assert_refused(
        || in_turns::grad(&[1.0, 2.0, 3.0]),
        &["an iterator that is lent"],
    );
}

#[test]
fn a_loop_does_not_advance_a_borrowed_iterator_without_its_shadow() {
    #[differentiate]
    fn items(x: &[f64]) -> std::vec::IntoIter<f64> {
        Vec::from(x).into_iter()
    }

    #[differentiate]
    fn in_two_parts(x: &[f64]) -> f64 {
        let mut items = items(x);
        let mut total: f64 = (&mut items).take(2).sum();
        for item in items {
            total *= item;
        }
        total
    }

    #[differentiate]
    fn after_header(items: &mut impl Iterator<Item = f64>) -> f64 {
        let header = &mut *items;
        for _ in header {}
        items.next().unwrap_or(0.0)
    }

    #[differentiate]
    fn under_a_second_name(x: &[f64]) -> f64 {
        after_header(&mut x.iter().copied())
    }

    let (x, expected) = ([1.0, 2.0, 3.0], ["an iterator that is lent"]);
    assert_refused(|| in_two_parts::grad(&x), &expected);
    assert_refused(|| in_two_parts::jvp(&x, &x), &expected);
    assert_refused(|| under_a_second_name::grad(&x), &expected);
}

#[test]
fn a_loop_runs_no_plain_code_that_changes_its_source() {
    #[derive(Differentiable)]
    struct Growth(f64);

    impl Iterator for Growth {
        type Item = ();

        fn next(&mut self) -> Option<()> {
            self.0 *= 2.0;
            Some(())
        }
    }

    impl Growth {
        fn iter_mut(&mut self) -> impl Iterator<Item = ()> {
            self.take(3)
        }
    }

    #[differentiate]
    fn by_next(x: f64) -> f64 {
        let mut growth = Growth(x);
        for _ in (&mut growth).take(3) {}
        growth.0
    }

    #[differentiate]
    fn by_iter_mut(x: f64) -> f64 {
        let mut growth = Growth(x);
        for _ in growth.iter_mut() {}
        growth.0
    }

    let expected = ["what plain code changes"];
    assert_refused(|| by_next::grad(1.0), &expected);
    assert_refused(|| by_iter_mut::jvp(1.0, 1.0), &expected);
}

#[differentiate(second_order)]
fn owned_items(x: &[f64]) -> std::vec::IntoIter<f64> {
    Vec::from(x).into_iter()
}

right! {
    a_borrowed_iterator_that_has_no_other_use: |x| {
        let mut items = owned_items(x);
        (&mut items).take(2).sum::<f64>().powi(2)
    }
}

#[derive(Differentiable)]
struct Weights(Vec<f64>);

impl Weights {
    fn iter_mut(&mut self) -> std::slice::IterMut<'_, f64> {
        let Self(weights) = self;
        weights.iter_mut()
    }
}

impl<'a> IntoIterator for &'a mut Weights {
    type Item = &'a mut f64;
    type IntoIter = std::slice::IterMut<'a, f64>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

right! {
    a_plain_iterator_that_only_lends_floats: |x| {
        let mut weights = Weights(x.to_vec());
        let count = weights.iter_mut().rev().filter(|w| w.is_finite()).count();
        for w in &mut weights {
            if w.is_nan() { return weights.0[0]; }
        }
        weights.0[count - 1] * x[0]
    }
}

#[test]
fn a_chain_of_stds_adapters_may_change_its_source_too() {
    #[derive(Differentiable)]
    struct Decay(Vec<f64>);

    fn halve(value: &mut f64) {
        *value *= 0.5;
    }

    impl Decay {
        fn iter_mut(&mut self) -> impl Iterator<Item = ()> {
            self.0.iter_mut().map(halve)
        }
    }

    #[differentiate]
    fn decayed(x: f64) -> f64 {
        let mut decay = Decay(vec![x]);
        for _ in decay.iter_mut() {}
        decay.0[0]
    }

    let expected = ["what plain code changes"];
    assert_refused(|| decayed::grad(1.0), &expected);
    assert_refused(|| decayed::jvp(1.0, 1.0), &expected);
}
