//! What the fast path leaves to the general one, before or during a call.

use crate::numbers;
use crate::support::{assert_close, assert_same, numeric_gradient, panics::panic_of};
use differentiate::prelude::*;

#[differentiate]
fn element(x: &[f64], index: usize) -> f64 {
    x[index]
}
const LINE_OF_INDEX: u32 = line!() - 2;

#[differentiate]
fn first_few(x: &[f64], count: usize) -> f64 {
    (0..count).map(|index| element(x, index).exp()).sum()
}

#[test]
fn a_panic_in_an_inlined_callee_is_at_its_own_line() {
    assert_fast!(first_few);
    let (x, mut buffer) = (numbers(), vec![1.0; 37]);
    let panic = panic_of(|| first_few::grad_into(&x, 38, &mut buffer));
    assert_eq!(panic.line, LINE_OF_INDEX);
    assert_eq!(buffer, [1.0; 37]);
}

/// Two lists grow in turn, though they may end up in one variable.
#[differentiate]
fn dealt(x: &[f64]) -> f64 {
    let mut hands = vec![Vec::new(); 2];
    let prefix: f64 = x.iter().map(|card| card.sin()).sum();
    for (turn, card) in x.iter().enumerate() {
        hands[turn % 2].push(card * card);
    }
    prefix + hands[0].iter().sum::<f64>() * hands[1][3]
}

#[test]
fn giving_up_midway_leaves_no_trace() {
    assert_fast!(dealt);
    let (x, mut buffer) = (numbers(), vec![0.0; 37]);
    assert_same(&[dealt::grad_into(&x, &mut buffer)], &[dealt(&x)]);
    assert_close(&buffer, &numeric_gradient(dealt, &x));
}

fn straight_through(x: f64) -> f64 {
    x.round()
}

#[derivative(of = straight_through)]
fn straight_through_slope(_x: f64) -> f64 {
    1.0
}

#[differentiate]
fn quantised(x: &[f64]) -> f64 {
    x.iter().map(|&x| straight_through(x)).sum()
}

#[test]
fn a_rule_wins_over_the_body_of_its_function() {
    assert_eq!(quantised::grad(&numbers()), [1.0; 37]);
}

mod elsewhere {
    #[differentiate::differentiate]
    pub fn relu(x: f64) -> f64 {
        x.max(0.25 * x)
    }
}

mod with_another_relu {
    use super::elsewhere::relu;
    use differentiate::prelude::*;

    #[differentiate]
    pub fn leaky(x: f64) -> f64 {
        relu(x)
    }
}

#[test]
fn an_import_hides_the_prelude() {
    assert_eq!(with_another_relu::leaky::grad(-1.0), 0.25);
}

#[cfg(test)]
const GAIN: f64 = 3.0;
#[cfg(not(test))]
const GAIN: f64 = 5.0;

#[differentiate]
fn amplified(x: f64) -> f64 {
    GAIN * x
}

#[test]
fn a_conditional_item_is_not_guessed() {
    assert_eq!(amplified::grad(1.0), 3.0);
}

const SCALE: f64 = 2.0;

#[test]
fn a_function_inside_another_sees_its_own_neighbours() {
    const SCALE: f64 = 7.0;
    #[differentiate]
    fn scaled(x: f64) -> f64 {
        SCALE * x
    }
    assert_eq!(scaled::grad(self::SCALE), 7.0);
}

/// std calls `map`'s closure for the items that `skip` drops.
#[differentiate]
fn counted_while_skipping(x: &[f64]) -> f64 {
    let mut seen = 0.0;
    let weighted = x.iter().map(|x| {
        seen += 1.0;
        seen * x
    });
    weighted.skip(2).sum()
}

#[test]
fn skipped_items_keep_their_effects() {
    assert_eq!(
        counted_while_skipping::grad(&[1.0; 4]),
        [0.0, 0.0, 3.0, 4.0]
    );
}

#[derive(Differentiable)]
struct Link {
    value: f64,
    next: Option<Box<Link>>,
}

#[differentiate]
fn product_of_links(link: &Link) -> f64 {
    match &link.next {
        Some(next) => link.value * product_of_links(next),
        None => link.value,
    }
}

#[test]
fn a_recursive_type_has_no_fixed_shape() {
    let link = |value, next: Option<Link>| Link {
        value,
        next: next.map(Box::new),
    };
    let chain = link(2.0, Some(link(3.0, Some(link(5.0, None)))));
    assert_eq!(product_of_links::grad(&chain).value, 15.0);
    assert!(product_of_links::FAST_PATH.is_err());
}

type Point = [f64; 2];

#[differentiate]
fn swapped([x, y]: Point) -> Point {
    [y, 2.0 * x]
}

#[test]
fn a_result_whose_array_is_behind_an_alias() {
    let jacobian = swapped::jacobian([1.0, 1.0]);
    assert_eq!(jacobian.as_slice(), [0.0, 1.0, 2.0, 0.0]);
}

#[differentiate]
fn checked_first(x: &[f64]) -> f64 {
    x.iter().map(|x| x.sin()).sum()
}

#[cfg(not(debug_assertions))]
#[test]
fn the_fast_code_waits_until_it_has_given_the_plain_result() {
    let x = &[0.3, 0.4][..];
    let against = |plain: f64| {
        // An optimiser with debug assertions has the check panic.
        std::panic::catch_unwind(|| checked_first::__fast_check(&x, Some(&|| plain)))
            .unwrap_or(None)
    };
    assert_eq!(against(checked_first(x) + 1e-6), None);
    assert_eq!(checked_first::__fast_check(&x, None), None);
    checked_first::grad(x);
    assert_eq!(checked_first::__fast_check(&x, None), Some(()));
}
